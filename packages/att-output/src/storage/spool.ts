import { closeSync, readvSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { DiagError } from "@diag/calls";
import { openNamelessFile } from "@diag/io/node";

const MEMORY_BYTES = 8 * 2 ** 20;
// Most captures are small, and claiming all the memory at once would set off a full garbage collection for each.
const FIRST_BYTES = 2 ** 18;

/** Append-only scratch space that keeps memory flat: past `memoryBytes` it moves to a temporary file. */
export class Spool {
  readonly #memoryBytes: number;
  #tail: Uint8Array;
  #tailBytes = 0;
  #fileBytes = 0;
  #file: number | undefined;

  constructor(memoryBytes: number) {
    this.#memoryBytes = memoryBytes;
    this.#tail = new Uint8Array(Math.min(memoryBytes, FIRST_BYTES));
  }

  /** Stores the arrays end to end, and gives the offset to read them from. */
  append(...arrays: ArrayBufferView[]): number {
    const offset = this.#fileBytes + this.#tailBytes;
    // What was appended together lies wholly in the file or wholly in memory, so one call reads it back.
    const size = arrays.reduce((sum, { byteLength }) => sum + byteLength, 0);
    if (this.#tailBytes + size > this.#tail.length && this.#tail.length < this.#memoryBytes) {
      const first = this.#tail;
      this.#tail = new Uint8Array(this.#memoryBytes);
      this.#tail.set(first);
    }
    if (this.#tailBytes + size > this.#tail.length) {
      this.#write(this.#tail.subarray(0, this.#tailBytes));
      this.#tailBytes = 0;
    }
    for (const bytes of arrays.map(bytesOf)) {
      if (size > this.#tail.length) this.#write(bytes);
      else {
        this.#tail.set(bytes, this.#tailBytes);
        this.#tailBytes += bytes.length;
      }
    }
    return offset;
  }

  /** Fills arrays of the same sizes as those that were appended at `offset`. */
  read(offset: number, ...arrays: NodeJS.ArrayBufferView[]): void {
    if (this.#file !== undefined && offset < this.#fileBytes) {
      readvSync(this.#file, arrays, offset);
      return;
    }
    let at = offset - this.#fileBytes;
    for (const bytes of arrays.map(bytesOf)) {
      bytes.set(this.#tail.subarray(at, at + bytes.length));
      at += bytes.length;
    }
  }

  /** Forgets all that it holds, and deletes the file. */
  clear(): void {
    this.#tailBytes = this.#fileBytes = 0;
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #write(bytes: Uint8Array): void {
    try {
      this.#file ??= openNamelessFile();
      for (let done = 0; done < bytes.length; ) done += writeSync(this.#file, bytes, done);
      this.#fileBytes += bytes.length;
    } catch (error) {
      const reason = error instanceof Error ? error.message : error;
      const message = `${tmpdir()}: cannot hold scratch data (${reason}). TMPDIR names another place`;
      throw new DiagError("no_scratch_space", message, { cause: error });
    }
  }
}

export async function withSpool<T>(work: (spool: Spool) => Promise<T>, memoryBytes = MEMORY_BYTES): Promise<T> {
  const spool = new Spool(memoryBytes);
  try {
    return await work(spool);
  } finally {
    spool.clear();
  }
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
