import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fuzzReader } from "@diag/testing";
import { test } from "vitest";
import { compareDumps, comparisonSchema, formatComparison, memoryFolder } from "../src/core.ts";

const own = (name) => readFileSync(join(import.meta.dirname, "fixtures", name));
const shared = (name) => readFileSync(join(import.meta.dirname, "../../tensor-files/test/fixtures", name));

async function compare(baseline, target, options) {
  const comparison = await compareDumps(baseline, target, options);
  formatComparison(comparisonSchema.parse(JSON.parse(JSON.stringify(comparison))));
}

const CHECKPOINT = { ".metadata": own("dcp/.metadata"), "__0_0.distcp": own("dcp/__0_0.distcp") };

const dumped = join(import.meta.dirname, "../../cli/test/fixtures/stored/tensor-dump-dtensor");
const SHARDS = Object.fromEntries(readdirSync(dumped).map((name) => [name, readFileSync(join(dumped, name))]));

test.each([
  [Object.keys(SHARDS)[1], SHARDS],
  [".metadata", CHECKPOINT],
  ["__0_0.distcp", CHECKPOINT],
  ["weights.gguf", { "weights.gguf": shared("weights.gguf") }],
  [
    "model.safetensors.index.json",
    {
      "model.safetensors.index.json": '{"weight_map":{"a":"1.npz","b":"2.npz"}}',
      "1.npz": shared("arrays.npz"),
      "2.npz": shared("compressed.npz"),
    },
  ],
])("a folder with a damaged %s is compared or refused", (name, files) =>
  fuzzReader(files[name], (bytes) => compare(memoryFolder("a", files), memoryFolder("b", { ...files, [name]: bytes }))),
);

const tensor = (...values) => ({ dtype: "float32", shape: [values.length], data: Float32Array.from(values) });
const BASELINE = { q: tensor(1, 2), k: tensor(3, 4), bias: tensor(5, 6), old: tensor(0) };
const TARGET = { qk: tensor(1, 2, 3, 4), b: tensor(5, 7) };

test("a damaged map is followed or refused", () => {
  const map = [
    { baseline: ["q", "k"], target: "qk", join: "concat" },
    { baseline: "bias", target: "b", unsure: true },
    { baseline: "old", target: null },
  ];
  return fuzzReader(JSON.stringify(map), async (bytes) => {
    const damaged = await Promise.try(JSON.parse, bytes).catch(() => map);
    await compare(BASELINE, TARGET, { map: damaged });
  });
});
