import { describe, expect, test } from "vitest";
import { analyzeDumps } from "../../src/index.ts";
import { type EntrySpec, finished, fixture, makeDump, makeJob, range, stragglerJob } from "../support/dumps.ts";
import { toJson, toPickle } from "../support/encode-dump.ts";

const HEALTHY = { status: "healthy", findings: [], suspectRanks: [] };
const WAITS = { done: false };
const fault = (cause: string, culpritRanks: number[]) => ({
  status: "fault",
  suspectRanks: [],
  findings: [{ cause, culpritRanks }],
});
const codes = ({ warnings }) => warnings.map(({ code }) => code);

describe("dumps that PyTorch wrote", () => {
  const analyse = (name: string) => analyzeDumps(fixture(`pytorch-2.14/${name}`));

  test("shapes that differ rightly raise no alarm", async () =>
    expect(await analyse("healthy")).toMatchObject({ ...HEALTHY, warnings: [] }));

  test("a wait is followed across groups to its root, with both frames", async () => {
    const { findings } = await analyse("tp_dp_hang");
    expect(findings).toMatchObject([
      { culpritRanks: [3], victimRanks: [0, 1, 2], group: { desc: "tp", ranks: [2, 3] }, collectiveSeqId: 4 },
    ]);
    expect(findings[0].chain.map((link) => `${link.waitingRanks}>${link.awaitedRanks}`)).toEqual(["2>3", "1>3", "0>2"]);
    expect(findings[0].culprits[0].lastOperation).toMatchObject({
      name: "gloo:barrier",
      frame: { name: "tp_dp_hang" },
    });
    expect(findings[0].peerOperation.frame).toMatchObject({ name: "sync_grads", filename: "job.py" });
  });

  test("the minority is blamed, even when it is rank 0", async () =>
    expect(await analyse("op_mismatch")).toMatchObject(fault("op_mismatch", [0])));

  test("a verdict after the timeout names its assumption", async () => {
    const analysis = await analyse("after_timeout");
    expect(analysis).toMatchObject(fault("not_issued", [0]));
    expect(codes(analysis)).toEqual(["assumed_final_state"]);
  });

  test("unrecorded receives leave suspects, and say what would settle it", async () => {
    const analysis = await analyse("p2p_hang");
    expect(analysis).toMatchObject({ status: "undecided", culpritRanks: [], suspectRanks: [1, 2] });
    expect(analysis.openQuestions[0].advice).toContain("Stacks");
  });

  test("a late rank is a warning on a healthy job", async () => {
    const analysis = await analyse("late_rank");
    expect(analysis).toMatchObject({ ...HEALTHY, lateRanks: [{ rank: 1 }] });
    expect(codes(analysis)).toEqual(["late_rank"]);
  });
});

