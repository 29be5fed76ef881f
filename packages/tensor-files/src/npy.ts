// "\x93NUMPY", major, minor, the header's length (u16 in version 1, else u32), a Python dict literal, the data:
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
// An npz is a zip of such files, named `<key>.npy`.
import { DiagError, isDiagError } from "@diag/calls";
import { type ByteSource, byteSwapped, readRange, sliceOf } from "./bytes/byte-source.ts";
import { DTYPE_INFO, type DType, isDType } from "./dtype.ts";
import type { SavedValue } from "./saved-value.ts";
import { columnMajorStrides, elementCount, rowMajorStrides } from "./shape.ts";
import { type StoredTensor, storedTensor } from "./stored-tensor.ts";
import type { ZipEntries } from "./zip.ts";

export const NPY_MAGIC = "\x93NUMPY";
const MAX_HEADER_BYTES = 2 ** 16;
const KINDS: Readonly<Record<string, string>> = { i: "int", u: "uint", f: "float", c: "complex" };

export function readNpy(source: ByteSource): StoredTensor {
  const start = readRange(source, 0, 12, "the npy header");
  const major = start.readUInt8(6);
  if (start.toString("latin1", 0, 6) !== NPY_MAGIC) throw malformed(source);
  if (major < 1 || major > 3) throw new DiagError("unsupported", `${source.name}: npy version ${major} is not known`);
  const [headerStart, headerBytes] = major === 1 ? [10, start.readUInt16LE(8)] : [12, start.readUInt32LE(8)];
  if (headerBytes > MAX_HEADER_BYTES) throw new DiagError("too_large", `${source.name}: the npy header exceeds 64 KiB`);
  const header = readRange(source, headerStart, headerBytes, "the npy header").toString("utf8");

  if (/['"]descr['"]\s*:\s*\[/.test(header)) {
    throw new DiagError("unsupported", `${source.name}: holds a structured array; save each field as an array`);
  }
  const descr = /['"]descr['"]\s*:\s*['"]([^'"]*)['"]/.exec(header)?.[1];
  const fortran = /['"]fortran_order['"]\s*:\s*(True|False)/.exec(header)?.[1];
  const sizes = /['"]shape['"]\s*:\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (descr === undefined || fortran === undefined || sizes === undefined) throw malformed(source);
  const dataStart = headerStart + headerBytes;
  const data = sliceOf(source, dataStart, source.size - dataStart, "the data");
  return numpyArray(descr, (sizes.match(/\d+/g) ?? []).map(Number), fortran === "True", data);
}

export function readNpz(entries: ZipEntries): SavedValue {
  const arrays = new Map<SavedValue, SavedValue>();
  for (const [name, open] of entries) {
    if (!name.endsWith(".npy")) continue;
    try {
      arrays.set(name.slice(0, -".npy".length), readNpy(open()));
    } catch (error) {
      if (!isDiagError(error)) throw error;
      arrays.set(name.slice(0, -".npy".length), { kind: "unreadable", error });
    }
  }
  return { kind: "dict", entries: arrays };
}

/** A dense array whose type is a `descr` such as "<f4". */
export function numpyArray(descr: string, shape: readonly number[], fortran: boolean, data: ByteSource): StoredTensor {
  const dtype = numpyDtype(descr, data.name);
  const exact = sliceOf(data, 0, elementCount(shape) * DTYPE_INFO[dtype].bytes, "the array's data");
  const storage = descr.startsWith(">") ? byteSwapped(exact, dtype) : exact;

  const strides = (fortran ? columnMajorStrides : rowMajorStrides)(shape);
  return storedTensor({ dtype, shape, strides, offset: 0, storage });
}

function numpyDtype(descr: string, subject: string): DType {
  const [, kind = "", size = ""] = /^[<>|=]?([a-zA-Z])(\d*)/.exec(descr) ?? [];
  if (kind === "b" && size === "1") return "bool";
  // ml_dtypes saves bfloat16 as two opaque bytes, and nothing else in use does.
  if (kind === "V" && size === "2") return "bfloat16";
  const name = `${KINDS[kind]}${8 * Number(size)}`;
  if (isDType(name)) return name;
  const found = kind === "O" ? "Python objects" : `the NumPy type "${descr}"`;
  throw new DiagError("unsupported", `${subject}: holds an array of ${found}, not of numbers that can be read`);
}

function malformed(source: ByteSource): DiagError {
  return new DiagError("wrong_format", `${source.name}: the npy header is damaged`);
}
