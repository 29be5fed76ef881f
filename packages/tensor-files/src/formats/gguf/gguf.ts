// "GGUF", a version, two counts, the metadata, a list of tensors, and then their data at aligned offsets.
// A tensor's sizes are listed innermost first.
// Source: https://github.com/ggml-org/llama.cpp/blob/master/gguf-py/gguf/gguf_reader.py
import { DiagError, isDiagError } from "@diag/calls";
import { type Bytes, hasMagic, readRange, sliceOf } from "@diag/io";
import { utf8 } from "../../bytes/views.ts";
import { computedFloats } from "../../model/computed.ts";
import { DTYPE_INFO, type DType } from "../../model/dtype.ts";
import type { SavedValue } from "../../model/saved-value.ts";
import { elementCount, rowMajorStrides } from "../../model/shape.ts";
import { type StoredTensor, storedTensor } from "../../model/stored-tensor.ts";
import type { FileFormat } from "../format.ts";
import { BLOCK_TYPES } from "./blocks.ts";
import { interleavedHeads } from "./rotary-rows.ts";

const PLAIN_TYPES: Readonly<Record<number, DType>> = {
  0: "float32",
  1: "float16",
  24: "int8",
  25: "int16",
  26: "int32",
  27: "int64",
  28: "float64",
  30: "bfloat16",
};
// The sizes of the metadata's types, by their number. Strings and arrays give their own.
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const [STRING, ARRAY] = [8, 9];
const [WINDOW_BYTES, MAX_NAME_BYTES, MAX_DIMS, MAX_DEPTH] = [2 ** 16, 2 ** 16, 8, 8];
// The largest vocabularies take a tenth of these bytes, and the largest models a few thousand tensors.
const [MAX_HEADER_BYTES, MAX_LISTED] = [100_000_000, 1_000_000];

export const gguf: FileFormat<"gguf"> = {
  id: "gguf",
  name: "a GGUF file",
  fileNames: /\.gguf$/i,
  recognise: ({ bytes }) => hasMagic(bytes, "GGUF"),
  read: ({ bytes }) => readGguf(bytes),
};

/** Reads a header of unknown length, which a tokenizer's words make megabytes long. */
class Cursor {
  position = 4;
  private readonly file: Bytes;
  private window = { start: 0, view: new DataView(new ArrayBuffer(0)) };

  constructor(file: Bytes) {
    this.file = file;
  }

  number(size: 4 | 8): number {
    if (this.position + size > this.window.start + this.window.view.byteLength) {
      if (this.position > MAX_HEADER_BYTES && this.position < this.file.size)
        throw this.tooLarge(`${MAX_HEADER_BYTES} bytes`);
      const length = Math.max(size, Math.min(WINDOW_BYTES, this.file.size - this.position));
      this.window = {
        start: this.position,
        view: new DataView(readRange(this.file, this.position, length, "the header").buffer),
      };
    }
    const [{ view }, place] = [this.window, this.position - this.window.start];
    this.position += size;
    return view.getUint32(place, true) + (size === 8 ? view.getUint32(place + 4, true) * 2 ** 32 : 0);
  }

  name(): string {
    const length = this.number(8);
    if (length > MAX_NAME_BYTES) throw this.damaged(`a name of ${length} bytes`);
    this.position += length;
    return utf8(readRange(this.file, this.position - length, length, "a name"));
  }

  skip(type: number, count = 1, depth = 0): void {
    const size = VALUE_BYTES[type];
    if (size) this.position += size * count;
    else if ((type !== STRING && type !== ARRAY) || depth > MAX_DEPTH) throw this.damaged(`a value of type ${type}`);
    for (let index = 0; !size && index < count; index++) {
      if (type === STRING) this.skip(0, this.number(8));
      else this.skip(this.number(4), this.number(8), depth + 1);
    }
  }

  tooLarge(limit: string): DiagError {
    return new DiagError("too_large", `${this.file.name}: the GGUF header is past the limit of ${limit}`);
  }

  damaged(what: string): DiagError {
    return new DiagError("wrong_format", `${this.file.name}: the GGUF header has ${what}`);
  }
}

function readGguf(file: Bytes): SavedValue {
  const cursor = new Cursor(file);
  const version = cursor.number(4);
  if (version !== 2 && version !== 3)
    throw new DiagError(
      "unsupported",
      `${file.name}: only little-endian GGUF of version 2 or 3 is read, not ${version}`,
    );
  const [tensorCount, keyCount] = [cursor.number(8), cursor.number(8)];
  if (tensorCount + keyCount > MAX_LISTED) throw cursor.tooLarge(`${MAX_LISTED} tensors and keys`);
  const metadata = new Map<string, number | string>();
  for (let index = 0; index < keyCount; index++) {
    const [key, type] = [cursor.name(), cursor.number(4)];
    if (VALUE_BYTES[type] === 4) metadata.set(key, cursor.number(4));
    else if (key === "general.alignment") throw cursor.damaged("an alignment that is no 32-bit number");
    else if (key === "general.architecture" && type === STRING) metadata.set(key, cursor.name());
    else cursor.skip(type);
  }
  const alignment = Number(metadata.get("general.alignment")) || 32;
  const listed = [];
  for (let index = 0; index < tensorCount; index++) {
    const [name, dims] = [cursor.name(), cursor.number(4)];
    if (dims > MAX_DIMS) throw cursor.damaged(`a tensor of ${dims} dims`);
    const shape = Array.from({ length: dims }, () => cursor.number(8)).reverse();
    listed.push({ name, shape, type: cursor.number(4), offset: cursor.number(8) });
  }
  const dataStart = Math.ceil(cursor.position / alignment) * alignment;
  const entries = new Map<SavedValue, SavedValue>();
  for (const { name, shape, type, offset } of listed) {
    try {
      const [tensor, heads] = [
        readTensor(file, dataStart + offset, name, shape, type),
        interleavedHeads(name, metadata),
      ];
      entries.set(name, heads ? { ...tensor, interleavedHeads: heads } : tensor);
    } catch (error) {
      if (!isDiagError(error)) throw error;
      entries.set(name, { kind: "unreadable", error });
    }
  }
  return { kind: "dict", entries };
}

function readTensor(file: Bytes, start: number, name: string, shape: number[], type: number): StoredTensor {
  const [dtype, blocks, count] = [PLAIN_TYPES[type], BLOCK_TYPES.get(type), elementCount(shape)];
  if (dtype) {
    const storage = sliceOf(file, start, count * DTYPE_INFO[dtype].bytes, `tensor "${name}"`);
    return storedTensor({ dtype, shape, strides: rowMajorStrides(shape), offset: 0, storage });
  }
  if (!blocks)
    throw new DiagError("unsupported", `${file.name}: tensor "${name}" has ggml's type ${type}, which is not read`);
  const { values, bytes, rounding, valueAt } = blocks;
  const stored = sliceOf(file, start, Math.ceil(count / values) * bytes, `tensor "${name}"`);
  const fill = (out: Float32Array, first: number): void => {
    const [from, to] = [Math.floor(first / values), Math.ceil((first + out.length) / values)];
    const data = readRange(stored, from * bytes, (to - from) * bytes, "a block");
    for (let number = from; number < to; number++) {
      const [block, shift] = [data.subarray((number - from) * bytes), number * values - first];
      for (let index = Math.max(0, -shift); index < Math.min(values, out.length - shift); index++)
        out[shift + index] = valueAt(block, index);
    }
  };
  return { ...computedFloats(file.name, shape, fill), rounding };
}
