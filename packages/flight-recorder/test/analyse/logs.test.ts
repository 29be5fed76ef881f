import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryFolder, memorySource } from "@diag/io";
import { mutatedTokens, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analysisSchema, analyzeDumps, formatAnalysis } from "../../src/core.ts";
import { countNewlines } from "../../src/formats/log/lines.ts";
import { WordSieve } from "../../src/formats/log/word-sieve.ts";
import * as library from "../../src/index.ts";
import { finished, makeJob, stragglerJob } from "../support/dumps.ts";
import { toJson } from "../support/encode-dump.ts";
import { CLOSED, dumpSignal, launcherEnd, pySpy, TIMED_OUT, traceback, watchdog } from "../support/log-texts.ts";
import { unlessBug } from "../support/unless-bug.ts";

const judge = async (text, options?) =>
  analysisSchema.parse(await analyzeDumps(memorySource("job.log", text), options));
const outline = ({ status, findings, culpritRanks, suspectRanks }) => [
  status,
  findings[0]?.cause,
  culpritRanks,
  suspectRanks,
];
const judged = async (text, options?) => outline(await judge(text, options));
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const prefixed = (text, prefix) => text.replace(/^(?=.)/gm, prefix);

const OOM = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB";
const CRASH = traceback(0, CLOSED) + traceback(2, OOM) + traceback(1, CLOSED) + launcherEnd({ 0: 1, 1: -15, 2: 1 });
const STALL = traceback(2, TIMED_OUT) + traceback(0, TIMED_OUT) + launcherEnd({ 2: 1, 0: -15, 1: -15 }, { first: 2 });
const STRAGGLER = [0, 1, 3].map((rank) => watchdog(rank)).join("") + dumpSignal(2, 210);

describe("a rank's own failure", () => {
  test("is the culprit, is quoted with its line, and outranks the launcher's root cause", async () => {
    const analysis = await judge(CRASH);
    expect(analysis.summary).toBe(`Rank 2 (on node7) crashed: ${OOM}`);
    expect(analysis.findings).toMatchObject([
      {
        cause: "crashed",
        victimRanks: [0, 1],
        evidence: [`Rank 2: job.log:12: ${OOM}`, "It was in step (/srv/train.py:14)."],
      },
    ]);
    expect(codes(analysis)).toEqual(["root_cause_is_victim"]);
  });

  test.each([
    [{ 1: -9, 0: -15 }, ["fault", "killed", [1], []]],
    [{ 1: -11, 0: -15 }, ["fault", "crashed", [1], []]],
    [{ 1: 3, 0: -15 }, ["fault", "crashed", [1], []]],
    // An abort is also how a victim ends.
    [{ 1: -6, 0: -15 }, ["undecided", undefined, [], [1]]],
  ])("may show only in the exit codes %j", async (exits, expected) => {
    expect(await judged(traceback(0, CLOSED) + launcherEnd(exits, { first: 1 }))).toEqual(expected);
  });

  test("is not the launcher's own SIGKILL, an error that was survived, or one that all ranks have", async () => {
    expect(await judged(traceback(0, TIMED_OUT) + launcherEnd({ 0: 1, 1: -9 }))).toEqual([
      "undecided",
      undefined,
      [],
      [1],
    ]);
    expect((await judge(traceback(undefined, "OSError: retrying") + STALL)).culpritRanks).toEqual([]);
    const alike = await judge([0, 1, 2].map((rank) => traceback(rank, "KeyError: 'lr'")).join(""));
    expect([alike.status, alike.openQuestions[0].code]).toEqual(["undecided", "all_failed"]);
  });

  const inWorker = (loop) =>
    `Traceback (most recent call last):\n  File "w.py", line 4, in ${loop}\n    run()\n${OOM}\n`;
  test.each([
    ["vLLM", prefixed(inWorker("worker_busy_loop"), "(Worker_TP2 pid=103) ERROR 05-01 10:20:00 [executor.py:470] ")],
    ["SGLang", `[2026-01-29 13:12:37 TP2] Scheduler hit an exception: ${inWorker("run_scheduler_process")}`],
    [
      "NCCL's watchdog",
      "[rank2]:[E501 10:20:00.1 ProcessGroupNCCL.cpp:1895] [PG ID 0 PG GUID 0(default_pg) Rank 2] Process group watchdog thread terminated with exception: CUDA error: an illegal memory access was encountered\n",
    ],
  ])("is found where %s logs it", async (_, failure) => {
    expect(await judged(failure + watchdog(0) + watchdog(1))).toEqual(["fault", "crashed", [2], []]);
  });

  test("may be a connection of its own that was reset", async () => {
    const reset = traceback(1, "ConnectionResetError: [Errno 104] Connection reset by peer");
    expect(await judged(traceback(0, CLOSED) + reset)).toEqual(["fault", "crashed", [1], []]);
  });

  test("under spawn has only a local rank", async () => {
    const killed = "torch.multiprocessing.spawn.ProcessExitedException: process 2 terminated with signal SIGKILL";
    expect(await judged(traceback(undefined, killed))).toEqual(["undecided", undefined, [], [2]]);
  });

  test("is not an error raised while handling a lost connection", async () => {
    const chained = `${traceback(0, CLOSED)}[rank0]: During handling of the above exception, another exception occurred:\n${traceback(0, "ValueError: cleanup")}`;
    expect((await judge(chained + traceback(1, OOM))).culpritRanks).toEqual([1]);
  });

  test("says why a dump is missing", async () => {
    const dumps = stragglerJob(3, 2).slice(0, 2);
    expect(outline(await analyzeDumps([...dumps, memorySource("job.log", CRASH)]))).toEqual([
      "fault",
      "crashed",
      [2],
      [],
    ]);
  });
});

