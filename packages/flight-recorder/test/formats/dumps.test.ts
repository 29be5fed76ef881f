import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hostInPrefix, parseDumpName } from "../../src/formats/dump/file-names.ts";
import { analyzeDumps, listEntries, tabulateDumps } from "../../src/index.ts";
import { finished, fixture, makeDump, makeJob, range, START_NS, stragglerJob } from "../support/dumps.ts";
import { toJson, toPickle } from "../support/encode-dump.ts";
import { unlessBug } from "../support/unless-bug.ts";

const entriesOf = async (data) => (await listEntries([{ rank: 0, data }])).ranks[0].entries;
const withoutStacks = (entries) => entries.map(({ stack_id, ...entry }) => entry);
const real = (name: string) => readFileSync(fixture(`pytorch-2.14/tp_dp_hang/${name}`));

function writeJob(dumps, nameOf: (rank: number) => string, folder = scratchDir()): string {
  for (const { rank, data } of dumps) writeFileSync(join(folder, nameOf(rank)), toPickle(data));
  return folder;
}

describe("encodings", () => {
  test("PyTorch's pickle and JSON give the same entries, to the nanosecond", async () => {
    const entries = await entriesOf(real("trace_rank_0.json"));
    expect(withoutStacks(await entriesOf(real("trace_rank_0")))).toEqual(withoutStacks(entries));
    expect(entries.map((entry) => entry.time_created_ns)).toEqual(
      String(real("trace_rank_0.json")).match(/(?<="time_created_ns":)\d+/g),
    );
  });

  test("JSON dumps that spell nearly the same keep their own threads and lists of ranks", async () => {
    const lists = [
      [...range(400), 500],
      [...range(400), 501],
      [...range(400), 500],
    ];
    const threads = [
      ["11", "11"],
      ["22", "11"],
      ["", "333"],
    ];
    const dumps = range(3).map((rank) => ({
      rank,
      data: toJson(
        makeDump(
          { groups: { [`g${rank}`]: lists[rank], 1: [0, 1, 2] } },
          threads[rank].map((thread_id) => ({ group: "1", thread_id })),
        ),
      ),
    }));
    const { ranks } = await listEntries(dumps);
    expect(ranks.slice(0, 3).map(({ entries }) => entries.map(({ thread_id }) => thread_id))).toEqual(threads);
    const { memberships } = await tabulateDumps(dumps);
    expect(memberships.filter(({ global_rank }) => global_rank >= 500)).toEqual([
      { group_id: "g0", global_rank: 500 },
      { group_id: "g1", global_rank: 501 },
      { group_id: "g2", global_rank: 500 },
    ]);
  });

  test("entries that repeat a layout keep their own values", () => {
    const entry = fc.record({
      op: fc.constantFrom("all_reduce", "broadcast"),
      size: fc.constantFrom(8, 70_000),
      done: fc.boolean(),
      op_id: fc.oneof(fc.nat(300), fc.nat(2 ** 31 - 1)),
      duration_ms: fc.constantFrom(undefined, 0.25, 1.5e-7),
      time_created_ns: fc.bigInt(0n, 10n ** 14n).map((offset) => START_NS + offset),
    });
    return fc.assert(
      fc.asyncProperty(fc.array(entry, { minLength: 20, maxLength: 60 }), async (specs) => {
        const dump = makeDump({ groups: { 0: [0] } }, specs);
        const expected = specs.map(({ op, size, done, op_id, duration_ms = null, time_created_ns }) => ({
          profiling_name: `nccl:${op}`,
          input_sizes: [[size]],
          retired: done,
          op_id,
          duration_ms,
          time_created_ns: String(time_created_ns),
        }));
        for (const data of [dump, toPickle(dump), toJson(dump)]) expect(await entriesOf(data)).toMatchObject(expected);
      }),
      { numRuns: 40 },
    );
  });

  test.each<[string, (text: string) => Uint8Array]>([
    ["a byte order mark", (text) => Buffer.from(`\ufeff${text}`)],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    [
      "indentation and CRLF",
      (text) => Buffer.from(`\r\n${text.replace(/([,{[])(?=["\d[{])/g, "$1\r\n  ").replaceAll('":', '" : ')}\r\n`),
    ],
  ])("JSON with %s reads the same", async (_, resave) => {
    expect(await entriesOf(resave(String(real("trace_rank_0.json"))))).toEqual(
      await entriesOf(real("trace_rank_0.json")),
    );
  });

  test.each(["trace_rank_0", "trace_rank_0.json"])("%s cut anywhere keeps its oldest entries", async (name) => {
    const whole = await entriesOf(real(name));
    let most = 0;
    for (let length = 1; length < real(name).length; length += 7) {
      const kept = (await entriesOf(real(name).subarray(0, length)).catch(unlessBug)) ?? [];
      expect(kept).toEqual(whole.slice(0, kept.length));
      expect(kept.length).toBeGreaterThanOrEqual(most);
      most = kept.length;
    }
    expect(most).toBeGreaterThanOrEqual(whole.length - 1);
  });

  test("a pickle that would run code is refused", () =>
    expect(entriesOf(Buffer.from("\x80\x02cos\nsystem\n.", "latin1"))).rejects.toMatchObject({ code: "unsupported" }));
});