describe("mismatches", () => {
  test("a tie shows both sides as suspects", async () => {
    const analysis = await analyzeDumps(makeJob([8, 8, 9, 9].map((size) => [{ size, done: false }])));
    expect(analysis).toMatchObject({ status: "undecided", culpritRanks: [], suspectRanks: [0, 1, 2, 3] });
    expect(analysis.findings).toMatchObject([
      { cause: "size_mismatch", sides: [{ ranks: [0, 1] }, { ranks: [2, 3] }] },
    ]);
  });

  test("a member without a dump is a victim when a mismatch explains its absence", async () => {
    const dumps = makeJob([[WAITS], [WAITS], undefined, [{ size: 9 }]], { backend: "gloo" });
    expect((await analyzeDumps(dumps)).findings).toMatchObject([
      { cause: "size_mismatch", culpritRanks: [3], victimRanks: [0, 1, 2] },
    ]);
  });

  test("a culprit has one cause, and independent faults are separate findings", async () => {
    const entries = [[{}, WAITS], [{}, WAITS], [{ dtype: "Int" }], [{}]];
    expect((await analyzeDumps(makeJob(entries))).findings).toMatchObject([
      { cause: "dtype_mismatch", culpritRanks: [2] },
      { cause: "not_issued", culpritRanks: [3] },
    ]);
  });

  test.each([
    ["all_to_all", (rank: number) => ({ input_sizes: [[1 + rank]], output_sizes: [[2]] })],
    ["all_gather_v", (rank: number) => ({ input_sizes: [[1 + rank]], output_sizes: [[6]] })],
    ["all_gather", (rank: number) => ({ input_sizes: [[1 + rank]], output_sizes: [[1], [2], [3]] })],
    ["all_reduce", (rank: number) => ({ input_sizes: [rank ? [2, 4] : [8]] })],
  ])("%s may have these shapes", async (op, shapes) => {
    expect(await analyzeDumps(makeJob(range(3).map((rank) => [{ op, ...shapes(rank) }])))).toMatchObject(HEALTHY);
  });

  test("an all_to_all whose totals differ has no minority", async () => {
    const dumps = makeJob(
      [1, 2, 9].map((size) => [{ op: "all_to_all", input_sizes: [[size]], output_sizes: [[2]], done: false }]),
    );
    expect(await analyzeDumps(dumps)).toMatchObject({ status: "undecided", findings: [{ cause: "size_mismatch" }] });
  });
});

describe("ranks without a whole dump", () => {
  test("the only one is the culprit, by a stated assumption", async () => {
    const analysis = await analyzeDumps(makeJob([[WAITS], undefined, [WAITS]]));
    expect(analysis).toMatchObject(fault("unresponsive", [1]));
    expect(codes(analysis)).toEqual(["assumed_missing_rank", "missing_dump"]);
  });

  test("two are suspects", async () => {
    expect(await analyzeDumps(makeJob([[WAITS], undefined, undefined, [WAITS]]))).toMatchObject({
      status: "undecided",
      suspectRanks: [1, 2],
    });
  });

  test("a bystander's damaged dump withholds the all-clear, and hides no fault", async () => {
    const damaged = { rank: 0, data: new Uint8Array() };
    const partial = await analyzeDumps([damaged, ...makeJob(range(3).map(() => finished(2))).slice(1)]);
    expect([partial.status, ...codes(partial)]).toEqual(["undecided", "damaged_dump"]);
    expect(await analyzeDumps([damaged, ...stragglerJob(4, 2).slice(1)])).toMatchObject(fault("not_issued", [2]));
  });

  test("a cut pickle's pg_status still convicts its rank", async () => {
    const dumps = stragglerJob(3, 1).map(({ rank, data }) => ({
      rank,
      data: toPickle(data).subarray(0, rank === 1 ? -60 : undefined),
    }));
    const analysis = await analyzeDumps(dumps);
    expect(analysis).toMatchObject(fault("not_issued", [1]));
    expect(codes(analysis)).toEqual(["truncated_dump"]);
  });

  test("a cut JSON dump's last entry is not taken for the rank's last", async () => {
    const dumps = makeJob(
      range(3).map(() => finished(9)),
      { backend: "gloo" },
    );
    expect(
      await analyzeDumps(
        dumps.map(({ rank, data }) => ({ rank, data: toJson(data).subarray(0, rank === 1 ? 900 : undefined) })),
      ),
    ).toMatchObject({ status: "undecided", findings: [], suspectRanks: [1] });
  });

  test("a dump that is older than its peers' accuses no GPU", async () => {
    const analysis = await analyzeDumps(makeJob([finished(5), finished(5), [{}, WAITS]]));
    expect([analysis.status, ...codes(analysis)]).toEqual(["undecided", "stale_dump"]);
  });
});

