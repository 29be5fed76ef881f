// Tensors whose values are worked out as they are read.
import { readRange } from "@diag/io";
import { decodeValues, toNumbers } from "./decode.ts";
import { DTYPE_INFO } from "./dtype.ts";
import { elementCount, isRowMajor, rowMajorStrides } from "./shape.ts";
import { type StoredTensor, storedTensor } from "./stored-tensor.ts";
import { loadTensor } from "./tensor.ts";

// The block of DeepSeek's float8 checkpoints. It need not divide a weight, so the sizes alone may not give it.
const USUAL_BLOCK = 128;
// What int8 with a scale for each row leaves of normally distributed weights, or with one for all, a little more.
const INT8_ROUNDING = 1e-4;

/** `fill` gets zeros, and the row-major index of the first of them. */
export function computedFloats(
  name: string,
  shape: readonly number[],
  fill: (out: Float32Array, first: number) => void,
): StoredTensor {
  const read = (into: Uint8Array, position: number): void => {
    const out = new Float32Array(into.length / 4);
    fill(out, position / 4);
    into.set(new Uint8Array(out.buffer));
  };
  const storage = { name, size: 4 * elementCount(shape), read };
  return storedTensor({ dtype: "float32", shape, strides: rowMajorStrides(shape), offset: 0, storage });
}

/** A float8 or int8 matrix times its scales: one, one a row, or one a block. `undefined` for anything else. */
export function timesScale(codes: StoredTensor, scales: StoredTensor): StoredTensor | undefined {
  const { dtype, shape, storage, offset } = codes;
  const [rows = 0, columns = 0] = shape;
  const [scaleRows = 1, scaleColumns = 1] = scales.shape;
  const isMatrix = shape.length === 2 && isRowMajor(shape, codes.strides) && !codes.shard && scales.shape.length <= 2;
  if (!/^(float8_e[45]|int8)/.test(dtype) || !isMatrix || scaleRows > rows || scaleColumns > columns) return undefined;
  if (DTYPE_INFO[scales.dtype].kind !== "float") return undefined;
  const blockOf = (size: number, parts: number): number =>
    size % parts !== 0 || Math.ceil(size / USUAL_BLOCK) === parts ? USUAL_BLOCK : size / parts;
  const [height, width] = [blockOf(rows, scaleRows), blockOf(columns, scaleColumns)];
  if (Math.ceil(rows / height) !== scaleRows || Math.ceil(columns / width) !== scaleColumns) return undefined;
  let factors: Float64Array | undefined;
  const fill = (out: Float32Array, first: number): void => {
    factors ??= toNumbers(loadTensor(scales));
    const values = new Float64Array(out.length);
    decodeValues(dtype, readRange(storage, offset + first, out.length, "a weight"), values);
    for (let index = 0; index < out.length; index++) {
      const row = Math.floor((first + index) / columns);
      const block = Math.floor(row / height) * scaleColumns + Math.floor((first + index - row * columns) / width);
      out[index] = (values[index] ?? 0) * (factors[block] ?? 0);
    }
    if (first + out.length === rows * columns) factors = undefined;
  };
  const rounding = dtype === "int8" ? INT8_ROUNDING : 0.023 * 4 ** -DTYPE_INFO[dtype].mantissaBits;
  return { ...computedFloats(storage.name, shape, fill), rounding };
}
