import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyzeDumps } from "../../src/index.ts";
import { type EntrySpec, finished, makeDump, makeJob, range, START_NS, stragglerJob } from "../support/dumps.ts";

const WAITS = { done: false };
const HOUR_S = 3600;
const codes = ({ warnings }) => warnings.map(({ code }) => code);

const moved = (own, seconds: number) => ({
  ...own,
  data: {
    ...own.data,
    entries: own.data.entries.map((entry) => ({
      ...entry,
      time_created_ns: entry.time_created_ns + BigInt(seconds) * 1_000_000_000n,
    })),
  },
});

describe.each(["gloo", "nccl"])("on %s", (backend) => {
  const run = (worldSize: number, entries: EntrySpec[], agoS = 0) =>
    makeJob(
      range(worldSize).map(() => entries),
      { backend },
    ).map((own) => moved(own, -agoS));

  test.each([
    ["went further", run(4, finished(30), 2 * HOUR_S)],
    ["went further, seconds ago", run(4, finished(30), 5)],
    ["went one further", run(4, [...finished(10), WAITS], 120)],
    ["ended sooner", run(4, [...finished(3), WAITS], 120)],
    ["was smaller", run(2, finished(10), 120)],
    ["was larger", run(8, finished(10), 120)],
    [
      "had another model",
      run(
        4,
        range(10).map(() => ({ size: 3 })),
        120,
      ),
    ],
  ])("a dead rank's file from a run that %s is set aside", async (_, old) => {
    const analysis = await analyzeDumps(run(4, [...finished(9), WAITS]).with(1, old[1]));
    expect(analysis).toMatchObject({
      findings: [{ cause: "unresponsive", culpritRanks: [1], collectiveSeqId: 10 }],
      missingRanks: [1],
      worldSize: 4,
    });
    expect(codes(analysis)).toEqual(["assumed_missing_rank", "stale_dump"]);
    expect(analysis.summary).toContain("rank 1 (only an earlier run's dump)");
  });

  test("the files of larger worlds are set aside, though they are the most", async () => {
    const left = [...run(6, finished(2), 300).slice(3), ...run(9, finished(20), HOUR_S).slice(6)];
    expect(await analyzeDumps([...stragglerJob(3, 0, { backend }), ...left], { worldSize: 3 })).toMatchObject({
      culpritRanks: [0],
      suspectRanks: [],
    });
    expect(await analyzeDumps([...run(3, finished(5)), ...left])).toMatchObject({ status: "healthy", worldSize: 3 });
  });

  test("an earlier run in another folder does not stand in for a missing rank", async () =>
    expect(await analyzeDumps([...run(3, finished(5)).slice(1), ...run(3, finished(5), 60)])).toMatchObject({
      status: "undecided",
      suspectRanks: [0],
    }));

  test("a run that hung before its first collective is not blamed for an earlier run's", async () =>
    expect(await analyzeDumps(run(4, []).with(3, run(4, [...finished(9), WAITS])[3]))).toMatchObject({
      culpritRanks: [],
      suspectRanks: [3],
      openQuestions: [{ code: "mixed_runs" }],
    }));

  test("no offsets between clocks change a verdict", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom(0, 3, -90, HOUR_S, -8 * HOUR_S), { minLength: 4, maxLength: 4 }),
        fc.nat(3),
        async (offsets, culprit) => {
          const skewed = (dumps) => analyzeDumps(dumps.map((own) => moved(own, offsets[own.rank])));
          expect(await skewed(run(4, finished(9)))).toMatchObject({ status: "healthy" });
          expect((await skewed(stragglerJob(4, culprit, { backend }))).findings).toMatchObject([
            { cause: "not_issued", culpritRanks: [culprit] },
          ]);
        },
      ),
      { numRuns: 40 },
    ));

  test("a clock that is far behind is named", async () => {
    const dumps = run(3, finished(9));
    expect(codes(await analyzeDumps(dumps.with(2, moved(dumps[2], -HOUR_S))))).toEqual(["clock_skew"]);
  });

  test("a rank that stalled before all that the others' rings hold is of their run", async () => {
    const groups = { 0: range(3), 1: [0, 1] };
    const later = range(4).map((step) => ({
      ...(step < 3 ? { group: "1", seq: 900 + step } : { seq: 6, done: false }),
      record_id: 905 + step,
      time_created_ns: START_NS + 7_200_000_000_000n + BigInt(step),
    }));
    const stalled = { rank: 2, data: makeDump({ backend, groups: { 0: range(3) } }, finished(5)) };
    expect(await analyzeDumps([...makeJob([later, later], { backend, groups }), stalled])).toMatchObject({
      findings: [{ cause: "not_issued", culpritRanks: [2] }],
      missingRanks: [],
    });
  });
});

test("an earlier Gloo run that ended at the same collective is told by its pace", async () => {
  const at = (seconds: number[]) => seconds.map((second) => ({ time_created_ns: START_NS + BigInt(second * 1e9) }));
  const now = at([600, 601, 602, 603]);
  const analyse = (old: EntrySpec[]) => analyzeDumps(makeJob([now, old, now], { backend: "gloo" }));
  expect(await analyse(at([0, 1, 9, 10]))).toMatchObject({ status: "undecided", suspectRanks: [1] });
  expect(await analyse(at([0, 1.5, 2, 3]))).toMatchObject({ status: "healthy" });
});

describe("in a Gloo job with subgroups", () => {
  const dump = (rank: number, steps: number, failsInTp: boolean) => {
    const [tp, dp] = [`${1 + (rank >> 1)}`, `${3 + (rank & 1)}`];
    const entries = range(steps).flatMap(() => [{ group: tp }, { group: dp }]);
    const groups = { 0: range(4), [tp]: [0, 1], [dp]: [0, 1] };
    return { rank, data: makeDump({ backend: "gloo", groups }, failsInTp ? entries.slice(0, -1) : entries) };
  };
  const survivors = [dump(0, 5, false), dump(1, 5, false), dump(2, 5, true)];

  test.each([
    ["stopped at the same place", dump(3, 5, true)],
    [
      "used only the default group",
      makeJob(
        range(4).map(() => finished(5)),
        { backend: "gloo" },
      )[3],
    ],
  ])("a dead rank's file from a run that %s convicts no survivor", async (_, old) => {
    const { culpritRanks, suspectRanks } = await analyzeDumps([...survivors, moved(old, -600)]);
    expect(culpritRanks).not.toContain(2);
    expect([...culpritRanks, ...suspectRanks]).toContain(3);
  });
});
