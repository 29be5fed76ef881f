import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { DiagError, type DiagErrorCode, fileError, isDiagError } from "@diag/calls";
import type { Dump } from "../model/dump.ts";
import { notADump } from "./dump-fields.ts";
import { Interner } from "./interner.ts";
import { parseDump, sniffEncoding } from "./parse-dump.ts";

/** A dump of the default 2000 entries has about 1 MB. */
export const MAX_DUMP_BYTES = 500 * 2 ** 20;
// Enough to unpack the start of a gzip file.
const HEAD_BYTES = 1024;

/** Plain data, so that it can leave a worker thread. */
export type ReadResult = { readonly dump: Dump } | { readonly code: DiagErrorCode; readonly message: string };

/** Runs `read`, and turns bad input into a result: one bad dump must not end the analysis. */
export function attemptRead(read: () => Dump): ReadResult {
  try {
    return { dump: read() };
  } catch (error) {
    if (!isDiagError(error)) throw error;
    return { code: error.code, message: error.message };
  }
}

export function mapRankLists(result: ReadResult, map: (ranks: string) => string): ReadResult {
  if (!("dump" in result)) return result;
  const configs = result.dump.configs.map((config) => ({ ...config, ranks: map(config.ranks) }));
  return { dump: { ...result.dump, configs } };
}

/** Of a cut file, this gives what is there. */
function gunzip(bytes: Uint8Array, path: string): Uint8Array {
  try {
    return gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_DUMP_BYTES });
  } catch (cause) {
    if (cause instanceof RangeError)
      throw new DiagError("too_large", `${path}: unpacks to more than the limit of ${MAX_DUMP_BYTES} bytes`);
    throw new DiagError("wrong_format", `${path}: is a damaged gzip file`, { cause });
  }
}

/** Reads dump files one after another, through one buffer. It blocks, so it is for small files and worker threads. */
export class DumpFileReader {
  private buffer = Buffer.allocUnsafeSlow(HEAD_BYTES);
  private readonly interner = new Interner();

  read(path: string): ReadResult {
    return attemptRead(() => parseDump(this.readBytes(path), path, this.interner));
  }

  private readBytes(path: string): Uint8Array {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(path, "r");
      const head = this.fill(descriptor, HEAD_BYTES);
      const isGzip = head[0] === 0x1f && head[1] === 0x8b;
      const unpack = (bytes: Uint8Array): Uint8Array => (isGzip ? gunzip(bytes, path) : bytes);
      // Logs and checkpoints often lie beside the dumps, and can be huge.
      if (head.length > 0 && !sniffEncoding(unpack(head))) throw notADump(path);
      const { size } = fstatSync(descriptor);
      if (size > MAX_DUMP_BYTES) {
        throw new DiagError("too_large", `${path}: has ${size} bytes, and the limit is ${MAX_DUMP_BYTES}`);
      }
      if (size > this.buffer.length) this.buffer = Buffer.allocUnsafeSlow(Math.ceil(1.25 * size));
      return unpack(this.fill(descriptor, size));
    } catch (error) {
      throw fileError(path, error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  private fill(descriptor: number, length: number): Uint8Array {
    let filled = 0;
    while (filled < length) {
      const read = readSync(descriptor, this.buffer, filled, length - filled, filled);
      if (read === 0) break;
      filled += read;
    }
    return this.buffer.subarray(0, filled);
  }
}
