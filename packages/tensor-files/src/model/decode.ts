import { DiagError } from "@diag/calls";
import { DTYPE_INFO, type DType, partDtype } from "./dtype.ts";
import { elementCount, isRowMajor, rowMajorStrides } from "./shape.ts";
import { type SmallFloat, valuesByCode } from "./small-floats.ts";
import { loadTensor, storeTensor, type Tensor, typedData } from "./tensor.ts";

// 4 GiB of doubles.
const MAX_DECODED_VALUES = 2 ** 29;

/**
 * Decodes dense little-endian elements into `out`. `bytes` must be aligned to the element size.
 * 64-bit integers beyond 2^53 are rounded.
 */
export function decodeValues(dtype: DType, bytes: Uint8Array, out: Float64Array): void {
  const part = partDtype(dtype);
  if (part === "int64" || part === "uint64") decodeLongs(bytes, part === "int64", out);
  else if (part === "float4_e2m1fn_x2") decodeNibbles(bytes, out);
  else if (part === "bool") for (let index = 0; index < bytes.length; index++) out[index] = bytes[index] ? 1 : 0;
  else if (!isSmallFloat(part)) out.set(typedData(part, bytes) as ArrayLike<number>);
  else if (DTYPE_INFO[part].bytes === 1) lookUp(bytes, valuesByCode(part), out);
  else lookUp(new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2), valuesByCode(part), out);
}

/**
 * A tensor's values in row-major order, whatever its dtype and strides. A complex or float4 element
 * gives two numbers, and 64-bit integers beyond 2^53 are rounded.
 */
export function toNumbers(tensor: Tensor): Float64Array {
  const dense = denseBytes(tensor);
  const out = new Float64Array(elementCount(tensor.shape) * DTYPE_INFO[tensor.dtype].values);
  decodeValues(tensor.dtype, dense, out);
  return out;
}

/** An aligned copy of a tensor's elements in row-major order. */
export function denseBytes(tensor: Tensor): Uint8Array {
  const stored = storeTensor(tensor, "the tensor");
  const { dtype, shape, strides } = stored;
  const { bytes: elementBytes, values } = DTYPE_INFO[dtype];
  const count = elementCount(shape);
  if (count * values > MAX_DECODED_VALUES) {
    throw new DiagError("too_large", `a tensor of shape [${shape.join(", ")}] is too large to decode whole`);
  }
  const bytes = new Uint8Array(loadTensor(stored).data.buffer);
  return count === 0 || isRowMajor(shape, strides) ? bytes : toRowMajor(bytes, elementBytes, shape, strides);
}

function toRowMajor(bytes: Uint8Array, width: number, shape: readonly number[], strides: readonly number[]) {
  const dense = new Uint8Array(elementCount(shape) * width);
  const denseStrides = rowMajorStrides(shape);
  const copy = (axis: number, from: number, to: number): void => {
    const [size = 0, fromStep = 0, toStep = 0] = [shape[axis], strides[axis], denseStrides[axis]];
    for (let index = 0; index < size; index++, from += fromStep * width, to += toStep * width) {
      if (axis + 1 < shape.length) copy(axis + 1, from, to);
      else for (let byte = 0; byte < width; byte++) dense[to + byte] = bytes[from + byte] ?? 0;
    }
  };
  copy(0, 0, 0);
  return dense;
}

function isSmallFloat(dtype: DType): dtype is SmallFloat {
  return DTYPE_INFO[dtype].kind === "float" && DTYPE_INFO[dtype].bytes <= 2;
}

function lookUp(codes: Uint8Array | Uint16Array, table: Float32Array, out: Float64Array): void {
  for (let index = 0; index < codes.length; index++) out[index] = table[codes[index] ?? 0] ?? 0;
}

function decodeNibbles(bytes: Uint8Array, out: Float64Array): void {
  const table = valuesByCode("float4_e2m1fn_x2");
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index] ?? 0;
    out[2 * index] = table[byte & 15] ?? 0;
    out[2 * index + 1] = table[byte >> 4] ?? 0;
  }
}

function decodeLongs(bytes: Uint8Array, signed: boolean, out: Float64Array): void {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  for (let index = 0; index < words.length; index += 2) {
    const high = words[index + 1] ?? 0;
    out[index / 2] = (signed ? high : high >>> 0) * 2 ** 32 + ((words[index] ?? 0) >>> 0);
  }
}
