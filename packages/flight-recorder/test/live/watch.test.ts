import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, onTestFinished, test } from "vitest";
import { analyzeDumps, defaultHandlers, type WatchEvent, type WatchOptions, watchJob } from "../../src/index.ts";
import { fixture, makeDump, range } from "../support/dumps.ts";
import { toJson } from "../support/encode-dump.ts";
import { startStore } from "../support/mock-job.ts";
import { startStuckWorkers, untilTestEnds } from "../support/until-test-ends.ts";

const urlsOf = (workers) => workers.map(({ url }) => url);
const readDump = (folder: string, name: string) =>
  readFileSync(
    join(
      folder,
      readdirSync(folder).find((file) => file.startsWith(`${name}_2`)),
    ),
    "utf8",
  );

/** A watch that runs until the test ends. */
function startWatch(options: Partial<WatchOptions>) {
  const events: WatchEvent[] = [];
  const controller = new AbortController();
  const watching = watchJob({
    outDir: scratchDir(),
    dumps: [],
    signal: controller.signal,
    onEvent: (event) => events.push(event),
    ...options,
  });
  onTestFinished(async () => {
    controller.abort("over");
    await expect(watching).rejects.toBe("over");
  });
  return {
    events,
    sees: (...kinds: string[]) => expect.poll(() => events.map(({ kind }) => kind), { timeout: 20_000 }).toEqual(kinds),
  };
}

test("dumps have PyTorch's names and layout, and one that fails does not stop the rest", async () => {
  const workers = await startStuckWorkers((rank) => ({
    torchcomms_health_check: '{"healthy": false}',
    ...(rank === 1 && { dump_traceback: "\x1b[2Jx" }),
  }));
  await workers[2].stop();
  const outDir = scratchDir();
  const broken = { dump: { name: "broken", create: () => Promise.reject(new Error("oops")) } };
  const own = { dump: { name: "own", create: async (job) => `${(await job.workers()).length} workers` } };
  const problems = [];
  const onEvent = (event) => event.kind === "problem" && problems.push(event.message);
  await watchJob({
    workers: urlsOf(workers),
    outDir,
    rounds: 1,
    handlers: [broken, ...defaultHandlers(), own],
    onEvent,
  });

  expect(readdirSync(outDir).map((name) => name.replace(/_\d{8}_\d{6}\.txt$/, ""))).toEqual([
    ".diag-files",
    "fr_trace",
    "own",
    "stacks",
    "torchcomms_health_check",
  ]);
  expect(problems.sort()).toEqual([
    "Not every rank is watched: there is no whole dump of rank 2",
    "The broken dump failed: oops",
  ]);
  const stacks = readDump(outDir, "stacks");
  expect(stacks).toMatch(/^PARTIAL DATA: 2\/3 workers responded\n {2}Rank 2: it is gone.*\n\n=== Rank 0: http/);
  expect(stacks).toContain(
    `=== Rank 1: ${workers[1].url} ===\n\\x1b[2Jx\n=== Rank 2: ${workers[2].url} ===\nError: 503`,
  );
  expect(readDump(outDir, "fr_trace")).toMatch(
    /=== FR Trace ===.*=== FR Trace NCCL ===\n--- Groups ---.*--- Memberships ---.*--- Collectives ---.*--- NCCL Calls ---/s,
  );
  expect(readDump(outDir, "own")).toBe("3 workers");
  expect(workers[0].requests).not.toContain("torchcomms_fr_dump_file");
});

test("the health check has dumps written when that is asked for", async () => {
  const workers = await startStuckWorkers(() => ({
    torchcomms_health_check: '{"healthy": false}',
    torchcomms_fr_dump_file: "written",
  }));
  const outDir = scratchDir();
  await watchJob({
    workers: urlsOf(workers),
    outDir,
    rounds: 1,
    handlers: defaultHandlers({ dumpWhenUnhealthy: true }),
  });
  expect(readDump(outDir, "torchcomms_health_check")).toMatch(
    /=== Unhealthy rank detected, triggering FR dump ===\n--- Rank 0: .* ---\nwritten/,
  );
});