describeWith(["python3"], "a dump that Python saved again", () => {
  test.each([2, 4, 5])("reads the same in protocol %i, whole or cut", async (protocol) => {
    const resave = `import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer, ${protocol})`;
    const { stdout } = spawnSync(programPath("python3"), ["-c", resave], { input: real("trace_rank_0") });
    const whole = await entriesOf(real("trace_rank_0"));
    expect(await entriesOf(stdout)).toEqual(whole);
    expect(await entriesOf(stdout.subarray(0, -20))).toEqual(whole.slice(0, -1));
  });
});

describe("versions and vendors", () => {
  test("PyTorch 2.4 has no pg_status", async () => {
    const dumps = stragglerJob(3, 1).map(({ rank, data: { pg_status, ...data } }) => ({
      rank,
      data: toPickle({ ...data, version: "2.1" }),
    }));
    expect((await analyzeDumps(dumps)).culpritRanks).toEqual([1]);
  });

  test.each(["xccl", "hccl", "ncclx"])("%s is read like NCCL, unknown fields and all", async (backend) => {
    const dumps = makeJob([[{ novel: { a: [1] } }], [{}], [{ done: false }]], { backend });
    const analysis = await analyzeDumps(
      dumps.map(({ rank, data }) => ({ rank, data: toPickle({ ...data, hccl_comm_state: { x: "y" } }) })),
    );
    expect(analysis.findings).toMatchObject([{ cause: "gpu_fault", culpritRanks: [2] }]);
  });
});

