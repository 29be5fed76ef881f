import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { makePairs, score } from "../../bench/real-faults/score.ts";
import { compareDumps, formatComparison } from "../../src/index.ts";
import { scatter, tensorOf } from "../write-dumps.ts";

/** Layers whose values are off by these shares. */
const layers = (errors) =>
  Object.fromEntries(
    errors.map((error, layer) => [
      `h${layer}`,
      tensorOf([16, 64], (...at) => scatter(layer, ...at) + error * scatter(layer + 40, ...at), "bfloat16"),
    ]),
  );
const SMOOTH = [0.01, 0.02, 0.04, 0.06, 0.08];

test("smooth error passes as drift, hides no later fault, and fails under a given threshold", async () => {
  const compare = (errors, options) => compareDumps(layers(errors.map(() => 0)), layers(errors), options);
  expect(await compare(SMOOTH)).toMatchObject({ exitCode: 0, warnings: [{ code: "drift" }] });
  expect((await compare([...SMOOTH, 0.3])).firstDivergent.name).toBe("h5");
  expect((await compare(SMOOTH, { threshold: 1e-3 })).firstDivergent.name).toBe("h3");
  expect((await compare([...SMOOTH, 0.15, 0.28])).firstDivergent).toMatchObject({
    name: "h6",
    diagnosis: { kind: "drift" },
  });
});

test.each([
  ["a near tie", 1.001, "agree"],
  ["a clear choice", 3, "differ"],
])("a router that flips %s", async (_, best, verdict) => {
  const run = (scores, choice) => ({
    "gate.scores": { dtype: "float32", shape: [1, 3], data: Float32Array.from(scores) },
    "gate.choice": { dtype: "int64", shape: [1, 1], data: BigInt64Array.of(choice) },
  });
  const options = [run([best, 1, -1], 0n), run([best - 0.002, 1, -1], 1n)];
  expect((await compareDumps(...options)).verdict).toBe(verdict);
});

test("logits are measured as distributions", async () => {
  const logits = (top) => ({ logits: tensorOf([4, 8], (_, word) => 1000 + (word === top ? 2 : 0)) });
  const [result] = (await compareDumps(logits(0), logits(1))).tensors;
  const kl = (2 * (Math.exp(2) - 1)) / (Math.exp(2) + 7);
  expect(result).toMatchObject({
    reason: "distribution_differs",
    distribution: { top1: 0, meanKl: expect.closeTo(kl, 6) },
  });
  const warm = (heat) => ({ logits: tensorOf([4, 64], (...at) => scatter(...at) / heat) });
  expect((await compareDumps(warm(1), warm(0.7))).tensors[0].distribution.temperature).toBeCloseTo(0.7, 5);
});

test("a checkpoint's weights are sorted by what became of them", async () => {
  const weight = (change, dtype) => tensorOf([16, 16], (...at) => scatter(...at) + change * scatter(9, ...at), dtype);
  const base = {
    "a.weight": weight(0),
    "b.weight": weight(0),
    "c.weight": weight(0),
    "d.weight": tensorOf([3], scatter),
  };
  const other = {
    "a.weight": weight(0),
    "b.weight": weight(0, "bfloat16"),
    "c.weight": weight(0.01),
    "e.bias": tensorOf([2], scatter),
  };
  const comparison = await compareDumps(base, other);
  expect(comparison.weights).toEqual({
    identical: 1,
    close: ["b.weight"],
    changed: ["c.weight"],
    missing: ["d.weight"],
    extra: ["e.bias"],
  });
  expect(formatComparison(comparison)).toMatch(/^The checkpoints differ at c.weight: it changed by/);
});

test("bare values are read with a given dtype and shape", async () => {
  const path = join(scratchDir(), "x.bin");
  writeFileSync(path, Float32Array.of(1, 2, 3, 4));
  const compare = (shape) =>
    compareDumps(
      path,
      {
        x: [
          [1, 2],
          [3, 4],
        ],
      },
      { raw: { dtype: "float32", shape } },
    );
  expect((await compare([-1, 2])).verdict).toBe("agree");
  await expect(compare([3])).rejects.toThrow("its 16 bytes are no float32 [3]");
});

describeWith(["torch"], "real architectures", () => {
  test("a slice of the planted faults is found and named, with no false alarm", { timeout: 300_000 }, async () => {
    const slice = "epsilon$|swapped|bias lost|window ignored|near ties|port|mixtral: bf|vit: bf|decode|padding|micro";
    const outcomes = [];
    for (const pair of await makePairs(programPath("torch"), scratchDir(), 1, slice)) outcomes.push(await score(pair));
    const isMiss = ({ first, kinds, alarm, rightTensor, rightKind, wrongKind }) =>
      first === null ? alarm : !rightTensor || wrongKind || (kinds.length > 0 && !rightKind);
    expect(outcomes).toHaveLength(21);
    // The flipped tokens leave too much error for a kind to be proved.
    expect(outcomes.filter(isMiss)).toMatchObject([
      { name: "norm weight behind near ties", rightTensor: true, kind: "unexplained" },
    ]);
  });
});
