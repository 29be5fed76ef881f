import { readdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { compareDumps, comparisonSchema, findDumpFolder, formatComparison, mergeComparisons } from "../src/index.ts";
import { noise, tensorOf, vector, writeDumps } from "./write-dumps.ts";

const asJson = (value) => JSON.parse(JSON.stringify(value));
const layers = (valueAt, count = 60) =>
  writeDumps(
    Array.from({ length: count }, (_, layer) => ({
      name: "hidden",
      tags: { layer_id: layer },
      dims: "t h",
      value: tensorOf([8, 8], (...at) => valueAt(layer, noise(layer, ...at), noise(...at, layer + 99))),
    })),
  );

function writeSafetensors(path, tensors) {
  const entries = Object.keys(tensors).map((name, index) => [
    name,
    { dtype: "F32", shape: [1], data_offsets: [4 * index, 4 * index + 4] },
  ]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  writeFileSync(
    path,
    Buffer.concat([
      Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
      header,
      Buffer.from(Float32Array.from(Object.values(tensors)).buffer),
    ]),
  );
  return path;
}

test.each([
  ["equal infinities", vector([1, -Infinity]), vector([1, -Infinity]), {}, { status: "passed", relDiff: 0 }],
  [
    "NaN on both sides",
    vector([1, NaN]),
    vector([1, NaN]),
    {},
    { reason: "non_finite", target: { statistics: { nanCount: 1, mean: 1 } } },
  ],
  ["NaN on both sides, allowed", vector([1, NaN]), vector([1, NaN]), { equalNan: true }, { status: "passed" }],
  [
    "NaN under a negated predicate",
    vector([1]),
    vector([NaN]),
    { threshold: [{ match: ".*", predicate: "not rel > 1" }] },
    { status: "failed" },
  ],
  [
    "integers beyond 2^53",
    vector([2n ** 60n], "int64"),
    vector([2n ** 60n + 1n], "int64"),
    {},
    { mismatches: 1, maxAbsDiff: 1 },
  ],
  [
    "a conjugate",
    { ...vector([1, 2]), dtype: "complex64", shape: [1] },
    { ...vector([1, -2]), dtype: "complex64", shape: [1] },
    {},
    { relDiff: 1.6, numel: 1 },
  ],
  [
    "float4",
    { dtype: "float4_e2m1fn_x2", shape: [1], data: Uint8Array.of(0xf1) },
    vector([0.5, -6]),
    {},
    { status: "passed", maxAbsDiff: 0 },
  ],
  ["leading ones", vector([1, 2]), { ...vector([1, 2]), shape: [1, 1, 2] }, {}, { status: "passed" }],
  [
    "a name that no threshold covers",
    vector([1]),
    vector([1]),
    { threshold: [{ match: "y", predicate: "rel < 1" }] },
    { status: "errored" },
  ],
])("%s", async (_, baseline, target, options, expected) => {
  expect((await compareDumps({ x: baseline }, { x: target }, options)).tensors).toMatchObject([expected]);
});

test("values that are no tensors are compared on every rank", async () => {
  const config = (backend) => ({ backend, pair: [vector([1, 2]), null] });
  const target = writeDumps(
    ["flash", "triton"].map((backend, rank) => ({ name: "config", rank, value: config(backend) })),
  );
  const { tensors } = await compareDumps(writeDumps([{ name: "config", value: config("flash") }]), target);
  expect(tensors).toMatchObject([{ reason: "values_differ", message: expect.stringContaining("rank 1") }]);
});

test("a damaged file fails its own tensor, and a missing one is reported", async () => {
  const [baseline, target] = [layers((_, value) => value, 4), layers((_, value) => value, 3)];
  truncateSync(join(target, readdirSync(target).sort()[1]), 100);
  const { tensors } = await compareDumps(baseline, target);
  expect(tensors.map(({ reason }) => reason)).toEqual([undefined, "unreadable", undefined, "only_in_baseline"]);
});

test("a sharded checkpoint matches one file by renamed keys, and a lost shard fails its keys", async () => {
  const dir = scratchDir();
  writeSafetensors(join(dir, "1.safetensors"), { "h.10.w": 1, "h.2.w": 2 });
  const weight_map = { "h.10.w": "1.safetensors", "h.2.w": "1.safetensors", "h.3.w": "2.safetensors" };
  writeFileSync(join(dir, "model.safetensors.index.json"), JSON.stringify({ weight_map }));
  const target = writeSafetensors(join(scratchDir(), "all.safetensors"), {
    "layers.10.w": 1,
    "layers.2.w": 2,
    "layers.3.w": 3,
  });
  const { tensors } = await compareDumps(dir, target, {
    renames: [{ match: String.raw`^h\.(\d+)`, to: String.raw`layers.\1`, side: "baseline" }],
  });
  expect(tensors.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "layers.2.w passed",
    "layers.3.w failed",
    "layers.10.w passed",
  ]);
});

test("a named group of a rename becomes a tag", async () => {
  const baseline = { "layers.0.hidden": tensorOf([8, 8], (...at) => noise(0, ...at)) };
  const renames = [{ match: String.raw`layers\.(?P<layer_id>\d+)\.`, to: "" }];
  expect(
    (
      await compareDumps(
        baseline,
        layers((_, value) => value, 1),
        { renames },
      )
    ).summary,
  ).toMatchObject({ total: 1, passed: 1 });
});

test("dumps are found one folder down, and an empty folder is refused", async () => {
  const run = layers((_, value) => value, 1);
  expect(findDumpFolder(dirname(run))).toBe(run);
  await expect(compareDumps(scratchDir(), run)).rejects.toMatchObject({ code: "no_dumps" });
});

test("a jump under the threshold is a warning, and fails against a second baseline's noise", async () => {
  const [baseline, again] = [layers((_, value) => value, 5), layers((_, value, other) => value + 1e-4 * other, 5)];
  const target = layers((layer, value, other) => value - 1e-4 * other + (layer >= 3 ? 0.01 : 0), 5);
  const plain = await compareDumps(baseline, target);
  expect(plain).toMatchObject({
    exitCode: 0,
    warnings: [{ code: "error_jump", message: expect.stringContaining("layer_id=3") }],
  });
  const { firstDivergent } = await compareDumps(baseline, target, { noiseFrom: again });
  expect(firstDivergent).toMatchObject({ tags: { layer_id: "3" }, diagnosis: { kind: "offset" } });
});

test("the result is the same with any number of workers or parts", async () => {
  const runs = [
    layers((_, value) => value),
    layers((layer, value, other) => (layer >= 4 ? 2 : 1) * value + 0.02 * other),
  ];
  const options = { details: true, pictures: "failing" };
  const whole = asJson(await compareDumps(...runs, options));
  expect(comparisonSchema.parse(whole)).toEqual(whole);
  expect(whole.firstDivergent.diagnosis.kind).toBe("scale");
  expect(asJson(await compareDumps(...runs, { ...options, workers: 3 }))).toEqual(whole);
  for (const count of [1, 7, 61]) {
    const parts = [];
    for (let index = 0; index < count; index++)
      parts.push(asJson(await compareDumps(...runs, { ...options, shard: { index, count } })));
    expect(asJson(await mergeComparisons(parts))).toEqual(whole);
  }
});

test("a merge refuses a missing, repeated or foreign part", async () => {
  const [baseline, target] = [layers((_, value) => value, 3), layers((_, value) => value, 3)];
  const part = (index, options, against = target) =>
    compareDumps(baseline, against, { ...options, shard: { index, count: 2 } });
  const first = await part(1);
  await expect(mergeComparisons([first])).rejects.toMatchObject({ code: "missing_part" });
  for (const other of [
    first,
    await part(2, { threshold: 1 }),
    await part(
      2,
      {},
      layers((_, value) => -value, 3),
    ),
    await compareDumps(baseline, target),
  ]) {
    await expect(mergeComparisons([first, other])).rejects.toMatchObject({ code: "foreign_part" });
  }
});

test("parts of version 1 still merge", async () => {
  const merged = await mergeComparisons(
    [1, 2].map((index) => join(import.meta.dirname, `fixtures/part-v1-${index}.json`)),
  );
  expect(merged).toMatchObject({
    summary: { total: 12, failed: 3 },
    firstDivergent: { name: "attn_out", diagnosis: { kind: "scale" } },
  });
});

test("an abort stops the call, and names cannot drive the terminal", async () => {
  const controller = new AbortController();
  const run = layers((_, value) => value, 3);
  await expect(
    compareDumps(run, run, { signal: controller.signal, onProgress: () => controller.abort("stop") }),
  ).rejects.toBe("stop");
  const comparison = await compareDumps({ "\x1b[2Jx": vector([1]) }, { "\x1b[2Jx": vector([2]) });
  expect(formatComparison(comparison, { verbosity: "verbose" })).not.toContain("\x1b");
});
