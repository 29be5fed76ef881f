import { DiagError } from "@diag/calls";
import type { Bytes } from "@diag/io";
import { PyGlobal, PyPersistentId, PyTuple, type PyValue } from "@diag/pickle";
import { DTYPE_INFO, type DType } from "../../model/dtype.ts";
import { isCount } from "../../model/stored-tensor.ts";

const DTYPES_BY_CLASS: ReadonlyMap<string, DType> = new Map([
  ["DoubleStorage", "float64"],
  ["FloatStorage", "float32"],
  ["HalfStorage", "float16"],
  ["BFloat16Storage", "bfloat16"],
  ["LongStorage", "int64"],
  ["IntStorage", "int32"],
  ["ShortStorage", "int16"],
  ["CharStorage", "int8"],
  ["ByteStorage", "uint8"],
  ["BoolStorage", "bool"],
  ["ComplexFloatStorage", "complex64"],
  ["ComplexDoubleStorage", "complex128"],
  ["QInt8Storage", "int8"],
  ["QUInt8Storage", "uint8"],
  ["QInt32Storage", "int32"],
  // Newer dtypes have no class of their own: the storage counts bytes, and the tensor names its dtype.
  ["UntypedStorage", "uint8"],
]);

/** What a pickle says of one storage: ("storage", class, key, device, element count). */
export interface StorageId {
  readonly key: string;
  readonly dtype: DType;
  readonly byteLength: number;
}

/** Where a container keeps the storages that its pickle refers to. */
export interface Storages {
  /** The file's path. */
  readonly name: string;
  readonly bigEndian: boolean;
  open(id: StorageId): Bytes;
}

export function parseStorageId(value: PyValue | undefined, subject: string): StorageId {
  const id = value instanceof PyPersistentId && value.id instanceof PyTuple ? value.id.items : [];
  const [tag, type, key, , count] = id;
  if (tag !== "storage" || !(type instanceof PyGlobal) || typeof key !== "string" || !isCount(count)) {
    throw new DiagError("wrong_format", `${subject}: a tensor does not say where its data is`);
  }
  const dtype = DTYPES_BY_CLASS.get(type.name);
  if (dtype === undefined) throw new DiagError("unsupported", `${subject}: ${type.path} is not a known storage type`);
  return { key, dtype, byteLength: count * DTYPE_INFO[dtype].bytes };
}