describe("files", () => {
  test.each([
    ["comm_lib_trace_rank_12", 12, undefined],
    ["_dump_3.json", 3, undefined],
    ["rank_3", 3, undefined],
    ["trace.rank7.pkl", 7, undefined],
    ["trace.5", 5, undefined],
    ["nccl_trace_rank_container-node02_5", 5, "container-node02"],
    ["node02_nccl_trace_rank_5", 5, "node02"],
    ["nccl_trace_rank_10.0.0.7_5", 5, "10.0.0.7"],
    ["trace_rank_3 (1)", 3, undefined],
    ["trace_rank_3(2).json", 3, undefined],
    ["trace_rank_3 - Copy (2).pkl", 3, undefined],
    ["trace_rank_3 copy 2", 3, undefined],
    ["trace_rank_3 2", 3, undefined],
    ["trace_rank_3.json.1", 3, undefined],
    ["trace_rank_3.~1~", 3, undefined],
    ["trace_rank_3 (1).json.gz", 3, undefined],
    ["rank 3", 3, undefined],
    ["job7 rank 3", 3, undefined],
    ["node2.trace.5", 5, undefined],
    ["expected.json", undefined, undefined],
  ])("%s is rank %s on %s", (name, rank, host) => {
    expect(parseDumpName(name).rank).toBe(rank);
    expect(hostInPrefix(parseDumpName(name).prefix)).toBe(host);
  });

  test("hosts come from prefixes that differ", async () => {
    const { summary } = await analyzeDumps(
      writeJob(stragglerJob(4, 3), (rank) => `nccl_trace_rank_node0${rank >> 1}_${rank}`),
    );
    expect(summary).toContain("Rank 3 (on node01)");
  });

  test("other files in the folder are passed over, and damaged dumps are not", async () => {
    const folder = writeJob(stragglerJob(4, 3), (rank) => `trace_${rank}`);
    for (const name of ["slurm-81234.out", "metrics_9.json", "notes.txt"])
      writeFileSync(join(folder, name), '{"loss": 1}');
    expect(await analyzeDumps(folder)).toMatchObject({ worldSize: 4, warnings: [] });
    writeFileSync(join(folder, "trace_0"), "");
    expect((await analyzeDumps(folder)).warnings).toEqual([
      { code: "damaged_dump", message: expect.stringContaining("trace_0: the file is empty") },
    ]);
  });

  test("of two dumps of one recorder the later counts, and a prefix picks the other", async () => {
    const folder = writeJob(stragglerJob(2, 1), (rank) => `old_${rank}`);
    mkdirSync(join(folder, "später dumps"));
    writeJob(makeJob([finished(5), finished(5)]), (rank) => `new_${rank}`, join(folder, "später dumps"));
    expect(await analyzeDumps(folder)).toMatchObject({ status: "healthy", warnings: [{ code: "duplicate_dump" }] });
    expect(await analyzeDumps(folder, { prefix: "old_" })).toMatchObject({ culpritRanks: [1], warnings: [] });
  });

  test.each([" (1)", ".1", "-1", "_1"])("a copy that ends in %j is not rank 1's dump", async (mark) => {
    const folder = writeJob(makeJob([finished(2), undefined, finished(2), finished(2)]), (rank) => `trace_${rank}`);
    copyFileSync(join(folder, "trace_3"), join(folder, `trace_3${mark}`));
    expect(await analyzeDumps(folder)).toMatchObject({ status: "undecided", missingRanks: [1], worldSize: 4 });
  });

  test("a gzipped dump is read, and a damaged one or another packing is named", async () => {
    const folder = writeJob(stragglerJob(3, 2), (rank) => `trace_${rank}`);
    const packed = gzipSync(readFileSync(join(folder, "trace_2")));
    rmSync(join(folder, "trace_2"));
    writeFileSync(join(folder, "trace_2.zst"), "packed");
    expect((await analyzeDumps(folder)).summary).toMatch(/Not read: .*trace_2\.zst/);
    writeFileSync(join(folder, "trace_2.gz"), packed);
    expect(await analyzeDumps(folder)).toMatchObject({ findings: [{ cause: "not_issued" }], warnings: [] });
    writeFileSync(join(folder, "trace_2.gz"), packed.fill(255, 10));
    expect((await analyzeDumps(folder)).warnings.at(-1).message).toContain("trace_2.gz: is a damaged gzip file");
  });

  test("linked folders are followed once, never upwards, and a dangling link is named", async () => {
    const dumps = stragglerJob(3, 2);
    const folder = writeJob(dumps.slice(0, 2), (rank) => `trace_${rank}`);
    const mount = writeJob(dumps.slice(2), (rank) => `trace_${rank}`);
    const links = { node1: mount, again: mount, self: ".", up: "..", node7: "nowhere" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    symlinkSync(folder, join(mount, "back"));
    expect(await analyzeDumps(folder)).toMatchObject({
      worldSize: 3,
      findings: [{ cause: "not_issued", culpritRanks: [2] }],
      warnings: [
        { code: "ignored_file", message: `Left out: ${join(folder, "node7")}: is a link that leads nowhere.` },
      ],
    });
  });

  test("what is not read withholds the all-clear where it may hold more ranks", async () => {
    const entries = [{}, { group: "1" }];
    const dumps = makeJob([entries, entries], { backend: "gloo", groups: { 0: [0, 1], 1: [0, 1] } });
    const folder = writeJob(dumps, (rank) => `trace_${rank}`);
    mkdirSync(join(folder, ..."abcdefghi"), { recursive: true });
    expect((await analyzeDumps(folder)).openQuestions).toMatchObject([{ code: "unread_input" }]);
    expect((await analyzeDumps(folder, { worldSize: 2 })).status).toBe("healthy");
  });

  test("a prefix that ends in digits is not taken for a part of the rank", async () => {
    const folder = writeJob(stragglerJob(3, 1), (rank) => `job81234${rank}`);
    expect(await analyzeDumps(folder, { prefix: "job81234" })).toMatchObject({ culpritRanks: [1], worldSize: 3 });
  });

  test("large inputs are read in threads, report progress and can be aborted", async () => {
    const folder = scratchDir();
    const [waiting, idle] = [[{ done: false }], []].map((last) =>
      toJson(makeDump({ groups: { 0: range(16) } }, [...finished(1999), ...last])),
    );
    for (const rank of range(16)) writeFileSync(join(folder, `trace_${rank}`), rank === 9 ? idle : waiting);
    const progress = [];
    expect((await analyzeDumps(folder, { onProgress: ({ done }) => progress.push(done) })).culpritRanks).toEqual([9]);
    expect(progress.at(-1)).toBe(16);
    const controller = new AbortController();
    await expect(
      analyzeDumps(folder, { signal: controller.signal, onProgress: () => controller.abort("enough") }),
    ).rejects.toBe("enough");
  });

  test.each([
    ["", "empty_file"],
    ["hello", "wrong_format"],
    ['{"version":"2.10","pg_config":{},"pg_status":{}}', "no_usable_dump"],
  ])("a lone file holding %j is an error that says how to get dumps", async (content, code) => {
    const path = join(scratchDir(), "trace_0");
    writeFileSync(path, content);
    await expect(analyzeDumps(path)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(/trace_0.*TORCH_FR_BUFFER_SIZE.*TORCH_NCCL_DUMP_ON_TIMEOUT/),
    });
  });

  test("a bad option is refused", () =>
    expect(analyzeDumps(stragglerJob(4, 0), { worldSize: 2 })).rejects.toMatchObject({ code: "invalid_option" }));
});

