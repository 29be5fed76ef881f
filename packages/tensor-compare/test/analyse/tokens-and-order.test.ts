import { expect, test } from "vitest";
import { compareDumps } from "../../src/index.ts";
import { noise, tensorOf, vector, writeDumps } from "../write-dumps.ts";

const SMART = { groupingSkipKeys: ["rank", "step"], tokenAligner: "smart" };
const integers = (values) => vector(values, "int64");
const hiddenOf = (ids) => tensorOf([ids.length, 4], (row, column) => noise(ids[row], column));

/** Two requests, 10-13 and 20-23, over a prefill and a decode step, with running lengths. */
function sglangRun() {
  const steps = [
    { ids: [10, 11, 12, 20, 21, 22], positions: [0, 1, 2, 0, 1, 2], lengths: [3, 3], rids: ["a", "b"] },
    { ids: [23, 13], positions: [3, 3], lengths: [4, 4], rids: ["b", "a"] },
  ];
  return writeDumps(
    steps.flatMap(({ ids, positions, lengths, rids }, step) => [
      ...Object.entries({
        input_ids: integers(ids),
        positions: integers(positions),
        seq_lens: integers(lengths),
        rids,
      }).map(([name, value]) => ({ name, value, step })),
      { name: "hidden", value: hiddenOf(ids), dims: "t h", step },
    ]),
  );
}

function batchedRun(rows) {
  const ids = tensorOf([2, rows[0].length], (row, at) => rows[row][at], "int64");
  const value = tensorOf([rows[0].length, 2, 4], (at, row, column) => noise(rows[row][at], column));
  return writeDumps(
    [
      { name: "input_ids", value: ids },
      { name: "hidden", value, dims: "s b h" },
    ],
    "megatron",
  );
}

test("requests over several steps match a sequence-first batch, and dropped tokens are counted", async () => {
  const { tensors, coverage } = await compareDumps(
    sglangRun(),
    batchedRun([
      [20, 21, 22, 23, 24],
      [10, 11, 12, 13, 14],
    ]),
    SMART,
  );
  expect(tensors).toMatchObject([{ name: "hidden", status: "passed", maxAbsDiff: 0 }]);
  expect(coverage.tokens).toEqual({ compared: 8, droppedFromBaseline: 0, droppedFromTarget: 2 });
});

test("runs that share no sequence fail", async () => {
  const { tensors } = await compareDumps(
    sglangRun(),
    batchedRun([
      [1, 2],
      [3, 4],
    ]),
    SMART,
  );
  expect(tensors).toMatchObject([{ status: "failed", reason: "no_tokens" }]);
});

test("packed sequences are unzigzagged one by one, before their padding", async () => {
  const run = (shards) =>
    writeDumps(
      shards.flatMap((ids, rank) =>
        [
          { name: "cu_seqlens_q", value: integers([0, 4, 8]), dims: "q # cp:replicated" },
          { name: "hidden", value: hiddenOf(ids), dims: "t[cp:zigzag] h" },
        ].map((dump) => ({ ...dump, rank, axes: { cp: [rank, shards.length] } })),
      ),
      "megatron",
    );
  const { tensors } = await compareDumps(
    run([[0, 1, 2, 3, 4, 5, 6, 7]]),
    run([
      [0, 3, 4, 7, 99],
      [1, 2, 5, 6, 99],
    ]),
    { preset: "sglang_megatron" },
  );
  expect(tensors[1]).toMatchObject({ status: "passed", maxAbsDiff: 0, tokens: 8, target: { droppedTokens: 2 } });
});

test("steps are joined along each side's own token dim", async () => {
  const steps = writeDumps([[0, 1], [2]].map((ids, step) => ({ name: "x", value: hiddenOf(ids), dims: "t h", step })));
  const batch = writeDumps([{ name: "x", value: { ...hiddenOf([0, 1, 2]), shape: [1, 3, 4] }, dims: "b s h" }]);
  expect((await compareDumps(steps, batch, { preset: "sglang_megatron" })).tensors).toMatchObject([
    { maxAbsDiff: 0, tokens: 3 },
  ]);
});

test("pipeline stages run forwards, gradients backwards, and steps in turn, whatever the ranks' numbers", async () => {
  const stages = [
    ["embed", "grad__embed"],
    ["head", "grad__head"],
  ];
  const run = () =>
    writeDumps(
      [0, 1].flatMap((step) =>
        stages.flatMap((names, stage) =>
          names.map((name) => ({ name, value: vector([1]), step, rank: 1 - stage, axes: { pp: [stage, 2] } })),
        ),
      ),
    );
  const { tensors } = await compareDumps(run(), run());
  expect(tensors.map(({ name, tags }) => `${tags.step} ${name}`)).toEqual(
    [0, 1].flatMap((step) => ["embed", "head", "grad__head", "grad__embed"].map((name) => `${step} ${name}`)),
  );
});
