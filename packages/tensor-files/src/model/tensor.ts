import { DiagError } from "@diag/calls";
import { memoryBytes } from "@diag/io";
import { DTYPE_INFO, type DType, isDType, partDtype } from "./dtype.ts";
import { elementCount, elementSpan, rowMajorStrides } from "./shape.ts";
import { type StoredTensor, storedTensor } from "./stored-tensor.ts";

export type TensorData =
  | Float64Array
  | Float32Array
  | BigInt64Array
  | BigUint64Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

/**
 * A tensor in memory, as plain data.
 *
 * @example
 * const tensor: Tensor = { dtype: "float32", shape: [2, 2], data: new Float32Array([1, 2, 3, 4]) };
 */
export interface Tensor {
  /** The type of its elements, by PyTorch's name. */
  readonly dtype: DType;
  /** The length of each axis, in elements. Empty for a scalar. */
  readonly shape: readonly number[];
  /**
   * The typed array of that dtype. Floats that JavaScript lacks hold their bit patterns in a Uint16Array or
   * a Uint8Array, and a complex number takes two places. A Uint8Array of little-endian bytes serves any dtype.
   */
  readonly data: TensorData;
  /** In elements. Default: row-major. */
  readonly strides?: readonly number[] | undefined;
  /** The first element's place in `data`, in elements. Default: 0. */
  readonly offset?: number | undefined;
}

interface DataConstructor {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TensorData;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

const ARRAY_TYPES: Readonly<Partial<Record<DType, DataConstructor>>> = {
  float64: Float64Array,
  float32: Float32Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int64: BigInt64Array,
  int32: Int32Array,
  int16: Int16Array,
  int8: Int8Array,
  uint64: BigUint64Array,
  uint32: Uint32Array,
  uint16: Uint16Array,
};

// The longest typed array that Node 20 makes.
const MAX_LOADED_BYTES = 2 ** 32 - 1;

function arrayType(dtype: DType): DataConstructor {
  return ARRAY_TYPES[partDtype(dtype)] ?? Uint8Array;
}

/** Aligned bytes, seen as the typed array of `dtype`. Nothing is copied. */
export function typedData(dtype: DType, bytes: Uint8Array): TensorData {
  const type = arrayType(dtype);
  return new type(bytes.buffer, bytes.byteOffset, bytes.length / type.BYTES_PER_ELEMENT);
}

/** Reads a stored tensor whole. It keeps its strides; `toNumbers` gives its values in row-major order. */
export function loadTensor({ dtype, shape, strides, offset, storage }: StoredTensor): Tensor {
  const elementBytes = DTYPE_INFO[dtype].bytes;
  const length = elementSpan(shape, strides) * elementBytes;
  if (length > MAX_LOADED_BYTES) {
    throw new DiagError("too_large", `${storage.name}: a tensor of ${length} bytes is too large to load whole`);
  }
  const bytes = new Uint8Array(length);
  if (length > 0) storage.read(bytes, offset * elementBytes);
  return { dtype, shape, strides, data: typedData(dtype, bytes) };
}

/** Checks a user's tensor, and gives it the form of one in a file. Throws `invalid_tensor`, naming `subject`. */
export function storeTensor(tensor: Tensor, subject: string): StoredTensor {
  const invalid = (cause: string): DiagError => new DiagError("invalid_tensor", `${subject}: ${cause}`);
  if (!ArrayBuffer.isView(tensor?.data) || !Array.isArray(tensor.shape)) {
    throw invalid("expected a tensor: { dtype, shape, data }, with a typed array as data");
  }
  const { dtype, shape, data, strides = rowMajorStrides(shape), offset = 0 } = tensor;
  if (!isDType(dtype)) throw invalid(`"${dtype}" is not a known dtype`);
  // By tag, since a test runner's typed arrays may come from another realm.
  const given: string = data[Symbol.toStringTag];
  const needed = arrayType(dtype).name;
  if (given !== needed && !given.startsWith("Uint8") && !(given === "Float16Array" && dtype === "float16")) {
    throw invalid(`${dtype} data must be a ${needed}, but it is a ${given}`);
  }
  const denseBytes = elementCount(shape) * DTYPE_INFO[dtype].bytes;
  if (tensor.strides === undefined && tensor.offset === undefined && denseBytes !== data.byteLength) {
    throw invalid(`${dtype} of shape [${shape.join(", ")}] takes ${denseBytes} bytes, but data has ${data.byteLength}`);
  }
  const storage = memoryBytes(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), subject);
  return storedTensor({ dtype, shape, strides, offset, storage }, "invalid_tensor");
}
