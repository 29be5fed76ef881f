import { closeSync, readSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { DiagError, fileError, isDiagError, systemCode } from "@diag/calls";
import { damagedGzip, unpacksTooLarge } from "../gzip.ts";
import { newSpill, type Runtime, type Spill } from "../runtime.ts";
import { openNamelessFile } from "./write/scratch.ts";

// Linux reads at most 2 GiB in one call.
const MAX_READ_BYTES = 2 ** 30;
// Small things stay in memory, and so need no temporary folder.
const IN_MEMORY_BYTES = 4 * 2 ** 20;

export const NODE_RUNTIME: Runtime = {
  newSpill: () => new FileSpill(),
  async *gunzip(pieces, path) {
    const { pipeline } = process.getBuiltinModule("node:stream");
    const { createGunzip } = process.getBuiltinModule("node:zlib");
    try {
      yield* pipeline(pieces, createGunzip({ chunkSize: 2 ** 18 }), () => undefined);
    } catch (error) {
      throw isDiagError(error) ? error : damagedGzip(path, systemCode(error) === "Z_BUF_ERROR");
    }
  },
  gunzipWhole(packed, path, maxBytes) {
    try {
      const { gunzipSync } = process.getBuiltinModule("node:zlib");
      const { buffer, byteOffset, length } = gunzipSync(packed, { maxOutputLength: maxBytes, chunkSize: 2 ** 18 });
      return new Uint8Array(buffer.slice(byteOffset, byteOffset + length));
    } catch (error) {
      if (systemCode(error) === "ERR_BUFFER_TOO_LARGE") throw unpacksTooLarge(path, maxBytes);
      throw damagedGzip(path, systemCode(error) === "Z_BUF_ERROR");
    }
  },
};

/** Gives the number of bytes read, which is short only at the end of the file. */
export function readUpTo(descriptor: number, into: Uint8Array, position: number): number {
  let done = 0;
  for (let length = -1; length !== 0 && done < into.length; done += length) {
    length = readSync(descriptor, into, done, Math.min(into.length - done, MAX_READ_BYTES), position + done);
  }
  return done;
}

/** Its first bytes lie in memory, and all move into a nameless temporary file once there are more. */
class FileSpill implements Spill {
  size = 0;
  readonly #memory = newSpill(undefined);
  #descriptor: number | undefined;

  append(bytes: Uint8Array): void {
    try {
      if (this.#descriptor === undefined && this.size + bytes.length > IN_MEMORY_BYTES) {
        const earlier = new Uint8Array(this.size);
        this.#memory.read(earlier, 0);
        this.#descriptor = openNamelessFile();
        writeFileSync(this.#descriptor, earlier);
        this.#memory.close();
      }
      if (this.#descriptor === undefined) this.#memory.append(bytes);
      else writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      const fault = fileError(tmpdir(), error);
      if (!isDiagError(fault)) throw fault;
      // With the system's own code, a reader would take this for a fault of its input.
      const message = `the temp folder cannot be used (${fault.message}); set TMPDIR to another`;
      throw new DiagError("no_scratch_space", message, { cause: error });
    }
    this.size += bytes.length;
  }

  read(into: Uint8Array, position: number): void {
    if (this.#descriptor === undefined) this.#memory.read(into, position);
    else readUpTo(this.#descriptor, into, position);
  }

  get descriptor(): number | undefined {
    return this.#descriptor;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#memory.close();
  }
}
