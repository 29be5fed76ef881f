import { type Bytes, readRange, sliceOf } from "@diag/io";
import { DTYPE_INFO, type DType, partDtype } from "../model/dtype.ts";

// A byte order mark inside a header is part of a name.
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

export function utf8(bytes: Uint8Array): string {
  return UTF8.decode(bytes);
}

// An ArrayBuffer for each header of thousands of files would cost a tenth of their time.
const fields = new Uint8Array(2 ** 12);

/** A range whose fields are to be read as numbers. It is valid until the next call. */
export function readFields(bytes: Bytes, start: number, size: number, what: string): DataView {
  if (size > fields.length) return new DataView(readRange(bytes, start, size, what).buffer);
  sliceOf(bytes, start, size, what).read(fields.subarray(0, size), 0);
  return new DataView(fields.buffer, 0, size);
}

/** Bytes that pass through `change` after every read. They must be read in whole elements. */
export function mapBytes(source: Bytes, change: (bytes: Uint8Array) => void): Bytes {
  return {
    name: source.name,
    size: source.size,
    read(into, position) {
      source.read(into, position);
      change(into);
    },
  };
}

/** Big-endian elements, read as little-endian ones. */
export function byteSwapped(source: Bytes, dtype: DType): Bytes {
  const width = DTYPE_INFO[partDtype(dtype)].bytes;
  if (width === 1) return source;
  return mapBytes(source, (bytes) => {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0; at < bytes.length; at += width) {
      if (width === 2) view.setUint16(at, view.getUint16(at), true);
      else if (width === 4) view.setUint32(at, view.getUint32(at), true);
      else view.setBigUint64(at, view.getBigUint64(at), true);
    }
  });
}
