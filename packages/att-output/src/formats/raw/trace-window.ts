import type { Bytes } from "@diag/io";

const WINDOW_BYTES = 2 ** 17;
// A token that starts inside the window is at most this long, and so can be read whole.
const OVERLAP_BYTES = 32;
// A prime, so that the sample meets every byte of a repeating token.
const ZERO_SAMPLE_STEP = 61;

/** The part of a raw trace that is in memory. Past the end of the file it holds zeros. */
export class TraceWindow {
  readonly file: Bytes;
  readonly bytes = new Uint8Array(WINDOW_BYTES + OVERLAP_BYTES);
  readonly view = new DataView(this.bytes.buffer);
  /** The position in the file of `bytes[0]`. */
  start = 0;
  /** Tokens that start before this index belong to this window. */
  limit = 0;
  /** How many of `bytes` come from the file. */
  filled = 0;

  constructor(file: Bytes) {
    this.file = file;
  }

  load(position: number): this {
    this.start = position;
    this.filled = Math.max(Math.min(this.bytes.length, this.file.size - position), 0);
    this.file.read(this.bytes.subarray(0, this.filled), position);
    this.limit = Math.min(this.filled, WINDOW_BYTES);
    this.bytes.fill(0, this.filled);
    return this;
  }

  /** An estimate, from a sample of the bytes. */
  countZeros(): number {
    let zeros = 0;
    for (let at = 0; at < this.limit; at += ZERO_SAMPLE_STEP) zeros += Number(this.bytes[at] === 0);
    return Math.min(zeros * ZERO_SAMPLE_STEP, this.limit);
  }
}

/** Up to 53 bits, counted from the low bit of the first byte. The view must have 3 bytes to spare after them. */
export function bitField(view: DataView, firstBit: number, width: number): number {
  if (width > 24) return bitField(view, firstBit, 24) + 2 ** 24 * bitField(view, firstBit + 24, width - 24);
  return (view.getInt32(firstBit >> 3, true) >> (firstBit & 7)) & ((1 << width) - 1);
}
