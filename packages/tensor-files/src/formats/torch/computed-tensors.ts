// Quantized and sparse tensors are presented as the dense floats that they stand for.

import { DiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { decodeValues, toNumbers } from "../../model/decode.ts";
import { DTYPE_INFO } from "../../model/dtype.ts";
import { elementCount, rowMajorStrides } from "../../model/shape.ts";
import { type StoredTensor, storedTensor } from "../../model/stored-tensor.ts";
import { loadTensor } from "../../model/tensor.ts";

// The entries of a sparse tensor are held as doubles: 1 GiB of them. Its zeros take no room.
const MAX_SPARSE_ELEMENTS = 2 ** 27;

export function dequantized(stored: StoredTensor, scale: number, zeroPoint: number): StoredTensor {
  const { dtype, storage } = stored;
  const width = DTYPE_INFO[dtype].bytes;
  if (DTYPE_INFO[dtype].kind !== "integer") {
    throw new DiagError("wrong_format", `${storage.name}: a quantized tensor is stored as ${dtype}`);
  }
  const read = (into: Uint8Array, position: number): void => {
    const steps = new Float64Array(into.length / 4);
    const codes = new Uint8Array(steps.length * width);
    storage.read(codes, (position / 4) * width);
    decodeValues(dtype, codes, steps);
    into.set(new Uint8Array(Float32Array.from(steps, (step) => (step - zeroPoint) * Math.fround(scale)).buffer));
  };
  return { ...stored, dtype: "float32", storage: { name: storage.name, size: (storage.size / width) * 4, read } };
}

/** A COO tensor: `indices` is [sparse dims, entries], and entries at one place add up. */
export function densified(indices: StoredTensor, values: StoredTensor, shape: readonly number[]): StoredTensor {
  const { name } = values.storage;
  const largest = Math.max(...[indices.shape, values.shape].map(elementCount));
  if (
    !(largest <= MAX_SPARSE_ELEMENTS && elementCount(shape) <= 2 ** 34) ||
    DTYPE_INFO[values.dtype].values !== 1 ||
    shape.length > 64
  ) {
    throw new DiagError("unsupported", `${name}: holds a complex or very large sparse tensor; save its to_dense()`);
  }
  const dtype = values.dtype === "float32" ? "float32" : "float64";
  const blockLength = elementCount(shape.slice(indices.shape[0]));
  let entries: { starts: Float64Array; numbers: Float64Array } | undefined;
  const read = (into: Uint8Array, position: number): void => {
    entries ??= { starts: startsOf(indices, shape), numbers: toNumbers(loadTensor(values)) };
    const { starts, numbers } = entries;
    const width = DTYPE_INFO[dtype].bytes;
    const dense = new (dtype === "float32" ? Float32Array : Float64Array)(into.length / width);
    for (let entry = 0; entry < starts.length; entry++) {
      const shift = (starts[entry] ?? 0) - position / width;
      for (let index = Math.max(0, -shift); index < Math.min(blockLength, dense.length - shift); index++)
        dense[shift + index] = (dense[shift + index] ?? 0) + (numbers[entry * blockLength + index] ?? 0);
    }
    into.set(new Uint8Array(dense.buffer));
    if (position + into.length === storage.size) entries = undefined;
  };
  const storage = { name, size: elementCount(shape) * DTYPE_INFO[dtype].bytes, read };
  return storedTensor({ dtype, shape, strides: rowMajorStrides(shape), offset: 0, storage });
}

/** The row-major index at which each entry's values begin. */
function startsOf(indices: StoredTensor, shape: readonly number[]): Float64Array {
  const [, entryCount = 0] = indices.shape;
  const [strides, starts] = [rowMajorStrides(shape), new Float64Array(entryCount)];
  for (const [place, coordinate] of toNumbers(loadTensor(indices)).entries()) {
    const axis = Math.floor(place / entryCount);
    if (!(coordinate >= 0 && coordinate < Number(shape[axis])))
      throw new DiagError("wrong_format", `${indices.storage.name}: a sparse tensor has an index outside its shape`);
    starts[place % entryCount] = at(starts, place % entryCount) + coordinate * at(strides, axis);
  }
  return starts;
}
