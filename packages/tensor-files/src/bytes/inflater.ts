import { DiagError } from "@diag/calls";
import { type Bytes, concatBytes, newSpill, piecesOf, type Spill } from "@diag/io";
import { Inflate } from "pako";

// Deflate cannot pack tighter than this, so a larger claim is false.
const MAX_RATIO = 1032;
// Small steps bound what one of them can expand to.
const STEP_BYTES = 2 ** 13;
const PIECE_BYTES = 2 ** 16;
const IN_MEMORY_BYTES = 2 ** 20;

/**
 * Random access to an archive's deflated entries, in flat memory. The start of the entry last read is kept in
 * memory; an entry read beyond that is inflated once into a spill.
 */
export class Inflater {
  private recent: { packed: Bytes; bytes: Uint8Array } | undefined;
  private spill: { room: Spill; starts: Map<Bytes, number> } | undefined;

  /** The `size` bytes that `packed` inflates to. */
  source(packed: Bytes, size: number): Bytes {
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
    this.spill?.room.close();
    this.spill = undefined;
    this.recent = undefined;
  }

  private head(packed: Bytes, size: number, neededBytes: number): Uint8Array {
    if (this.recent?.packed !== packed || this.recent.bytes.length < neededBytes) {
      const pieces: Uint8Array[] = [];
      // Only a header is wanted at first; later reads double the reach.
      const length = Math.min(size, IN_MEMORY_BYTES, 2 * neededBytes);
      inflate(packed, length, (piece) => pieces.push(piece));
      this.recent = { packed, bytes: concatBytes(pieces) };
    }
    return this.recent.bytes;
  }

  private readSpilled(packed: Bytes, size: number, into: Uint8Array, position: number): void {
    try {
      this.spill ??= { room: newSpill(packed.runtime), starts: new Map() };
      const { room, starts } = this.spill;
      const start = starts.get(packed) ?? room.size;
      if (!starts.has(packed)) inflate(packed, size, (piece) => room.append(piece));
      starts.set(packed, start);
      room.read(into, start + position);
    } catch (error) {
      this.close();
      throw error;
    }
  }
}

/** Hands the first `length` inflated bytes to `take`. Node's zlib has no synchronous streaming form. */
function inflate(packed: Bytes, length: number, take: (piece: Uint8Array) => void): void {
  let missing = length;
  const stream = new Inflate({ raw: true, chunkSize: Math.min(length + 1, PIECE_BYTES) });
  stream.onData = (piece) => {
    take(piece.subarray(0, missing));
    missing = Math.max(0, missing - piece.length);
  };
  for (const step of piecesOf(packed, STEP_BYTES)) {
    stream.push(step);
    if (missing === 0) return;
    if (stream.err !== 0) throw new DiagError("wrong_format", `${packed.name}: a compressed entry is damaged`);
  }
  if (missing > 0) throw new DiagError("truncated", `${packed.name}: a compressed entry ends ${missing} bytes early`);
}