describe("groups that only pg_status remembers", () => {
  const groups = { 0: [0, 1], 1: [0, 1] };
  const waiter = {
    rank: 0,
    data: makeDump({ groups, status: { 0: [7, 7], 1: [41, 40] } }, [
      { group: "1", seq: 41, done: false, record_id: 900 },
    ]),
  };
  const empty = (count: number) => ({
    rank: 1,
    data: makeDump({ groups, status: { 0: [7, 7], 5: [count, count] } }, []),
  });

  test("a member that is one behind has not issued it", async () =>
    expect(await analyzeDumps([waiter, empty(40)])).toMatchObject(fault("not_issued", [1])));
  test("a member that has completed it shows a GPU fault", async () =>
    expect(await analyzeDumps([waiter, empty(41)])).toMatchObject(fault("gpu_fault", [0])));

  test("a Gloo member whose ring lost the group is found by its row", async () => {
    const gloo = { backend: "gloo", groups: { 0: [0, 1, 2], 1: [0, 1, 2] } };
    const busy = range(4).map((step) => ({ seq: 50 + step, record_id: 60 + step }));
    const dumps = [
      ...makeJob(
        range(2).map(() => [...busy, { group: "1", seq: 8, done: false, record_id: 64 }]),
        gloo,
      ),
      { rank: 2, data: makeDump({ ...gloo, status: { 0: [53, 53], 1: [7, 7] } }, busy) },
    ];
    expect(await analyzeDumps(dumps)).toMatchObject(fault("not_issued", [2]));
  });
});

describe("sends, receives and batches", () => {
  const transfer = (op: string, p2pSeq: number, fields: EntrySpec = {}) => ({ op, p2p_seq_id: p2pSeq, ...fields });
  const closer = (p2pSeq: number, done: boolean) =>
    transfer("coalesced", p2pSeq, { done, input_sizes: [], output_sizes: [] });
  const exchange = (rank: number, p2pSeq: number, done: boolean) => [
    transfer(`send ${rank}->${1 - rank}`, p2pSeq, WAITS),
    transfer(`recv ${rank}<-${1 - rank}`, p2pSeq, WAITS),
    closer(p2pSeq, done),
  ];

  test("peers are ranks within the group", async () => {
    const groups = { 0: range(4), 1: [1, 3] };
    const dumps = makeJob([[{}], [{}], [{}], [{}, transfer("recv 1<-0", 1, { group: "1", done: false })]], { groups });
    expect(await analyzeDumps(dumps)).toMatchObject(fault("p2p_not_sent", [1]));
  });

  test("two ranks that both receive first are a cycle", async () => {
    const dumps = makeJob([[transfer("recv 0<-1", 1, WAITS)], [transfer("recv 1<-0", 1, WAITS)]]);
    expect(await analyzeDumps(dumps)).toMatchObject(fault("order_deadlock", [0, 1]));
  });

  test("a send and a receive of different sizes are a tie", async () => {
    const dumps = makeJob([[transfer("send 0->1", 1, WAITS)], [transfer("recv 1<-0", 1, { size: 9, done: false })]]);
    expect(await analyzeDumps(dumps)).toMatchObject({
      status: "undecided",
      suspectRanks: [0, 1],
      findings: [{ cause: "size_mismatch" }],
    });
  });

  test("a send that was posted early is no cycle", async () => {
    const dumps = makeJob([[transfer("send 0->1", 1, WAITS), WAITS], [WAITS, transfer("recv 1<-0", 1, WAITS)], []]);
    expect(await analyzeDumps(dumps)).toMatchObject(fault("not_issued", [2]));
  });

  test("members of finished batches stay scheduled, with or without their closing entries", async () => {
    const dumps = makeJob(range(2).map((rank) => [...exchange(rank, 1, true), ...exchange(rank, 2, true)]));
    expect(await analyzeDumps(dumps)).toMatchObject(HEALTHY);
    for (const { data } of dumps) data.entries = data.entries.filter(({ state }) => state !== "completed");
    expect(await analyzeDumps(dumps)).toMatchObject(HEALTHY);
  });

  test("an unfinished batch waits for its peer", async () => {
    expect(
      await analyzeDumps(makeJob([[...exchange(0, 1, true), ...exchange(0, 2, false)], exchange(1, 1, true)])),
    ).toMatchObject(fault("p2p_not_sent", [1]));
  });

  test("coalesced collectives are compared member by member", async () => {
    const batch = (size: number) => [
      { op: "_broadcast_oop", seq: 1, done: false },
      { op: "_broadcast_oop", seq: 1, size, done: false },
      { op: "ALLGATHER_coalesced", seq: 1, input_sizes: [], output_sizes: [] },
    ];
    expect(await analyzeDumps(makeJob([4, 4, 4].map(batch)))).toMatchObject(HEALTHY);
    expect(await analyzeDumps(makeJob([4, 5, 4].map(batch)))).toMatchObject(fault("size_mismatch", [1]));
  });
});

