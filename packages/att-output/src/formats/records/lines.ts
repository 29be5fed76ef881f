import { DiagError } from "@diag/calls";
import { headOf, type Source, streamOf } from "@diag/io";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { MAX_JSON_BYTES } from "../json/limits.ts";

const NEWLINE = 0x0a;
const FIRST_LINE_BYTES = 2 ** 16;

/** The lines of a text file, as UTF-8. Each is valid until the next. `onBytes` counts the bytes as they are stored. */
export function linesOf(file: Source, onBytes: (done: number) => void): AsyncGenerator<Uint8Array> {
  const encoding = getBOMEncoding(headOf(file, 3));
  const pieces = streamOf(watched(file, onBytes));
  return splitLines(encoding ? toUtf8(pieces, encoding) : pieces, file.path);
}

export async function* splitLines(chunks: AsyncIterable<Uint8Array>, subject: string): AsyncGenerator<Uint8Array> {
  let line = new Uint8Array(FIRST_LINE_BYTES);
  let used = 0;
  const append = (piece: Uint8Array): void => {
    const needed = used + piece.length;
    if (needed > MAX_JSON_BYTES) throw new DiagError("too_large", `${subject}: a line is longer than 1 GiB`);
    if (needed > line.length) {
      const earlier = line.subarray(0, used);
      line = new Uint8Array(Math.ceil(1.5 * needed));
      line.set(earlier);
    }
    line.set(piece, used);
    used = needed;
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      append(chunk.subarray(start, end));
      yield line.subarray(0, used);
      used = 0;
      start = end + 1;
    }
    append(chunk.subarray(start));
  }
  if (used > 0) yield line.subarray(0, used);
}

function watched(file: Source, onBytes: (done: number) => void): Source {
  return {
    ...file,
    openStored() {
      const stored = file.openStored();
      const read = (into: Uint8Array, position: number): void => {
        stored.read(into, position);
        onBytes(position + into.length);
      };
      return { name: stored.name, size: stored.size, runtime: stored.runtime, read, close: () => stored.close() };
    },
  };
}

async function* toUtf8(chunks: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<Uint8Array> {
  const [decoder, encoder] = [new TextDecoder(encoding), new TextEncoder()];
  for await (const chunk of chunks) yield encoder.encode(decoder.decode(chunk, { stream: true }));
}
