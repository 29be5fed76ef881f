// Writes the dumper's folders from tests: a pickle of { value, meta } with the tensor as a NumPy array, in a zip.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { zipSync } from "fflate";

const DESCR = { float64: "f8", float32: "f4", bfloat16: "V2", int64: "i8", complex64: "c8" };
const raw = (text) => Buffer.from(text, "latin1");
const sized = (opcode, bytes) => Buffer.concat([raw(opcode), Buffer.from(Uint32Array.of(bytes.length).buffer), bytes]);
const tuple = (...items) => Buffer.concat([raw("("), ...items.map(pickle), raw("t")]);
const call = (path, ...args) => Buffer.concat([raw(`c${path}\n`), tuple(...args), raw("R")]);

function pickle(value) {
  if (Buffer.isBuffer(value)) return value;
  if (value === null || value === undefined) return raw("N");
  if (typeof value === "string") return sized("X", Buffer.from(value));
  if (typeof value === "number") return Buffer.concat([raw("J"), Buffer.from(Int32Array.of(value).buffer)]);
  if (Array.isArray(value)) return Buffer.concat([raw("]("), ...value.map(pickle), raw("e")]);
  if (!value.data) return Buffer.concat([raw("}("), ...Object.entries(value).flat().map(pickle), raw("u")]);
  const dtype = Buffer.concat([call("numpy\ndtype", DESCR[value.dtype]), tuple(3, "<"), raw("b")]);
  return call(
    "numpy._core.numeric\n_frombuffer",
    sized("B", Buffer.from(value.data.buffer)),
    dtype,
    tuple(...value.shape),
    "C",
  );
}

/** Each dump is { name, value, dims?, rank?, step?, tags?, axes?: { tp: [rank, size] } }, in execution order. */
export function writeDumps(dumps, framework = "sglang") {
  const dir = join(scratchDir(), "run");
  mkdirSync(dir);
  const counts = new Map();
  for (const { name, value, dims, rank = 0, step = 0, tags = {}, axes = { tp: [0, 1] } } of dumps) {
    counts.set(rank, (counts.get(rank) ?? 0) + 1);
    const info = Object.entries(axes).flatMap(([axis, [place, size]]) => [
      [`${axis}_rank`, place],
      [`${axis}_size`, size],
    ]);
    const payload = {
      value,
      meta: {
        dims,
        ...(framework ? { [`${framework}_parallel_info`]: Object.fromEntries(info) } : Object.fromEntries(info)),
      },
    };
    const stem = Object.entries({ step, rank, dump_index: counts.get(rank), name, ...tags })
      .map((tag) => tag.join("="))
      .join("___");
    writeFileSync(
      join(dir, `${stem}.pt`),
      zipSync({ "a/data.pkl": Buffer.concat([raw("\x80\x03"), pickle(payload), raw(".")]) }, { level: 0 }),
    );
  }
  return dir;
}

/** A tensor whose element at each coordinate is `valueAt(...coordinates)`. */
export function tensorOf(shape, valueAt, dtype = "float32") {
  const values = Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, index) =>
    valueAt(...shape.map((size, axis) => Math.floor(index / shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % size)),
  );
  if (dtype === "int64") return { dtype, shape, data: BigInt64Array.from(values, BigInt) };
  if (dtype === "float64") return { dtype, shape, data: Float64Array.from(values) };
  const data = Float32Array.from(values);
  if (dtype === "float32") return { dtype, shape, data };
  return { dtype, shape, data: Uint16Array.from(new Uint32Array(data.buffer), (bits) => (bits + 0x8000) >>> 16) };
}

export const vector = (values, dtype) => tensorOf([values.length], (index) => values[index], dtype);

/** A fixed pseudo-random value between -2 and 2 for each coordinate. */
export function noise(...coordinates) {
  return (
    ((Math.sin(coordinates.reduce((sum, value, axis) => sum + (value + 1) * (12.9898 + 65.233 * axis), 0)) *
      43758.5453) %
      1) *
    2
  );
}

/** As `noise`, whose signs follow a wave, but with no likeness between any two coordinates. */
export function scatter(...coordinates) {
  return 4 * ((Math.abs(noise(...coordinates)) * 64) % 1) - 2;
}
