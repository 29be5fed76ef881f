import { expect, test } from "vitest";
import { analyzeDumps, formatAnalysis } from "../../src/index.ts";
import { finished, makeDump, makeJob, range, START_NS, stragglerJob } from "../support/dumps.ts";
import { toPickle } from "../support/encode-dump.ts";

const GLOO = { backend: "gloo" };
const healthy = (worldSize: number, spec = {}) =>
  makeJob(
    range(worldSize).map(() => finished(5)),
    spec,
  );
const undecided = (code: string, suspectRanks: number[]) => ({
  status: "undecided",
  culpritRanks: [],
  suspectRanks,
  openQuestions: [{ code }],
});

test.each([0, 2, 4])("a job without a dump of rank %i is not healthy", async (rank) => {
  const analysis = await analyzeDumps(healthy(5, GLOO).toSpliced(rank, 1));
  expect(analysis).toMatchObject(undecided("unseen_ranks", [rank]));
  expect(analysis.summary).toContain(`Not checked in full: rank ${rank} (no dump).`);
});

test("a killed highest rank shows in the group that lacks it", async () => {
  const dumps = range(3).map((rank) => {
    const group = rank < 2 ? "1" : "2";
    return { rank, data: makeDump({ ...GLOO, groups: { 0: range(4), [group]: [0, 1] } }, [{ group }, { group }]) };
  });
  const { status, culpritRanks, suspectRanks } = await analyzeDumps(dumps);
  expect(status).not.toBe("healthy");
  expect([...culpritRanks, ...suspectRanks]).toEqual([3]);
});

test("a survivor that failed before the others is not blamed for a killed rank", async () =>
  expect(await analyzeDumps(makeJob([finished(6), finished(5), undefined, finished(6)], GLOO))).toMatchObject(
    undecided("lost_peer", [1, 2]),
  ));

test("nor where the one survivor that is ahead has not retired its failure yet", async () =>
  expect(await analyzeDumps(makeJob([[...finished(5), { done: false }], finished(5), undefined], GLOO))).toMatchObject(
    undecided("lost_peer", [1, 2]),
  ));

test("dumps without a collective clear nobody", async () => {
  const analysis = await analyzeDumps(makeJob([[], [], []], GLOO));
  expect(analysis).toMatchObject(undecided("nothing_recorded", []));
  expect(formatAnalysis(analysis)).not.toContain("Suspects");
});

test("a rank's later dump that is cut, or another process's, withholds the all-clear", async () => {
  const [later] = makeJob([finished(9), finished(9)]);
  const cut = { rank: 0, data: toPickle(later.data).subarray(0, -60) };
  const [twin] = makeJob([
    range(5).map((step) => ({ time_created_ns: START_NS + BigInt(step + 90) * 1_000_000n })),
    [],
  ]);
  for (const rival of [cut, twin])
    expect(await analyzeDumps([...healthy(2), rival])).toMatchObject(undecided("unseen_ranks", [0]));
});

test("ranks outside the world withhold it", async () =>
  expect(await analyzeDumps([...healthy(2), { ...healthy(2)[0], rank: 2 }])).toMatchObject(
    undecided("ranks_outside_world", [2]),
  ));

test("a fault's first line names what was not seen", async () =>
  expect((await analyzeDumps(stragglerJob(4, 2).slice(1))).summary).toBe(
    "Rank 2 never issued all_reduce #3 in the default group. Not checked in full: rank 0 (no dump).",
  ));

test("an all-clear says what it covers", async () => {
  const clear = "No fault: the collectives of 2 ranks match, and none is unfinished.";
  expect((await analyzeDumps(healthy(2))).summary).toBe(clear);
  const wrapped = [{ seq: 90, record_id: 89 }];
  expect((await analyzeDumps(makeJob([wrapped, wrapped]))).summary).toBe(
    `${clear} Only the entries that the recorders still hold were compared.`,
  );
});

test("a Gloo pipeline whose dumps end between two steps is undecided, and one that ends at a last barrier is healthy", async () => {
  // Four transfers come before each collective.
  const steps = [1, 2, 3].map((step) => ({ op_id: 5 * step }));
  const judge = (entries) => analyzeDumps(makeJob([entries, entries], { backend: "gloo" }));
  expect(await judge(steps)).toMatchObject({ status: "undecided", openQuestions: [{ code: "ends_before_transfers" }] });
  expect((await judge([...steps, { op: "barrier", op_id: 16 }])).status).toBe("healthy");
});
