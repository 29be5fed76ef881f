import { expect, test } from "vitest";
import { compareDumps, formatComparison } from "../../src/index.ts";
import { noise, tensorOf, vector, writeDumps } from "../write-dumps.ts";

const whole = tensorOf([4, 6], noise);
const times = (factor) => tensorOf([4, 6], (...at) => factor * noise(...at));
const onRanks = (name, values, axis = "tp") =>
  values.map((value, rank) => ({ name, value, rank, axes: { [axis]: [rank, values.length] } }));
const compare = (baseline, target, options) =>
  compareDumps(writeDumps(baseline, null), writeDumps(target, null), options);

test.each([
  ["equal copies", [whole, whole], "passed", undefined],
  ["halves", [0, 3].map((from) => tensorOf([4, 3], (t, h) => noise(t, from + h))), "passed", undefined],
  ["equal copies whose sum would fit", [times(0.5), times(0.5)], "failed", "threshold"],
  ["a wrong copy", [whole, times(3)], "failed", "replica_differs"],
  ["addends, or a lost all-reduce", [times(0.25), times(0.75)], "skipped", "ranks_not_joined"],
])("without dims: %s", async (_, values, status, reason) => {
  const { tensors } = await compare([{ name: "x", value: whole }], onRanks("x", values));
  expect(tensors.map((tensor) => [tensor.status, tensor.reason])).toEqual([[status, reason]]);
});

test("data parallel ranks' losses are averaged", async () => {
  const losses = [2, 1, 3].map((value) => tensorOf([], () => value));
  expect((await compare([{ name: "loss", value: losses[0] }], onRanks("loss", losses.slice(1), "dp"))).verdict).toBe(
    "agree",
  );
});

test("a failure behind an uncompared tensor is not called the first", async () => {
  const comparison = await compare(
    ["x", "y"].map((name) => ({ name, value: whole })),
    [...onRanks("x", [times(0.25), times(0.75)]), ...onRanks("y", [times(2), times(2)])],
  );
  expect(formatComparison(comparison).split("\n").slice(0, 2)).toEqual([
    "Of the tensors compared, the runs first diverge at y: the target is the baseline times 2.",
    "The fault may lie in 1 earlier tensor that went uncompared: x.",
  ]);
});

test("a gap exits 1, unless SGLang's behaviour is asked for", async () => {
  const runs = [{ x: vector([1]) }, { x: vector([1]), y: vector([2]) }];
  expect(await compareDumps(...runs)).toMatchObject({ verdict: "undecided", exitCode: 1 });
  expect(await compareDumps(...runs, { asSglang: true })).toMatchObject({ verdict: "undecided", exitCode: 0 });
});
