// torch.save before PyTorch 1.6, or with `_use_new_zipfile_serialization=False`. Five pickles: a magic number,
// a version, system facts, the object, and the storage keys. Then, per key: an i64 element count and the bytes,
// which are little-endian on every system.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/serialization.py
import { DiagError, isDiagError } from "@diag/calls";
import { type Bytes, hasMagic, readRange, sliceOf } from "@diag/io";
import { type PyValue, readPickle } from "@diag/pickle";
import type { SavedValue } from "../../model/saved-value.ts";
import type { FileFormat } from "../format.ts";
import { interpretPickle, MAX_PICKLE_BYTES } from "./interpret-pickle.ts";
import { TORCH_FILE_NAMES } from "./zip-container.ts";

/** The magic number 0x1950a86a20f9469cfc6c, as every protocol from 2 on pickles it. */
const LEGACY_MAGIC = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

export const torchLegacy: FileFormat<"torch-legacy"> = {
  id: "torch-legacy",
  name: "a legacy torch.save file",
  fileNames: TORCH_FILE_NAMES,
  // From protocol 4 on, a frame of nine bytes comes first.
  recognise: ({ bytes }) => bytes[0] === 0x80 && [2, 11].some((offset) => hasMagic(bytes, LEGACY_MAGIC, offset)),
  read: ({ bytes }) => readTorchLegacy(bytes),
};

function readTorchLegacy(file: Bytes): SavedValue {
  const { object, keys, end } = readPickles(file);
  // A storage's place depends on the sizes of those before it, which only the object's tensors tell.
  const byteLengths = new Map<PyValue, number>();
  const placed = new Map<PyValue, Bytes>();
  const value = interpretPickle(object, {
    name: file.name,
    bigEndian: false,
    open({ key, byteLength }) {
      const size = byteLengths.get(key) ?? byteLength;
      if (size > file.size) throw new DiagError("truncated", `${file.name}: storage ${key} is larger than the file`);
      byteLengths.set(key, size);
      return { name: file.name, size, read: (into, position) => placed.get(key)?.read(into, position) };
    },
  });
  let position = end;
  for (const key of keys) {
    const size = byteLengths.get(key);
    if (size === undefined)
      throw new DiagError("wrong_format", `${file.name}: a storage belongs to no readable tensor`);
    placed.set(key, sliceOf(file, position + 8, size, "a storage"));
    position += 8 + size;
  }
  if (placed.size < byteLengths.size) throw new DiagError("wrong_format", `${file.name}: a storage is missing`);
  return value;
}

/** Nothing says where the pickles end, so ever longer heads of the file are tried. */
function readPickles(file: Bytes): { object: PyValue; keys: readonly PyValue[]; end: number } {
  for (let length = 2 ** 15; length <= MAX_PICKLE_BYTES; length *= 8) {
    const head = readRange(file, 0, Math.min(length, file.size), "the pickles");
    try {
      let end = 0;
      for (let skipped = 0; skipped < 3; skipped++) end = readPickle(head, file.name, end).end;
      const object = readPickle(head, file.name, end);
      const keys = readPickle(head, file.name, object.end);
      if (!Array.isArray(keys.value)) throw new DiagError("wrong_format", `${file.name}: the storage list is missing`);
      return { object: object.value, keys: keys.value, end: keys.end };
    } catch (error) {
      if (length >= file.size || !isDiagError(error) || error.code !== "truncated") throw error;
    }
  }
  throw new DiagError("too_large", `${file.name}: the pickled part exceeds 1 GiB`);
}
