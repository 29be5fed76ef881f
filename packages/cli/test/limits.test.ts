// Input past a stated limit is refused by a process that has little memory and a few seconds of CPU.
import { spawnSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { diagCommand, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";

const DUMPS = join(import.meta.dirname, "../assets/demo/flight");
const TENSORS = join(import.meta.dirname, "../assets/demo/tensor/baseline");
const CPU_SECONDS = 10;
// Of data, which unlike address space is not taken up by what V8 only reserves.
const MEMORY_KIB = 1_000_000;
const HUGE = 8 * 2 ** 30;

const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const safetensors = (header) => Buffer.concat([u64(header.length), Buffer.from(header)]);
function npy(shape) {
  const header = `{'descr': '|u1', 'fortran_order': False, 'shape': (${shape},), }\n`;
  return Buffer.concat([
    Buffer.from("\x93NUMPY\x01\x00", "latin1"),
    Buffer.from([header.length, 0]),
    Buffer.from(header),
  ]);
}
const gguf = (tensors, keys, ...rest) =>
  Buffer.concat([Buffer.from("GGUF\x03\0\0\0"), u64(tensors), u64(keys), ...rest]);
const ARRAY_OF_STRINGS = u64(9 + 8 * 2 ** 32);
const addImage = ["probe", "add", "run", "FILE", "--key", "k", "--kind", "image"];

test.each([
  ["a dump of 8 GiB", ["flight", "analyze", "FILE"], "trace_rank_0", "\x80\x02}(", HUGE],
  [
    "a dump nested a million deep",
    ["flight", "analyze", "FILE"],
    "trace_rank_0.json",
    `{"entries":[{"input_sizes":${"[".repeat(1e6)}`,
  ],
  ["a hosts file of 8 GiB", ["flight", "analyze", DUMPS, "--hosts", "FILE"], "hosts", "0 a\n", HUGE],
  [
    "a safetensors header of 8 GiB",
    ["tensor", "show", "FILE"],
    "a.safetensors",
    Buffer.concat([u64(HUGE - 8), Buffer.from("{")]),
    HUGE,
  ],
  [
    "a tensor that claims a terabyte",
    ["tensor", "show", "FILE"],
    "a.safetensors",
    safetensors('{"x":{"dtype":"U8","shape":[1099511627776],"data_offsets":[0,1099511627776]}}'),
  ],
  ["a GGUF file of a trillion tensors", ["tensor", "show", "FILE"], "a.gguf", gguf(2 ** 40, 0), HUGE],
  [
    "a GGUF header of 8 GiB",
    ["tensor", "show", "FILE"],
    "a.gguf",
    gguf(0, 1, u64(0), ARRAY_OF_STRINGS, u64(2 ** 40)),
    HUGE,
  ],
  ["a map of 8 GiB", ["tensor", "compare", TENSORS, TENSORS, "--map", "FILE"], "map.json", "{", HUGE],
  ["a RAS report of 8 GiB", ["flight", "analyze", "FILE"], "ras.json", '{"communicators":[', HUGE],
  ["a CSV of 8 GiB", ["att", "report", "FILE"], "stats_1.csv", "CodeObj,Vaddr,Hitcount\n", HUGE],
  ["a part of 8 GiB", ["tensor", "merge", "FILE"], "part.json", "{", HUGE],
  ["a record nested a million deep", ["att", "report", "FILE"], "records.ndjson", `{"t":"se","x":${"[".repeat(1e6)}\n`],
  ["a manifest of 8 GiB", ["att", "report", "FILE"], "filenames.json", "{", HUGE],
  ["results of 8 GiB", ["bench", "compare", "FILE"], "results.json", "{", HUGE],
  [
    "results that unpack to 4 GiB",
    ["bench", "compare", "FILE"],
    "results.json.gz",
    Buffer.concat(new Array(256).fill(gzipSync(Buffer.alloc(2 ** 24)))),
  ],
  ["a picture 100,000 pixels wide", addImage, "wide.npy", npy("5, 100000"), 600_000],
  ["pictures of 3 GiB", addImage, "many.npy", npy("3000, 1024, 1024"), HUGE],
  ["a run file of 1 GiB", ["probe", "check", "."], "probe-run.json", "{", 2 ** 30],
])("%s is refused at once", (_, args, name, content, sparseSize) => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, name), content, "latin1");
  if (sparseSize) truncateSync(join(cwd, name), sparseSize);
  const command = [...diagCommand(), ...args.map((arg) => (arg === "FILE" ? name : arg))];
  const capped = `ulimit -t ${CPU_SECONDS}; ulimit -d ${MEMORY_KIB}; exec "$@"`;
  const { status, stderr } = spawnSync("sh", ["-c", capped, "sh", ...command], { cwd, encoding: "utf8" });
  expect([status, stderr.split("\n")]).toEqual([2, [expect.stringContaining(name), ""]]);
  expect(stderr).not.toContain("unexpected error");
});
