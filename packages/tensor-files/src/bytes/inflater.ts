import { closeSync, readSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { DiagError, fileError, isDiagError } from "@diag/calls";
import { openNamelessFile } from "@diag/io/node";
import { Inflate } from "fflate/browser";
import { type ByteSource, readRange } from "./byte-source.ts";

// Deflate cannot pack tighter than this, so a larger claim is false.
const MAX_RATIO = 1032;
// Small steps bound what one of them can expand to.
const STEP_BYTES = 2 ** 13;
const IN_MEMORY_BYTES = 2 ** 20;

/**
 * Random access to an archive's deflated entries, in flat memory. The start of the entry last read is kept in
 * memory; an entry read beyond that is inflated once into a nameless temporary file.
 */
export class Inflater {
  private recent: { packed: ByteSource; bytes: Uint8Array } | undefined;
  private spill: { descriptor: number; size: number; starts: Map<ByteSource, number> } | undefined;

  /** The `size` bytes that `packed` inflates to. */
  source(packed: ByteSource, size: number): ByteSource {
    if (size > (packed.size + 1) * MAX_RATIO) {
      throw new DiagError("truncated", `${packed.name}: ${packed.size} compressed bytes cannot hold ${size}`);
    }
    const read = (into: Uint8Array, position: number): void => {
      const end = position + into.length;
      if (end > IN_MEMORY_BYTES) this.readSpilled(packed, size, into, position);
      else into.set(this.head(packed, size, end).subarray(position, end));
    };
    return { name: packed.name, size, read };
  }

  close(): void {
    if (this.spill) closeSync(this.spill.descriptor);
    this.spill = undefined;
    this.recent = undefined;
  }

  private head(packed: ByteSource, size: number, neededBytes: number): Uint8Array {
    if (this.recent?.packed !== packed || this.recent.bytes.length < neededBytes) {
      const pieces: Uint8Array[] = [];
      // Only a header is wanted at first; later reads double the reach.
      const length = Math.min(size, IN_MEMORY_BYTES, 2 * neededBytes);
      inflate(packed, length, (piece) => pieces.push(piece.slice()));
      this.recent = { packed, bytes: Buffer.concat(pieces) };
    }
    return this.recent.bytes;
  }

  private readSpilled(packed: ByteSource, size: number, into: Uint8Array, position: number): void {
    try {
      this.spill ??= { descriptor: openNamelessFile(), size: 0, starts: new Map() };
      const spill = this.spill;
      const start = spill.starts.get(packed) ?? spill.size;
      if (!spill.starts.has(packed)) {
        inflate(packed, size, (piece) => {
          writeFileSync(spill.descriptor, piece);
          spill.size += piece.length;
        });
        spill.starts.set(packed, start);
      }
      for (let done = 0; done < into.length; ) {
        done += readSync(spill.descriptor, into, done, Math.min(into.length - done, 2 ** 30), start + position + done);
      }
    } catch (error) {
      this.close();
      const fault = fileError(tmpdir(), error);
      if (fault === error || !isDiagError(fault)) throw error;
      const cause = `cannot be unpacked in the temp folder (${fault.message}); set TMPDIR to another`;
      throw new DiagError("io_error", `${packed.name}: ${cause}`, { cause: error });
    }
  }
}

/** Hands the first `length` inflated bytes to `take`. Node's zlib has no synchronous streaming form. */
function inflate(packed: ByteSource, length: number, take: (piece: Uint8Array) => void): void {
  let missing = length;
  const stream = new Inflate((piece) => {
    take(piece.subarray(0, missing));
    missing = Math.max(0, missing - piece.length);
  });
  for (let position = 0; missing > 0 && position < packed.size; position += STEP_BYTES) {
    const step = readRange(packed, position, Math.min(STEP_BYTES, packed.size - position), "a compressed entry");
    try {
      stream.push(step, position + STEP_BYTES >= packed.size);
    } catch (cause) {
      if (isDiagError(cause) || (cause instanceof Error && "syscall" in cause)) throw cause;
      throw new DiagError("wrong_format", `${packed.name}: a compressed entry is damaged`, { cause });
    }
  }
  if (missing > 0) throw new DiagError("truncated", `${packed.name}: a compressed entry ends ${missing} bytes early`);
}