describe("a collective that all have issued", () => {
  test("is undecided while nobody finishes", async () => {
    expect(await analyzeDumps(makeJob([[WAITS], [WAITS]]))).toMatchObject({
      status: "undecided",
      openQuestions: [{ code: "all_arrived" }],
    });
  });

  test("accuses the one GPU that never started it", async () => {
    const started = { done: false, state: "started" };
    expect(await analyzeDumps(makeJob([[started], [WAITS], [started]]))).toMatchObject(fault("gpu_fault", [1]));
  });

  test("accuses no GPU on Gloo, where retiring lags", async () => {
    expect(await analyzeDumps(makeJob([[{}], [WAITS], [{}]], { backend: "gloo" }))).toMatchObject(HEALTHY);
  });

  test("accuses no GPU in a broadcast whose root finished before a receiver came", async () => {
    const broadcast = { op: "broadcast" };
    expect(await analyzeDumps(makeJob([[broadcast], [{ ...broadcast, done: false }], []]))).toMatchObject(
      fault("not_issued", [2]),
    );
  });
});

describe("groups", () => {
  test("a rank's NCCL and Gloo dumps count apart", async () => {
    const gloo = makeJob([finished(7), [...finished(7), WAITS], [...finished(7), WAITS]], { backend: "gloo" });
    expect(await analyzeDumps([...makeJob(range(3).map(() => finished(2))), ...gloo])).toMatchObject({
      ...fault("not_issued", [0]),
      warnings: [],
    });
  });

  test("split groups that share a name are told apart by their members", async () => {
    const dumps = range(4).map((rank) => ({
      rank,
      data: makeDump(
        { groups: { 0: range(4), 1: rank < 2 ? [0, 1] : [2, 3] } },
        range(rank < 2 ? 2 : 5).map(() => ({ group: "1", size: rank < 2 ? 1 : 2 })),
      ),
    }));
    expect(await analyzeDumps(dumps)).toMatchObject(HEALTHY);
  });

  test("torchft replicas need their size, and without it nobody is blamed", async () => {
    const dumps = [
      ...makeJob([finished(9), finished(9)]),
      ...stragglerJob(2, 1).map(({ rank, data }) => ({ rank: rank + 2, data })),
    ];
    expect(await analyzeDumps(dumps, { replicaSize: 2 })).toMatchObject(fault("not_issued", [3]));
    const unsure = await analyzeDumps(dumps);
    expect(unsure.culpritRanks).toEqual([]);
    expect(codes(unsure)).toContain("ranks_outside_world");
  });

  test("culprits that share a host are said to", async () => {
    const dumps = makeJob([[{}, WAITS], [{}, WAITS], [{}], [{}]]);
    const { summary, findings } = await analyzeDumps(dumps, { hosts: ["a", "a", "b", "b"] });
    expect(findings).toMatchObject([{ culpritRanks: [2, 3], sharedHost: "b" }]);
    expect(summary).toContain("All culprits share the host b.");
  });
});