describe("timeouts", () => {
  test("the rank that has enqueued less is the culprit", async () => {
    expect(await judge(STRAGGLER)).toMatchObject({
      summary: "Rank 2 never issued ALLREDUCE #211 in the default group.",
      waitingRanks: [0, 1, 3],
    });
  });

  test("two such ranks, or a silent one, are only suspects", async () => {
    expect(await judged(watchdog(0) + dumpSignal(1, 210) + dumpSignal(2, 210))).toEqual([
      "undecided",
      undefined,
      [],
      [1, 2],
    ]);
    expect(await judged(STALL)).toEqual(["undecided", undefined, [], [1]]);
  });

  test("folded lines leave no suspect", async () => {
    expect(await judged(watchdog(0) + watchdog(3).replaceAll("\n", " [repeated 2x across cluster]\n"))).toEqual([
      "undecided",
      undefined,
      [],
      [],
    ]);
  });

  test("a mismatch in a subgroup names the global rank, and a pair has no majority", async () => {
    const member = (rank, call = {}) => watchdog(rank, { group: "6(tp)", groupRank: rank - 4, ...call });
    expect(await judged(member(4) + member(5) + member(6, { operation: "BROADCAST" }))).toEqual([
      "fault",
      "op_mismatch",
      [6],
      [],
    ]);
    expect(await judged(member(4, { size: 9 }) + member(5) + member(6))).toEqual(["fault", "size_mismatch", [4], []]);
    expect(await judged(member(4, { size: 9 }) + member(5))).toEqual(["undecided", undefined, [], [4, 5]]);
  });

  test("a monitored barrier's numbers count only in the default group", async () => {
    const barrier = (rank) =>
      traceback(rank, "RuntimeError: [Rank 0]: Ranks 1 failed to pass monitoredBarrier in 4000 ms");
    expect(await judged(barrier(0))).toEqual(["fault", "not_issued", [1], []]);
    expect((await judge(barrier(2))).culpritRanks).toEqual([]);
  });
});

