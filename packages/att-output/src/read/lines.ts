import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { DiagError, fileError, systemCode } from "@diag/calls";
import { MAX_JSON_BYTES, readHead } from "./file-bytes.ts";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 16;

/** The lines of a text file that may be gzipped or in UTF-16, as UTF-8. Each is valid until the next. */
export async function* readFileLines(path: string, onBytes: (bytesRead: number) => void): AsyncGenerator<Buffer> {
  const head = readHead(path, 2).toString("hex");
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  // The gunzip stream passes on the errors of both.
  const content = head === "1f8b" ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) : file;
  const utf16 = { fffe: "utf-16le", feff: "utf-16be" }[head];
  try {
    for await (const line of splitLines(utf16 ? toUtf8(content, utf16) : content, path)) {
      yield line;
      onBytes(file.bytesRead);
    }
  } catch (cause) {
    const code = systemCode(cause);
    if (code === "Z_BUF_ERROR") throw new DiagError("truncated", `${path}: the gzip data ends early`, { cause });
    if (code?.startsWith("Z_")) throw new DiagError("wrong_format", `${path}: the gzip data is damaged`, { cause });
    throw fileError(path, cause);
  } finally {
    file.destroy();
  }
}

export async function* splitLines(chunks: AsyncIterable<Buffer>, subject: string): AsyncGenerator<Buffer> {
  let line = Buffer.allocUnsafe(CHUNK_BYTES);
  let used = 0;
  const append = (piece: Buffer): void => {
    const needed = used + piece.length;
    if (needed > MAX_JSON_BYTES) throw new DiagError("too_large", `${subject}: a line is longer than 1 GiB`);
    if (needed > line.length) line = Buffer.concat([line.subarray(0, used)], Math.ceil(1.5 * needed));
    used += piece.copy(line, used);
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

async function* toUtf8(chunks: Readable, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
