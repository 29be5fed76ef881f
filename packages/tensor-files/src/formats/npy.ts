// "\x93NUMPY", major, minor, the header's length (u16 in version 1, else u32), a Python dict literal, the data:
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
// Source: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
import { DiagError } from "@diag/calls";
import { type Bytes, hasMagic, readRange, sliceOf } from "@diag/io";
import { byteSwapped, readFields, utf8 } from "../bytes/views.ts";
import { DTYPE_INFO, type DType, isDType } from "../model/dtype.ts";
import { columnMajorStrides, elementCount, rowMajorStrides } from "../model/shape.ts";
import { type StoredTensor, storedTensor } from "../model/stored-tensor.ts";
import type { FileFormat } from "./format.ts";

const NPY_MAGIC = "\x93NUMPY";
// Far more than 64 dims need. NumPy itself stops at 10,000.
const MAX_HEADER_BYTES = 2 ** 16;
const KINDS: Readonly<Record<string, string>> = { i: "int", u: "uint", f: "float", c: "complex" };

export const npy: FileFormat<"npy"> = {
  id: "npy",
  name: "an npy file",
  fileNames: /\.npy$/i,
  recognise: ({ bytes }) => hasMagic(bytes, NPY_MAGIC),
  read: ({ bytes }) => readNpy(bytes),
};

export function readNpy(source: Bytes): StoredTensor {
  const start = readFields(source, 0, 12, "the npy header");
  const major = start.getUint8(6);
  if (!hasMagic(new Uint8Array(start.buffer, 0, 6), NPY_MAGIC)) throw malformed(source);
  if (major < 1 || major > 3) throw new DiagError("unsupported", `${source.name}: npy version ${major} is not known`);
  const [headerStart, headerBytes] = major === 1 ? [10, start.getUint16(8, true)] : [12, start.getUint32(8, true)];
  if (headerBytes > MAX_HEADER_BYTES) throw new DiagError("too_large", `${source.name}: the npy header exceeds 64 KiB`);
  const header = utf8(readRange(source, headerStart, headerBytes, "the npy header"));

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

/** A dense array whose type is a `descr` such as "<f4". */
export function numpyArray(descr: string, shape: readonly number[], fortran: boolean, data: Bytes): StoredTensor {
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

function malformed(source: Bytes): DiagError {
  return new DiagError("wrong_format", `${source.name}: the npy header is damaged`);
}