describe("calls that differ on Gloo", () => {
  const call = (rank, shape) =>
    `Rank ${rank} is running collective: CollectiveFingerPrint(SequenceNumber=1, OpType=ALLREDUCE, TensorShape=[${shape}], TensorDtypes=Float, TensorDeviceTypes=TensorOptions(dtype=float (default)))`;
  const checked = (rank, shape) =>
    traceback(
      rank,
      `RuntimeError: Detected mismatch between collectives on ranks. ${call(rank, shape)}, but ${call(7, 0)}`,
    );

  test("are decided by TORCH_DISTRIBUTED_DEBUG=DETAIL", async () => {
    expect(await judged(checked(0, 4) + checked(1, 9) + checked(2, 4))).toEqual(["fault", "size_mismatch", [1], []]);
    expect(await judged(checked(0, 4) + checked(1, 9))).toEqual(["undecided", undefined, [], [0, 1]]);
  });

  test("do not make a suspect of the rank that Gloo aborts", async () => {
    const abort = "  what():  [enforce fail at pair.cc:464] op.preamble.length <= op.nbytes. 456 vs 4\n";
    const { suspectRanks, openQuestions } = await judge(
      abort + traceback(0, CLOSED) + launcherEnd({ 0: -15, 1: -6 }, { first: 1 }),
    );
    expect([suspectRanks, openQuestions]).toMatchObject([[], [{ code: "unequal_messages" }]]);
  });
});

