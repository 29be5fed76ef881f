import { expect, test } from "vitest";
import { assertClose, compareDumps, formatComparison, mergeComparisons } from "../../src/index.ts";
import { scatter, tensorOf, writeDumps } from "../write-dumps.ts";

const values = (seed, shape = [2, 6, 16]) => tensorOf(shape, (...at) => scatter(seed, ...at));
const flat = (tensor) => ({ ...tensor, shape: [12, tensor.shape.at(-1)] });
const dumps = (named) =>
  writeDumps(
    Object.entries(named).map(([name, value]) => ({ name, value })),
    null,
  );
const layers = (nameOf, valueAt) =>
  Object.fromEntries(
    [0, 1, 2].flatMap((layer) => [0, 1].map((part) => [nameOf(layer, part), valueAt(2 * layer + part)])),
  );
const reference = layers((layer, part) => `layers.${layer}.${["a", "b"][part]}.output`, values);
const port = (valueAt) =>
  layers(
    (layer, part) => `blocks.${layer}.${["one", "two"][part]}.output`,
    (seed) => flat(valueAt(seed)),
  );

test("other names and flat tokens are paired, and the map gives the same pairs again", async () => {
  const runs = [dumps(reference), dumps(port(values))];
  const inferred = await compareDumps(...runs);
  expect(inferred).toMatchObject({ verdict: "agree", summary: { passed: 6 } });
  expect(inferred.map[3]).toEqual({ baseline: "layers.1.b.output", target: "blocks.1.two.output" });
  expect(await compareDumps(...runs, { map: inferred.map })).toMatchObject({ verdict: "agree", map: inferred.map });
  expect((await compareDumps(...runs, { map: inferred.map.slice(1) })).summary).toMatchObject({
    passed: 5,
    skipped: 2,
  });
  expect((await compareDumps(...runs, { asSglang: true })).summary.passed).toBe(0);
});

test("the pattern of names overrules values that would hide a swap, in parts too", async () => {
  const runs = [dumps(reference), dumps(port((seed) => values(seed < 4 ? seed : 9 - seed)))];
  const whole = await compareDumps(...runs);
  expect(whole.firstDivergent).toMatchObject({
    name: "layers.2.a.output",
    diagnosis: { kind: "other_tensor", other: "layers.2.b.output" },
  });
  const parts = await Promise.all([1, 2, 3].map((index) => compareDumps(...runs, { shard: { index, count: 3 } })));
  expect((await mergeComparisons(parts)).firstDivergent).toEqual(whole.firstDivergent);
});

test("a pair that only order suggests is unsure, and gives no verdict", async () => {
  expect(
    await compareDumps(dumps({ x: values(0), a: values(1) }), dumps({ x: values(0), b: values(2) })),
  ).toMatchObject({
    verdict: "undecided",
    exitCode: 1,
    tensors: [{ status: "passed" }, { reason: "unsure_pair", pairing: { by: "order" } }],
  });
});

test.each(["module.", "_orig_mod.", "base_model.model.", "model."])("the prefix %s is seen through", async (prefix) => {
  const wrapped = Object.fromEntries(Object.entries(reference).map(([name, value]) => [prefix + name, value]));
  expect(await compareDumps(reference, wrapped)).toMatchObject({ verdict: "agree", summary: { passed: 6 } });
});

test("fused weights are split in the order q, k, v", async () => {
  const apart = Object.fromEntries(["q", "k", "v"].map((part, seed) => [`${part}_proj.weight`, values(seed, [8, 16])]));
  const fused = (order) => ({
    "qkv_proj.weight": tensorOf([24, 16], (row, c) => scatter(order[row >> 3], row % 8, c)),
  });
  expect((await compareDumps(apart, fused([0, 1, 2]))).verdict).toBe("agree");
  expect((await compareDumps(apart, fused([0, 2, 1]))).weights.changed).toEqual(["k_proj.weight", "v_proj.weight"]);
});

test("a residual beside the hidden state is added to it", async () => {
  const total = tensorOf([2, 6, 16], (...at) => scatter(1, ...at) + scatter(2, ...at));
  const { tensors } = await compareDumps(
    { "layer.output": total },
    { "layer.output.0": values(1), "layer.output.1": values(2) },
  );
  expect(tensors).toMatchObject([{ status: "passed", pairing: { join: "sum" } }]);
});

test("NHWC is read as NCHW, also where only another tensor shows it", async () => {
  const last = (c, size) => tensorOf([1, size, size, c], (n, h, w, channel) => scatter(0, n, channel, h, w));
  const first = { a: values(0, [1, 3, 4, 4]), b: values(0, [1, 4, 4, 4]) };
  expect((await compareDumps(first, { a: last(3, 4), b: last(4, 4) })).verdict).toBe("agree");
});

test("a grown vocabulary is compared in its shared rows, and the rest is a gap", async () => {
  const [small, grown] = [10, 12].map((rows) => ({ "embed.weight": values(0, [rows, 8]) }));
  expect(await compareDumps(small, grown)).toMatchObject({
    verdict: "undecided",
    gaps: [{ code: "vocabulary_differs" }],
    tensors: [{ relDiff: 0, numel: 80 }],
  });
});

test("a module whose inputs agree is named", async () => {
  const run = (seed) => dumps({ "mlp.input.0": values(0), "mlp.fc.input.0": values(seed) });
  expect(formatComparison(await compareDumps(run(1), run(2)))).toContain(
    "The inputs of mlp agree, so the fault lies in that module.",
  );
});

test("plain arrays and runtimes' tensors are taken as they are", async () => {
  const runtime = { type: "float32", dims: [2, 2], data: Float32Array.of(1, 2, 3, 4) };
  const rows = [
    [1, 2],
    [3, 4],
  ];
  expect((await compareDumps({ x: runtime, y: [5, 6] }, { x: rows, y: Float32Array.of(5, 6) })).verdict).toBe("agree");
  expect(() => assertClose(runtime, rows.toReversed())).toThrow("4 of 4 elements");
  await expect(compareDumps({ x: [[1], [2, 3]] }, { x: rows })).rejects.toMatchObject({ code: "invalid_tensor" });
});