test("only a watch's own oldest dumps are deleted, and only while they are unchanged", async () => {
  const outDir = scratchDir();
  const others = ["notes.txt", "stacks_20200101_000000.txt"];
  for (const name of others) writeFileSync(join(outDir, name), "PyTorch's own");
  const [workers, written] = [urlsOf(await startStuckWorkers()), []];
  const onEvent = (event) => event.kind === "dump" && written.push(basename(event.path));
  const watchOnce = () => watchJob({ workers, outDir, rounds: 1, dumps: ["stacks"], keep: 2, onEvent });
  await watchOnce();
  writeFileSync(join(outDir, written[0]), "annotated");
  for (let round = 0; round < 3; round++) await watchOnce();
  expect(readdirSync(outDir)).toEqual([".diag-files", ...others, written[0], written[2], written[3]]);
});

test("an old bundle goes, but not a file that the user put into it", async () => {
  const outDir = scratchDir();
  const [plain, annotated] = ["stall_20200101_000000", "stall_20200102_000000"];
  for (const name of [plain, annotated]) cpSync(fixture("bundle-v1"), join(outDir, name), { recursive: true });
  writeFileSync(join(outDir, annotated, "dumps/notes.txt"), "mine");
  const workers = urlsOf(await startStuckWorkers());
  await watchJob({ workers, outDir, dumps: [], stallMs: 300, stopOnStall: true, keep: 1 });
  expect(readdirSync(outDir)).toEqual([annotated, expect.stringMatching(/^stall_/)]);
  expect(readdirSync(join(outDir, annotated), { recursive: true })).toEqual(["dumps", "dumps/notes.txt"]);
});

test("an unknown dump is refused with the choices", () =>
  expect(watchJob({ workers: ["127.0.0.1:1"], outDir: scratchDir(), dumps: ["stack"] })).rejects.toThrow(
    /choose from .*stacks, pyspy_dump/,
  ));

test("a stall saves a bundle that gives the same verdict later, and runs the command", async () => {
  const outDir = scratchDir();
  const events = [];
  const command = 'echo "$DIAG_CULPRIT_RANKS"; ls "$DIAG_BUNDLE"; exit 3';
  const { stalls } = await watchJob({
    workers: urlsOf(await startStuckWorkers()),
    outDir,
    dumps: [],
    stallMs: 300,
    stopOnStall: true,
    command,
    onEvent: (event) => events.push(event),
  });
  expect(stalls).toMatchObject([{ analysis: { culpritRanks: [1] } }]);
  expect(events.at(-1)).toEqual({
    kind: "command",
    exitCode: 3,
    output: "1\nbundle.json\ndumps\nstacks\nverdict.html\nverdict.json\nverdict.txt\n",
  });
  expect(await analyzeDumps(stalls[0].bundlePath)).toEqual(stalls[0].analysis);
  expect(await analyzeDumps(outDir)).toEqual(stalls[0].analysis);
});

test("a bundle of version 1 keeps opening, with the stacks that decide its verdict", async () => {
  expect((await analyzeDumps(fixture("bundle-v1"))).findings).toMatchObject([
    { cause: "p2p_not_sent", culpritRanks: [1], victimRanks: [0, 2] },
  ]);
});

test("each stall is reported once, and so is its end", async () => {
  let [step, isMoving] = [1, false];
  const dump = (response) => {
    step += Number(isMoving);
    response.end(toJson(makeDump({ groups: { 0: range(3) } }, [{ record_id: step }])));
  };
  const { sees } = startWatch({
    workers: urlsOf(await startStuckWorkers(() => ({ dump_nccl_trace_json: dump }))),
    stallMs: 1000,
  });
  await sees("connected", "stall");
  isMoving = true;
  await sees("connected", "stall", "resumed");
  isMoving = false;
  await sees("connected", "stall", "resumed", "stall");
});

test("a watch waits for a store that is down, and outlives it again", async () => {
  const urls = urlsOf(await startStuckWorkers());
  const down = await startStore(urls);
  await down.stop();
  const { events, sees } = startWatch({ store: down.address, stallMs: 4000 });
  await sees("problem");
  const store = await untilTestEnds(startStore(urls, { port: down.port }));
  await sees("problem", "connected");
  await store.stop();
  await sees("problem", "connected", "problem", "stall");
  expect(events.at(-1).analysis).toMatchObject({ culpritRanks: [1], warnings: [{ code: "store_lost" }] });
});