describe("the same verdict comes", () => {
  test.each([
    ["under srun and --tee", (text) => prefixed(text.replace(/^\[rank(\d)\]/gm, "[default$1]:$&"), " 0: ")],
    ["under Ray", (text) => prefixed(text, "\x1b[36m(Worker pid=833, ip=10.0.0.4)\x1b[0m ")],
    ["under vLLM", (text) => prefixed(text, "(VllmWorkerProcess pid=49742) ")],
    ["under pdsh", (text) => prefixed(text, "10.0.0.4: ")],
    ["under Kubernetes", (text) => prefixed(text, "[pod/train-0/main] 2026-11-02T03:14:07.123456789Z ")],
    ["after progress bars", (text) => text.replace(/^(?=\[rank)/gm, "\r 3%|▎ | 3/100 [00:01<00:40]\r 4%|▍ | 4/100")],
    ["with CRLF, in UTF-16", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["when a terminal has wrapped it", (text) => text.replace(/.{80}(?=.)/g, "$&\n")],
    ["with the no-break spaces of a web page", (text) => text.replaceAll(" ", "\u00a0")],
    ["padded to a terminal's width", (text) => text.replace(/.+/g, (line) => line.padEnd(300))],
    ["after a bar that returns the cursor", (text) => text.replace(/^(?=\[rank)/gm, " 3%|▎ | 3/100\r")],
    ["with a hole of zeros", (text) => "\0".repeat(500) + text],
    ["after a line of three megabytes", (text) => "x".repeat(3e6) + text],
    [
      "with the ranks' lines mixed",
      (text) => {
        const lines = text.split("\n");
        const own = (rank) => lines.filter((line) => line.startsWith(`[rank${rank}]`));
        const mixed = lines.flatMap((_, index) => [0, 1, 2, 3].flatMap((rank) => own(rank)[index] ?? []));
        return [...mixed, ...lines.filter((line) => !line.startsWith("[rank"))].join("\n");
      },
    ],
  ])("%s", async (_, change) => {
    for (const log of [CRASH, STALL, STRAGGLER]) expect(await judged(change(log))).toEqual(await judged(log));
  });
});

describe("attempts", () => {
  test("the latest is judged, and an earlier one can be chosen", async () => {
    const analysis = await judge(CRASH + STALL);
    expect([outline(analysis), codes(analysis)]).toEqual([
      await judged(STALL),
      ["root_cause_is_victim", "several_attempts"],
    ]);
    expect(await judged(CRASH + STALL, { attempt: 1 })).toEqual(await judged(CRASH));
    await expect(judge(CRASH, { attempt: 2 })).rejects.toMatchObject({ code: "invalid_option" });
  });

  test("a job that went on after a restart has no culprit", async () => {
    const restarted = traceback(2, OOM) + launcherEnd({ 2: 1 }, { first: 2, isFinal: false }) + "step\n".repeat(20);
    expect(await judged(restarted)).toEqual(["undecided", undefined, [], []]);
  });

  test.each(["node8", "node7"])("a second launcher's ending, on %s, is of the same attempt", async (host) => {
    const second = traceback(3, CLOSED) + launcherEnd({ 3: 1 }, { first: 3, host, launcher: 77 });
    expect(await judged(CRASH + second)).toEqual(await judged(CRASH));
  });

  test("torchrun's tree and two jobs' files are told apart", async () => {
    const tree = {
      "run/attempt_0/2/stderr.log": traceback(2, OOM),
      "run/attempt_1/0/stderr.log": traceback(0, CLOSED),
      "run/attempt_1/1/stderr.log": traceback(1, OOM),
    };
    expect((await analyzeDumps(memoryFolder("logs", tree))).culpritRanks).toEqual([1]);
    const files = { "slurm-9.out": CRASH, "slurm-10.out": STALL.replaceAll("1102 03:", "1103 03:") };
    expect(outline(await analyzeDumps(memoryFolder("logs", files)))).toEqual(await judged(STALL));
  });

  test("an attempt that logged no failure still counts", async () => {
    const tree = {
      "run/attempt_0/1/stderr.log": traceback(1, OOM),
      "run/attempt_1/1/stderr.log": "",
      "run/attempt_1/1/stdout.log": "done\n",
    };
    const analysis = await analyzeDumps(memoryFolder("logs", tree));
    expect([outline(analysis), codes(analysis)]).toEqual([["undecided", undefined, [], []], ["several_attempts"]]);
    expect((await analyzeDumps(memoryFolder("logs", tree), { attempt: 1 })).culpritRanks).toEqual([1]);
  });

  test("a log that is older than the dumps is set aside", async () => {
    const folder = scratchDir();
    for (const { rank, data } of makeJob([finished(3), finished(3), finished(3)]))
      writeFileSync(join(folder, `trace_${rank}`), toJson(data));
    writeFileSync(join(folder, "old.log"), CRASH);
    utimesSync(join(folder, "old.log"), 1e9, 1e9);
    const analysis = await library.analyzeDumps(folder);
    expect([analysis.status, codes(analysis)]).toEqual(["healthy", ["stale_log"]]);
  });
});

describe("stacks", () => {
  const WAITS = ["all_reduce (torch/distributed/distributed_c10d.py:3000)", "step (train.py:14)"];
  const stacks = (name) =>
    Object.fromEntries(
      [WAITS, ["load (data.py:3)", "step (train.py:12)"], WAITS].map((frames, rank) => [
        name(rank),
        pySpy(900 + rank, frames),
      ]),
    );

  test("give a suspect alone, and a culprit beside a peer's timeout", async () => {
    const files = stacks((rank) => `rank${rank}.txt`);
    expect(outline(await analyzeDumps(memoryFolder("job", files)))).toEqual(["undecided", undefined, [], [1]]);
    const { findings } = await analyzeDumps(memoryFolder("job", { ...files, "job.log": STALL }));
    expect(findings).toMatchObject([
      { culpritRanks: [1], culprits: [{ stack: [{ name: "load" }, { name: "step" }] }] },
    ]);
  });

  test("say where the odd rank is, and where the others wait", async () => {
    const { openQuestions } = await analyzeDumps(
      memoryFolder(
        "job",
        stacks((rank) => `rank${rank}.txt`),
      ),
    );
    expect(openQuestions[0].evidence.slice(1)).toEqual([
      "Rank 1 is in load (data.py:3).",
      "Ranks 0, 2 are in all_reduce (torch/distributed/distributed_c10d.py:3000), called from step (train.py:14).",
    ]);
  });

  test("are read with spaces at their lines' ends", async () => {
    const files = stacks((rank) => `rank${rank}.txt`);
    const padded = Object.entries(files).map(([name, text]) => [name, text.replace(/.+/g, (line) => line.padEnd(100))]);
    const analysis = await analyzeDumps(memoryFolder("job", Object.fromEntries(padded)));
    expect(analysis).toEqual(await analyzeDumps(memoryFolder("job", files)));
    expect(analysis.suspectRanks).toEqual([1]);
  });

  test("without ranks convict nobody", async () => {
    const files = { ...stacks((rank) => `${900 + rank}.txt`), "stall.log": "diag: nothing has moved for 2 min\n" };
    const { openQuestions, culpritRanks } = await analyzeDumps(memoryFolder("job", files));
    expect([culpritRanks, openQuestions]).toMatchObject([[], [{ code: "local_ranks", suspectRanks: [1] }]]);
  });
});

test("the text of ncclras gives the rank that is behind, and not one that is ahead", async () => {
  const report = (launched) =>
    `#0-0 (3c7e91a05bd2f684) MISMATCH\n  Communicator ranks have different AllGather operation counts\n  15 ranks have launched up to operation 640\n  Rank 9 has launched up to operation ${launched} -- GPU 1 managed by process 4209 on node 10.0.0.5\n`;
  expect(await judge(report(612))).toMatchObject({
    suspectRanks: [9],
    worldSize: 16,
    hosts: [{ name: "10.0.0.5", ranks: [9] }],
  });
  expect(await judged(report(641))).toEqual(["undecided", undefined, [], []]);
});

test.each([
  ["have no process id", { host: "n1" }],
  ["have no host", { pid: 7 }],
  ["are one process", { host: "n1", pid: 7 }],
])("the ranks of a RAS report stay apart where they %s", async (_, place) => {
  const ranks = [7, 5, 7].map((count, rank) => ({ rank, ...place, collective_counts: { AllReduce: count } }));
  const report = JSON.stringify({ communicators: [{ hash: "0x51", size: 3, ranks }] });
  expect(await analyzeDumps(memorySource("ras.json", report))).toMatchObject({ suspectRanks: [1], worldSize: 3 });
});

test("a RAS report that is cut gives its own error", () =>
  expect(analyzeDumps(memorySource("ras.json", '{"communicators": ['))).rejects.toThrow("ras.json: not valid JSON"));

test("a log without a known line is never an all-clear", async () => {
  expect(await judged("[default0]:step 1 loss 0.35\n")).toEqual(["undecided", undefined, [], []]);
  expect((await judge(`${traceback(undefined, "OSError: retrying")}done\n`)).summary).toContain("may have been caught");
  await expect(judge("step 1 loss 0.35\n")).rejects.toThrow("job.log: has no line that is known");
});

test("a quiet log beside healthy dumps changes nothing, whatever number is in its name", async () => {
  const dumps = makeJob([finished(3), finished(3)], { backend: "gloo" });
  expect(await analyzeDumps([...dumps, memorySource("slurm-123.out", "step 1\n")])).toEqual(await analyzeDumps(dumps));
});

test("bytes are sieved and counted as their text would be", () =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom("Failures:", "Fail", "ures:", "Process ", "Ê", "\n", "\v")), (parts) => {
      const [text, words] = [parts.join(""), ["Failures:", "Process "]];
      const bytes = Buffer.from(text);
      expect(new WordSieve(words).findsAny(bytes)).toBe(words.some((word) => text.includes(word)));
      expect(countNewlines(bytes)).toBe(text.split("\n").length - 1);
    }),
  ));

test("a line far into a long log keeps its number", async () => {
  const { findings } = await judge("step 7 loss 0.35 ▎\n".repeat(50_000) + CRASH + "waiting\n".repeat(100_000));
  expect(findings[0].evidence[0]).toContain("job.log:50012:");
});

test("a damaged log gives a verdict or a DiagError", () =>
  fc.assert(
    fc.asyncProperty(fc.oneof(...[CRASH + STALL, STRAGGLER].map(mutatedTokens)), async (text) => {
      const analysis = await judge(text).catch(unlessBug);
      return !analysis || (analysis.status !== "healthy" && formatAnalysis(analysis) !== "");
    }),
  ));
