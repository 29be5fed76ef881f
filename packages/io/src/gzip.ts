// Source: https://www.rfc-editor.org/rfc/rfc1952
import { DiagError } from "@diag/calls";
import { Inflate } from "pako";
import { type Bytes, piecesOf, readRange } from "./bytes.ts";

// Deflate expands by at most 1032, so a step of this size makes at most 17 MB.
const STEP_BYTES = 2 ** 14;

export function isGzip(bytes: Bytes): boolean {
  if (bytes.size < 3) return false;
  const [first, second, method] = readRange(bytes, 0, 3, "the header");
  return first === 0x1f && second === 0x8b && method === 8;
}

/** What the bytes unpack to. Throws `truncated` or `wrong_format`, after all that could be read. */
export function* gunzipPieces(bytes: Bytes, stepBytes: number = STEP_BYTES): Generator<Uint8Array> {
  const made: Uint8Array[] = [];
  const start = (): Inflate => Object.assign(new Inflate(), { onData: (piece: Uint8Array) => void made.push(piece) });
  let inflate = start();
  for (const piece of piecesOf(bytes, stepBytes)) {
    // A file may hold several members, and one may end just where a step does.
    if (inflate.ended && piece[0] === 0) return;
    if (inflate.ended) inflate = start();
    inflate.push(piece, 2);
    yield* made.splice(0);
    if (inflate.err !== 0) throw damagedGzip(bytes.name, false);
  }
  if (!inflate.ended) throw damagedGzip(bytes.name, true);
}

export function unpacksTooLarge(path: string, maxBytes: number): DiagError {
  return new DiagError("too_large", `${path}: unpacks to more than the limit of ${maxBytes} bytes`);
}

export function damagedGzip(path: string, isCut: boolean): DiagError {
  return isCut
    ? new DiagError("truncated", `${path}: the gzip data ends early. Was the file cut short?`)
    : new DiagError("wrong_format", `${path}: is a damaged gzip file`);
}
