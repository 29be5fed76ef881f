import { DiagError } from "@diag/calls";
import { DTYPE_INFO, type DType, partDtype } from "../dtype.ts";

/** Bytes that are read on demand. */
export interface ByteSource {
  /** For messages: the file's path. */
  readonly name: string;
  readonly size: number;
  /** Fills `into` from `position` on. A source of elements must be read in whole elements. */
  read(into: Uint8Array, position: number): void;
}

export function memorySource(bytes: Uint8Array, name: string): ByteSource {
  return {
    name,
    size: bytes.length,
    read: (into, position) => into.set(bytes.subarray(position, position + into.length)),
  };
}

/** A part of `source`. Throws `truncated` if the source ends before `what` does. */
export function sliceOf(source: ByteSource, start: number, size: number, what: string): ByteSource {
  requireRange(source, start, size, what);
  return { name: source.name, size, read: (into, position) => source.read(into, start + position) };
}

/** Reads a range into a new buffer, which is allocated only once the source is known to hold that much. */
export function readRange(source: ByteSource, start: number, size: number, what: string): Buffer {
  requireRange(source, start, size, what);
  const bytes = Buffer.allocUnsafe(size);
  source.read(bytes, start);
  return bytes;
}

/** A source whose bytes pass through `change` after every read. */
export function mapSource(source: ByteSource, change: (bytes: Uint8Array) => void): ByteSource {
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
export function byteSwapped(source: ByteSource, dtype: DType): ByteSource {
  const width = DTYPE_INFO[partDtype(dtype)].bytes;
  if (width === 1) return source;
  const swap = width === 2 ? "swap16" : width === 4 ? "swap32" : "swap64";
  return mapSource(source, (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)[swap]());
}

function requireRange(source: ByteSource, start: number, size: number, what: string): void {
  if (start >= 0 && size >= 0 && start + size <= source.size) return;
  const cause = `${what} ends at byte ${start + size}, but there are only ${source.size}`;
  throw new DiagError("truncated", `${source.name}: ${cause}. Was the file cut short?`);
}
