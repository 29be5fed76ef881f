import { DiagError, isDiagError } from "@diag/calls";
import { newSpill, type Runtime, type Spill } from "@diag/io";

// Enough for the tables of most captures, which then never touch a disk.
const MEMORY_BYTES = 8 * 2 ** 20;
// Most captures are small, and claiming all the memory at once would set off a full garbage collection for each.
const FIRST_BYTES = 2 ** 18;

/** Append-only scratch space that keeps memory flat: past `memoryBytes` it moves to the runtime's spill. */
export class Spool {
  readonly #runtime: Runtime | undefined;
  readonly #memoryBytes: number;
  #tail: Uint8Array;
  #tailBytes = 0;
  #spill: Spill;

  constructor(runtime: Runtime | undefined, memoryBytes: number) {
    this.#runtime = runtime;
    this.#memoryBytes = memoryBytes;
    this.#tail = new Uint8Array(Math.min(memoryBytes, FIRST_BYTES));
    this.#spill = newSpill(runtime);
  }

  /** Stores the arrays end to end, and gives the offset to read them from. */
  append(...arrays: ArrayBufferView[]): number {
    const offset = this.#spill.size + this.#tailBytes;
    // What is appended together lies wholly in the spill or wholly in the tail.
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
  read(offset: number, ...arrays: ArrayBufferView[]): void {
    const spilled = this.#spill.size;
    let at = offset;
    for (const bytes of arrays.map(bytesOf)) {
      if (offset < spilled) this.#spill.read(bytes, at);
      else bytes.set(this.#tail.subarray(at - spilled, at - spilled + bytes.length));
      at += bytes.length;
    }
  }

  /** Forgets all that it holds, and frees the spill. */
  clear(): void {
    this.#tailBytes = 0;
    this.#spill.close();
    this.#spill = newSpill(this.#runtime);
  }

  #write(bytes: Uint8Array): void {
    try {
      this.#spill.append(bytes);
    } catch (cause) {
      if (!isDiagError(cause)) throw cause;
      const message = `${cause.message}, so it cannot hold scratch data. TMPDIR names another place`;
      throw new DiagError("no_scratch_space", message, { cause });
    }
  }
}

export async function withSpool<T>(
  runtime: Runtime | undefined,
  work: (spool: Spool) => Promise<T>,
  memoryBytes = MEMORY_BYTES,
): Promise<T> {
  const spool = new Spool(runtime, memoryBytes);
  try {
    return await work(spool);
  } finally {
    spool.clear();
  }
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
