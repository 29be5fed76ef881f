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

test("without a router's choice, its scores decide; without those, the answer says what to dump", async () => {
  const run = (isTarget, wrongToken, withScores = true) => {
    const noise = (...at) => (isTarget ? 0.002 * scatter(7, ...at) : 0);
    // Token 3 has its second and third experts tied.
    const score = (token, expert) => (token === 3 && expert === 2 ? (isTarget ? 3.01 : 2.99) : 4 - expert);
    return {
      ...(withScores && { "moe.gate.output": tensorOf([16, 4], score, "bfloat16") }),
      "moe.output": tensorOf([16, 64], (t, c) => scatter(t === wrongToken ? 99 : t, c) + noise(t, c), "bfloat16"),
    };
  };
  const compare = (wrongToken, withScores) =>
    compareDumps(run(false, -1, withScores), run(true, wrongToken, withScores));
  expect(await compare(3)).toMatchObject({ verdict: "agree", warnings: [{ code: "near_tie" }] });
  expect((await compare(4)).firstDivergent.diagnosis).toMatchObject({ kind: "bad_tokens", tokens: [4] });
  expect((await compare(3, false)).firstDivergent.diagnosis.hint).toContain("Dump the router's scores");
});

test("a change of low rank is called so, and one of full rank is not", async () => {
  const hintFor = async (change) => {
    const weight = (share) => ({ "v.weight": tensorOf([32, 48], (...at) => scatter(...at) + share * change(...at)) });
    return (await compareDumps(weight(0), weight(0.02))).firstDivergent.diagnosis.hint;
  };
  const rankTwo = (row, column) => scatter(1, row) * scatter(2, column) + scatter(3, row) * scatter(4, column);
  expect(await hintFor(rankTwo)).toContain("a rank of about 2.");
  expect(await hintFor((...at) => scatter(5, ...at))).toBeUndefined();
});

test.each([
  ["the last position", (position) => position < 7],
  ["a prompt", (position) => position > 4],
])("zeros at %s are not taken for agreement", async (_, isLive) => {
  const run = (error) => ({
    x: tensorOf([2, 8, 32], (...at) => (isLive(at[1]) ? scatter(...at) + error * scatter(9, ...at) : 0)),
  });
  const { diagnosis } = (await compareDumps(run(0), run(0.2))).firstDivergent;
  expect([diagnosis.kind, diagnosis.hint]).toEqual(["unexplained", undefined]);
});

test("two bare files are measured as logits, which decides nothing unless a name says that they are", async () => {
  const compare = (name) => {
    const files = [name, "b"].map((stem, top) => {
      const header = `${"{'descr': '<f4', 'fortran_order': False, 'shape': (4, 64), }".padEnd(117)}\n`;
      const { data } = tensorOf([4, 64], (_, word) => 1000 + (word === top ? 2 : 0));
      const path = join(scratchDir(), `${stem}.npy`);
      writeFileSync(
        path,
        Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00v\x00${header}`, "latin1"), Buffer.from(data.buffer)]),
      );
      return path;
    });
    return compareDumps(...files);
  };
  const unnamed = await compare("a");
  expect(unnamed.verdict).toBe("agree");
  expect(formatComparison(unnamed)).toMatch(/If these are logits: KL .* top-1 agreement 0%/);
  expect(formatComparison(await compare("logits"))).toMatch(/^The two tensors differ/);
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
    const slice =
      "epsilon$|swapped|bias lost|window ignored|near ties|port$|port: [rk]|engine|mixtral: bf|vit: bf|decode|padding|micro";
    const outcomes = [];
    for (const pair of await makePairs(programPath("torch"), scratchDir(), 1, slice)) outcomes.push(await score(pair));
    const isMiss = ({ first, kinds, alarm, rightTensor, rightKind, wrongKind }) =>
      first === null ? alarm : !rightTensor || wrongKind || (kinds.length > 0 && !rightKind);
    expect(outcomes).toHaveLength(28);
    const healthy = outcomes.filter(({ first }) => first === null);
    expect(healthy.filter(({ verdict }) => verdict !== "agree")).toEqual([]);
    // Of 40 tokens, 6 are padding. Positions count from a sequence's first real token.
    const { folder } = outcomes.find(({ name }) => name === "decode positions count the padding");
    expect(await compareDumps(join(folder, "baseline"), join(folder, "target"))).toMatchObject({
      coverage: { tokens: { compared: 34 } },
      firstDivergent: { diagnosis: { positions: [10, 11, 12, 13] } },
    });
    // The flipped tokens leave too much error for a kind to be proved.
    expect(outcomes.filter(isMiss)).toMatchObject([
      { name: "norm weight behind near ties", rightTensor: true, kind: "unexplained" },
    ]);
  });
});
