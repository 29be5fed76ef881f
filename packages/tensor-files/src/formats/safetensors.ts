// A u64 header length, a JSON header, the data. The header maps each name to
//   { "dtype": "F32", "shape": [2, 3], "data_offsets": [begin, end] }
// with offsets from the data's start. Writers sort the names, so their order says nothing.
// Source: https://github.com/huggingface/safetensors#format
import { DiagError, isDiagError, validate } from "@diag/calls";
import { type Bytes, hasMagic, readRange, sliceOf } from "@diag/io";
import * as z from "zod";
import { readFields, utf8 } from "../bytes/views.ts";
import { DTYPE_INFO, type DType } from "../model/dtype.ts";
import type { SavedValue } from "../model/saved-value.ts";
import { elementCount, rowMajorStrides } from "../model/shape.ts";
import { type StoredTensor, storedTensor } from "../model/stored-tensor.ts";
import type { FileFormat } from "./format.ts";

// The format's own limit.
const MAX_HEADER_BYTES = 100_000_000;

const DTYPES_BY_CODE: ReadonlyMap<string, DType> = new Map([
  ["BOOL", "bool"],
  ["U8", "uint8"],
  ["I8", "int8"],
  ["U16", "uint16"],
  ["I16", "int16"],
  ["U32", "uint32"],
  ["I32", "int32"],
  ["U64", "uint64"],
  ["I64", "int64"],
  ["F16", "float16"],
  ["BF16", "bfloat16"],
  ["F32", "float32"],
  ["F64", "float64"],
  ["C64", "complex64"],
  ["F8_E4M3", "float8_e4m3fn"],
  ["F8_E4M3FNUZ", "float8_e4m3fnuz"],
  ["F8_E5M2", "float8_e5m2"],
  ["F8_E5M2FNUZ", "float8_e5m2fnuz"],
  ["F8_E8M0", "float8_e8m0fnu"],
  ["F4", "float4_e2m1fn_x2"],
]);

const size = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(size).max(64), data_offsets: z.tuple([size, size]) });

export const safetensors: FileFormat<"safetensors"> = {
  id: "safetensors",
  name: "a safetensors file",
  fileNames: /\.safetensors$/i,
  // It has no magic, but the top byte of any sane length is 0, and JSON follows.
  recognise: ({ bytes }) => hasMagic(bytes, "\0{", 7),
  read: ({ bytes }) => readSafetensors(bytes),
};

function readSafetensors(file: Bytes): SavedValue {
  const headerBytes = Number(readFields(file, 0, 8, "the header's length").getBigUint64(0, true));
  const header = sliceOf(file, 8, headerBytes, "the safetensors header");
  if (headerBytes > MAX_HEADER_BYTES) throw new DiagError("too_large", `${file.name}: the header exceeds 100 MB`);
  const tensors = new Map<SavedValue, SavedValue>();
  for (const [name, description] of Object.entries(parseHeader(header))) {
    if (name === "__metadata__") continue;
    const entry = validate(entrySchema, description, `${file.name}: tensor "${name}"`);
    try {
      tensors.set(name, readTensor(file, 8 + headerBytes, name, entry));
    } catch (error) {
      if (!isDiagError(error)) throw error;
      tensors.set(name, { kind: "unreadable", error });
    }
  }
  return { kind: "dict", entries: tensors };
}

function parseHeader(header: Bytes): object {
  const text = utf8(readRange(header, 0, header.size, "the safetensors header"));
  try {
    // The format is recognised by the header's opening brace, so what parses is an object.
    return JSON.parse(text);
  } catch (cause) {
    throw new DiagError("wrong_format", `${header.name}: the safetensors header is not valid JSON`, { cause });
  }
}

function readTensor(file: Bytes, dataStart: number, name: string, entry: z.infer<typeof entrySchema>): StoredTensor {
  const dtype = DTYPES_BY_CODE.get(entry.dtype);
  const subject = `${file.name}: tensor "${name}"`;
  if (dtype === undefined) throw new DiagError("unsupported", `${subject} has the unknown dtype ${entry.dtype}`);
  // Here float4's shape counts single values; ours, like PyTorch's, counts pairs.
  const last = entry.shape.length - 1;
  const shape = entry.shape.map((length, axis) => (entry.dtype === "F4" && axis === last ? length / 2 : length));
  const [begin, end] = entry.data_offsets;
  const storage = sliceOf(file, dataStart + begin, end - begin, `tensor "${name}"`);
  const neededBytes = elementCount(shape) * DTYPE_INFO[dtype].bytes;
  if (neededBytes !== storage.size) {
    throw new DiagError("wrong_format", `${subject} needs ${neededBytes} bytes, but its offsets span ${storage.size}`);
  }
  return storedTensor({ dtype, shape, strides: rowMajorStrides(shape), offset: 0, storage });
}