describe("a hosts file", () => {
  const hostsFrom = async (text: string) => {
    const path = join(scratchDir(), "hosts");
    writeFileSync(path, text);
    return (await analyzeDumps(stragglerJob(4, 0), { hosts: path })).hosts;
  };

  test.each([
    "0 a\n1 a\n2 b\n3 b\n",
    "\ufeffrank,host\r\n0,a\r\n1,a\r\n\r\n2,b\r\n3,b",
    "# nodes\na 0-1\nb 2,3",
    "0-1: a\n2-3: b",
    "a slots=2\nb slots=2",
    "Job 7\ngpu;host;rank;note\n0;a;0;ok\n1;a;1;ok\n0;b;2;\n1;b;3;ok",
    "a:2\nb:2",
    "a\nb",
    "a\na\nb\nb",
    '["a","a","b","b"]',
    '{"0":"a","1":"a","2":"b","3":"b"}',
    '{"a":[0,1],"b":[2,3]}',
  ])("may be %j", async (text) =>
    expect(await hostsFrom(text)).toEqual([
      { name: "a", ranks: [0, 1] },
      { name: "b", ranks: [2, 3] },
    ]),
  );

  test.each([
    ["0 a\n0 b", /line 2: rank 0 is listed twice/],
    ["0 a\nb c", /line 2: expected/],
    ["a\nb\nc", /3 hosts cannot share 4 ranks/],
  ])("may not be %j", (text, message) => expect(hostsFrom(text)).rejects.toThrow(message));
});
