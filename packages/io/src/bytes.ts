import { DiagError } from "@diag/calls";
import type { Runtime } from "./runtime.ts";

/** Bytes that are read on demand. */
export interface Bytes {
  /** For messages: the file's path. */
  readonly name: string;
  /** In bytes. */
  readonly size: number;
  /** Fills all of `into`, from `position` on. */
  read(into: Uint8Array, position: number): void;
  /** What unpacks these bytes, and holds the result. Default: the portable one, in memory. */
  readonly runtime?: Runtime | undefined;
}

export interface OpenBytes extends Bytes {
  /** Frees the descriptor and buffers. The bytes can still be read afterwards, and it can then be called again. */
  close(): void;
}

export function memoryBytes(bytes: Uint8Array, name: string): Bytes {
  return {
    name,
    size: bytes.length,
    read: (into, position) => into.set(bytes.subarray(position, position + into.length)),
  };
}

/** A part of `bytes`. Throws `truncated` if they end before `what` does. */
export function sliceOf(bytes: Bytes, start: number, size: number, what: string): Bytes {
  requireRange(bytes, start, size, what);
  return {
    name: bytes.name,
    size,
    runtime: bytes.runtime,
    read: (into, position) => bytes.read(into, start + position),
  };
}

/** Reads a range into a new array, which is allocated only once the bytes are known to reach that far. */
export function readRange(bytes: Bytes, start: number, size: number, what: string): Uint8Array<ArrayBuffer> {
  requireRange(bytes, start, size, what);
  const range = new Uint8Array(size);
  bytes.read(range, start);
  return range;
}

/** All the bytes, in new arrays of at most `pieceBytes`. */
export function* piecesOf(bytes: Bytes, pieceBytes: number): Generator<Uint8Array<ArrayBuffer>> {
  for (let start = 0; start < bytes.size; start += pieceBytes) {
    yield readRange(bytes, start, Math.min(pieceBytes, bytes.size - start), "a piece");
  }
}

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((size, { length }) => size + length, 0));
  let position = 0;
  for (const piece of pieces) {
    whole.set(piece, position);
    position += piece.length;
  }
  return whole;
}

function requireRange(bytes: Bytes, start: number, size: number, what: string): void {
  if (start >= 0 && size >= 0 && start + size <= bytes.size) return;
  const cause = `${what} ends at byte ${start + size}, but there are only ${bytes.size}`;
  throw new DiagError("truncated", `${bytes.name}: ${cause}. Was the file cut short?`);
}
