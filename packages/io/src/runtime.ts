/** Room for bytes that are made on the way, such as an unpacked archive. They are appended, and read at any offset. */
export interface Spill {
  /** The bytes appended so far. */
  readonly size: number;
  /** The bytes are copied. */
  append(bytes: Uint8Array): void;
  /** Fills all of `into`, from the byte at `position` on. */
  read(into: Uint8Array, position: number): void;
  /** Set once the bytes lie in a file. */
  readonly descriptor?: number | undefined;
  /** Frees the room. */
  close(): void;
}

/** What Node does better than portable code can. Bytes from the disk carry it. */
export interface Runtime {
  /** Makes an empty one. */
  newSpill(): Spill;
  /** zlib's own, which is some three times as fast. Fails as `gunzipPieces` does. */
  gunzip(pieces: Iterable<Uint8Array>, path: string): AsyncIterable<Uint8Array>;
  /** The same in one piece, of at most `maxBytes`. */
  gunzipWhole(packed: Uint8Array, path: string, maxBytes: number): Uint8Array<ArrayBuffer>;
}

const PAGE_BYTES = 2 ** 18;

export function newSpill(runtime: Runtime | undefined): Spill {
  return runtime ? runtime.newSpill() : new MemorySpill();
}

class MemorySpill implements Spill {
  size = 0;
  #pages: Uint8Array[] = [];

  append(bytes: Uint8Array): void {
    while (this.#pages.length * PAGE_BYTES < this.size + bytes.length) this.#pages.push(new Uint8Array(PAGE_BYTES));
    for (const [part, done] of this.#parts(this.size, bytes.length)) part.set(bytes.subarray(done, done + part.length));
    this.size += bytes.length;
  }

  read(into: Uint8Array, position: number): void {
    for (const [part, done] of this.#parts(position, into.length)) into.set(part, done);
  }

  close(): void {
    this.#pages = [];
  }

  /** A range, as a view of each page that it touches, with that view's offset in the range. */
  *#parts(start: number, length: number): Generator<[Uint8Array, number]> {
    let done = 0;
    for (const page of this.#pages.slice(Math.floor(start / PAGE_BYTES), Math.ceil((start + length) / PAGE_BYTES))) {
      const offset = (start + done) % PAGE_BYTES;
      const part = page.subarray(offset, offset + length - done);
      yield [part, done];
      done += part.length;
    }
    if (done < length) throw new RangeError("a spill was read past its end, or after it was closed");
  }
}
