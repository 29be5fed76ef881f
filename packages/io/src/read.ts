// The ways to read a source. All of them see through gzip, whatever the file's name.

import { DiagError, validate } from "@diag/calls";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import type * as z from "zod";
import { concatBytes, type OpenBytes, piecesOf, readRange } from "./bytes.ts";
import { gunzipPieces, isGzip, unpacksTooLarge } from "./gzip.ts";
import { newSpill, type Spill } from "./runtime.ts";
import type { Source } from "./source.ts";
import { decodeText, MAX_TEXT_BYTES, parseJson } from "./text.ts";

/** The most that one archive or gzip file may unpack to. */
export const MAX_UNPACKED_BYTES = 64 * 2 ** 30;
const MAX_WHOLE_BYTES = 2 ** 31 - 1;
// Larger pieces are no quicker, and leave more garbage between two collections.
const PIECE_BYTES = 2 ** 18;

/** Opens a source for reads at any offset. A gzipped one is unpacked first. The caller closes it. */
export function openSource(source: Source, maxBytes: number = Number.POSITIVE_INFINITY): OpenBytes {
  return unpacked(source.openStored(), maxBytes);
}

/** The first `length` bytes, or as many as can be read. It is quick for a source of any size. */
export function headOf(source: Source, length: number): Uint8Array {
  const stored = source.openStored();
  try {
    if (!isGzip(stored)) return readRange(stored, 0, Math.min(length, stored.size), "the head");
    const pieces: Uint8Array[] = [];
    let size = 0;
    for (const piece of untilDamage(gunzipPieces(stored, 2 ** 10))) {
      pieces.push(piece);
      size += piece.length;
      if (size >= length) break;
    }
    return concatBytes(pieces).subarray(0, length);
  } finally {
    stored.close();
  }
}

/** All of a source. One past `maxBytes` is refused with `too_large`, before it is read. */
export function bytesOf(source: Source, maxBytes: number = MAX_WHOLE_BYTES): Uint8Array<ArrayBuffer> {
  return readWhole(source, maxBytes, (size) => new Uint8Array(size));
}

/** Reads whole sources into one buffer, so that thousands of them leave no garbage. */
export class WholeReader {
  #buffer = new Uint8Array(0);

  /** As {@link bytesOf}, but the bytes are valid only until the next call. */
  read(source: Source, maxBytes: number = MAX_WHOLE_BYTES): Uint8Array<ArrayBuffer> {
    return readWhole(source, maxBytes, (size) => {
      if (size > this.#buffer.length)
        this.#buffer = new Uint8Array(Math.max(size, Math.ceil(1.25 * this.#buffer.length)));
      return this.#buffer.subarray(0, size);
    });
  }
}

/** A source from start to end, in flat memory. Damage is thrown after the pieces before it. */
export async function* streamOf(source: Source): AsyncGenerator<Uint8Array> {
  const stored = source.openStored();
  try {
    if (!isGzip(stored)) yield* piecesOf(stored, PIECE_BYTES);
    else yield* stored.runtime?.gunzip(piecesOf(stored, 2 ** 16), source.path) ?? gunzipPieces(stored);
  } finally {
    stored.close();
  }
}

/** Text that a user may have saved from any editor. Line endings are left as they are. */
export function textOf(source: Source, maxBytes: number = MAX_TEXT_BYTES): string {
  return decodeText(bytesOf(source, maxBytes));
}

/**
 * As {@link textOf}, in pieces, for a text of any size. `passesOver` is shown runs of whole lines in UTF-8, and those
 * for which it is true are left out, which spares decoding them.
 */
export async function* textStreamOf(
  source: Source,
  passesOver: (lines: Uint8Array) => boolean = () => false,
): AsyncGenerator<string> {
  const decoder = new TextDecoder(getBOMEncoding(headOf(source, 3)) ?? "utf-8");
  const decode = (bytes: Uint8Array): string => decoder.decode(bytes, { stream: true });
  for await (const piece of streamOf(source)) {
    const [from, to] = decoder.encoding === "utf-8" ? [piece.indexOf(10) + 1, piece.lastIndexOf(10) + 1] : [0, 0];
    yield decode(piece.subarray(0, from));
    yield decode(piece.subarray(from < to && passesOver(piece.subarray(from, to)) ? to : from));
  }
}

/** JSON, checked against `schema`. */
export function jsonOf<T>(source: Source, schema: z.ZodType<T>, maxBytes: number = MAX_TEXT_BYTES): T {
  return validate(schema, parseJson(textOf(source, maxBytes), source.path), source.path);
}

function readWhole(
  source: Source,
  maxBytes: number,
  allocate: (size: number) => Uint8Array<ArrayBuffer>,
): Uint8Array<ArrayBuffer> {
  const stored = source.openStored();
  let bytes = stored;
  try {
    if (stored.runtime && stored.size <= maxBytes && isGzip(stored))
      return stored.runtime.gunzipWhole(readRange(stored, 0, stored.size, "the file"), source.path, maxBytes);
    bytes = unpacked(stored, maxBytes);
    const whole = allocate(bytes.size);
    bytes.read(whole, 0);
    return whole;
  } finally {
    bytes.close();
  }
}

function unpacked(stored: OpenBytes, maxBytes: number): OpenBytes {
  try {
    if (isGzip(stored)) return openGunzipped(stored, Math.min(maxBytes, MAX_UNPACKED_BYTES));
    if (stored.size <= maxBytes) return stored;
    throw new DiagError("too_large", `${stored.name}: has ${stored.size} bytes, and the limit is ${maxBytes}`);
  } catch (error) {
    stored.close();
    throw error;
  }
}

function openGunzipped(stored: OpenBytes, maxBytes: number): OpenBytes {
  const { name, runtime } = stored;
  const unpack = (): Spill => {
    const fresh = newSpill(runtime);
    try {
      for (const piece of gunzipPieces(stored)) {
        fresh.append(piece);
        if (fresh.size > maxBytes) throw unpacksTooLarge(name, maxBytes);
      }
      return fresh;
    } catch (error) {
      fresh.close();
      throw error;
    } finally {
      stored.close();
    }
  };
  let spill: Spill | undefined = unpack();
  return {
    name,
    runtime,
    size: spill.size,
    read(into, position) {
      spill ??= unpack();
      spill.read(into, position);
    },
    close() {
      spill?.close();
      spill = undefined;
    },
  };
}

/** The head only says what a file is. Whoever then reads it meets the damage. */
function* untilDamage(pieces: Iterable<Uint8Array>): Generator<Uint8Array> {
  try {
    yield* pieces;
  } catch (error) {
    if (!(error instanceof DiagError)) throw error;
  }
}
