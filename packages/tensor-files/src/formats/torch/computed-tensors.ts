// Quantized and sparse tensors are presented as the dense floats that they stand for.
import { DiagError } from "@diag/calls";
import { decodeValues, toNumbers } from "../../model/decode.ts";
import { DTYPE_INFO } from "../../model/dtype.ts";
import { elementCount, rowMajorStrides } from "../../model/shape.ts";
import { type StoredTensor, storedTensor } from "../../model/stored-tensor.ts";
import { loadTensor } from "../../model/tensor.ts";

// A sparse tensor is made dense in memory: 32 MiB of doubles.
const MAX_SPARSE_ELEMENTS = 2 ** 22;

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
  const largest = Math.max(...[shape, indices.shape, values.shape].map(elementCount));
  if (!(largest <= MAX_SPARSE_ELEMENTS) || DTYPE_INFO[values.dtype].values !== 1 || shape.length > 64) {
    throw new DiagError("unsupported", `${name}: holds a complex or very large sparse tensor; save its to_dense()`);
  }
  const dtype = values.dtype === "float32" ? "float32" : "float64";
  let dense: Uint8Array | undefined;
  const read = (into: Uint8Array, position: number): void => {
    dense ??= scatter(indices, values, shape, dtype === "float32" ? Float32Array : Float64Array);
    into.set(dense.subarray(position, position + into.length));
  };
  const storage = { name, size: elementCount(shape) * DTYPE_INFO[dtype].bytes, read };
  return storedTensor({ dtype, shape, strides: rowMajorStrides(shape), offset: 0, storage });
}

function scatter(
  indices: StoredTensor,
  values: StoredTensor,
  shape: readonly number[],
  type: Float32ArrayConstructor | Float64ArrayConstructor,
): Uint8Array {
  const [sparseDims = 0, entryCount = 0] = indices.shape;
  const coordinates = toNumbers(loadTensor(indices));
  const numbers = toNumbers(loadTensor(values));
  const blockLength = elementCount(shape.slice(sparseDims));
  const strides = rowMajorStrides(shape).slice(0, sparseDims);
  const dense = new type(elementCount(shape));
  numbers.forEach((value, index) => {
    const entry = Math.floor(index / blockLength);
    const start = strides.reduce(
      (sum, stride, axis) => sum + stride * (coordinates[axis * entryCount + entry] ?? NaN),
      0,
    );
    const place = start + (index % blockLength);
    const earlier = dense[place];
    if (earlier === undefined) {
      throw new DiagError("wrong_format", `${values.storage.name}: a sparse tensor has an index outside its shape`);
    }
    dense[place] = earlier + value;
  });
  return new Uint8Array(dense.buffer);
}
