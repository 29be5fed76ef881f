import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatOf } from "@diag/io";
import { diskInput } from "@diag/io/node";
import { demoPath, describeCall, describeFormats, PACKINGS, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { FORMATS } from "../src/core.ts";
import {
  compareDumps,
  comparisonSchema,
  fileSummarySchema,
  mergeComparisons,
  summarizeFile,
  writePictures,
} from "../src/index.ts";

const fixture = (name) => join(import.meta.dirname, "../../tensor-files/test/fixtures", name);
const [baseline, target] = [demoPath("tensor/baseline"), demoPath("tensor/target")];

function folderOf(files) {
  const dir = join(scratchDir(), "run");
  mkdirSync(dir);
  for (const [name, from] of Object.entries(files)) cpSync(from, join(dir, name));
  return dir;
}

function checkpoint() {
  const dir = folderOf({ "1.safetensors": fixture("dtypes.safetensors") });
  writeFileSync(
    join(dir, "model.safetensors.index.json"),
    JSON.stringify({ weight_map: { float32: "1.safetensors" } }),
  );
  return dir;
}

describeCall("compareDumps on folders", {
  input: () => target,
  call: (path, options) => compareDumps(baseline, path, options),
  schema: comparisonSchema,
});

for (const input of [() => fixture("layouts.pt"), () => fixture("compressed.npz"), checkpoint]) {
  describeCall("compareDumps on files of many tensors", {
    input,
    call: (path, options) => compareDumps(path, path, options),
    schema: comparisonSchema,
  });
  describeCall("summarizeFile", { input, call: summarizeFile, schema: fileSummarySchema });
}

describeCall("mergeComparisons", {
  input: () =>
    folderOf(
      Object.fromEntries([1, 2].map((n) => [`${n}.json`, join(import.meta.dirname, `fixtures/part-v1-${n}.json`)])),
    ),
  call: (path, options) => mergeComparisons([path], options),
  schema: comparisonSchema,
});

describeCall("writePictures", {
  call: async (_, options) =>
    writePictures(await compareDumps(baseline, target, { pictures: "failing" }), {
      tensorDir: scratchDir(),
      ...options,
    }),
});

const alone = (name) => () => ({ input: fixture(name) });

describeFormats({
  table: FORMATS,
  samples: {
    "a dump of SGLang's dumper, or of `diag tensor python`": () => ({ input: target, file: readdirSync(target)[0] }),
    "a pass of SGLang's forward hook": () => ({
      input: folderOf({ "Pass00000.pt": fixture("layouts.pt"), "Pass00001.pt": fixture("layouts.pt") }),
      file: "Pass00001.pt",
    }),
    "a sharded checkpoint's index": () => ({ input: checkpoint(), file: "model.safetensors.index.json" }),
    "a torch.distributed.checkpoint folder": () => ({
      input: join(import.meta.dirname, "fixtures/dcp"),
      file: "__0_0.distcp",
    }),
    "a torch.save file": alone("dtypes.pt"),
    "a legacy torch.save file": alone("legacy.pt"),
    "a safetensors file": alone("dtypes.safetensors"),
    "an npy file": alone("array.npy"),
    "a GGUF file": alone("weights.gguf"),
    "an npz file": alone("arrays.npz"),
  },
  rowOf: (path) => formatOf(FORMATS, diskInput(path))?.name,
  // In a folder, a damaged file is reported with the tensors that it should hold.
  call: async (path) => ({ warnings: (await compareDumps(path, path)).tensors.flatMap(({ errors = [] }) => errors) }),
});

test("threads read an archive as the calling thread does", async () => {
  const [packed, index] = [PACKINGS["a tar.gz"](target).path, join(checkpoint(), "model.safetensors.index.json")];
  for (const runs of [
    [baseline, packed],
    [index, index],
  ]) {
    expect(await compareDumps(...runs, { workers: 2 })).toEqual(await compareDumps(...runs));
  }
});

test("a zipped folder of npy files is that folder, and no npz", async () => {
  const dir = folderOf({ "a.npy": fixture("array.npy"), "b.npy": fixture("array.npy") });
  const { tensors } = await compareDumps(dir, PACKINGS["a zip"](dir).path, { equalNan: true });
  expect(tensors).toMatchObject([
    { name: "a", status: "passed" },
    { name: "b", status: "passed" },
  ]);
});
