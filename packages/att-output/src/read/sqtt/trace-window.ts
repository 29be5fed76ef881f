import type { OpenFile } from "../file-bytes.ts";

const WINDOW_BYTES = 2 ** 17;
// A token that starts inside the window is at most this long, and so can be read whole.
const OVERLAP_BYTES = 32;

/** The part of a raw trace that is in memory. Past the end of the file it holds zeros. */
export class TraceWindow {
  readonly file: OpenFile;
  readonly bytes = Buffer.alloc(WINDOW_BYTES + OVERLAP_BYTES);
  readonly view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
  /** The position in the file of `bytes[0]`. */
  start = 0;
  /** Tokens that start before this index belong to this window. */
  limit = 0;
  /** How many of `bytes` come from the file. */
  filled = 0;

  constructor(file: OpenFile) {
    this.file = file;
  }

  load(position: number): this {
    this.start = position;
    this.filled = this.file.read(this.bytes, position).length;
    this.limit = Math.min(this.filled, WINDOW_BYTES);
    this.bytes.fill(0, this.filled);
    return this;
  }

  countZeros(): number {
    const { bytes, limit } = this;
    let zeros = 0;
    for (let at = 0; at < limit; at++) if (bytes[at] === 0) zeros++;
    return zeros;
  }
}

/** Up to 53 bits, counted from the low bit of the first byte. */
export function bitField(bytes: Uint8Array, firstBit: number, width: number): number {
  let value = 0;
  for (let done = 0, scale = 1; done < width; ) {
    const bit = firstBit + done;
    const taken = Math.min(8 - (bit & 7), width - done);
    value += (((bytes[bit >> 3] ?? 0) >> (bit & 7)) & ((1 << taken) - 1)) * scale;
    scale *= 1 << taken;
    done += taken;
  }
  return value;
}
