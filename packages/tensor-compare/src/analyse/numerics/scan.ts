import { DTYPE_INFO, type DType, decodeValues, elementCount } from "@diag/tensor-files";
import type { View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { readElements } from "./read-view.ts";
import { type Lane, MAX_CHUNK_BYTES, workspace } from "./workspace.ts";

// Sums are formed per block and blocks start at multiples of this, so the size of a read changes no bit of them.
export const BLOCK_VALUES = 2 ** 15;
// Both sides of a chunk stay in the second-level cache.
const CHUNK_BYTES = 2 ** 19;
// A layout that takes more reads than one per this many values, such as a transpose, gets longer chunks.
const VALUES_PER_READ = 2048;

/** A run of one side's elements in the workspace, valid only during the call that it is passed to. */
export class Block {
  readonly dtype: DType;
  private readonly lane: Lane;
  private readonly width: number;
  private byteOffset = 0;
  length = 0;

  constructor(dtype: DType, lane: Lane) {
    this.dtype = dtype;
    this.lane = lane;
    this.width = DTYPE_INFO[dtype].bytes;
  }

  moveTo(offset: number, length: number): void {
    this.byteOffset = offset * this.width;
    this.length = length;
  }

  get address(): number {
    return this.lane.bytes.byteOffset + this.byteOffset;
  }

  bytes(): Uint8Array {
    return this.lane.bytes.subarray(this.byteOffset, this.byteOffset + this.length * this.width);
  }

  /** Decodes the block. The caller may change the result. */
  values(): Float64Array {
    const { kernels } = workspace();
    const out = this.lane.values;
    // The kernels may run a few values past the end, where the lane has room to spare.
    if (this.dtype === "bfloat16") kernels.widenBfloat16(this.address, this.length, out.byteOffset);
    else if (this.dtype === "float32") kernels.widenFloat32(this.address, this.length, out.byteOffset);
    else decodeValues(this.dtype, this.bytes(), out);
    return out.subarray(0, this.length);
  }
}

export interface ScanOptions {
  /** At most 65,536. Default: 32,768. */
  readonly blockValues?: number;
  readonly chunkBytes?: number;
  /** Visits only one chunk in this many. Default: 1. */
  readonly every?: number;
}

/** Streams two views of as many elements side by side, in row-major order. `start` is the block's first index. */
export function* scanBlocks(
  x: View,
  y: View,
  visit: (x: Block, y: Block, start: number) => void,
  { blockValues = BLOCK_VALUES, chunkBytes = CHUNK_BYTES, every = 1 }: ScanOptions = {},
): Work<void> {
  const lanes = workspace();
  const [xBlock, yBlock] = [new Block(x.dtype, lanes.x), new Block(y.dtype, x === y ? lanes.x : lanes.y)];
  const [xWidth, yWidth] = [DTYPE_INFO[x.dtype].bytes, DTYPE_INFO[y.dtype].bytes];
  const total = elementCount(x.shape);
  const blockBytes = blockValues * Math.max(xWidth, yWidth);
  const mostBlocks = Math.floor(MAX_CHUNK_BYTES / blockBytes);
  let chunkBlocks = Math.min(mostBlocks, Math.ceil(chunkBytes / blockBytes));
  for (let start = 0; start < total; ) {
    if (start > 0) yield;
    const length = Math.min(chunkBlocks * blockValues, total - start);
    let reads = readElements(x, start, lanes.x.bytes.subarray(0, length * xWidth));
    if (x !== y) reads += readElements(y, start, lanes.y.bytes.subarray(0, length * yWidth));
    for (let offset = 0; offset < length; offset += blockValues) {
      xBlock.moveTo(offset, Math.min(blockValues, length - offset));
      yBlock.moveTo(offset, xBlock.length);
      visit(xBlock, yBlock, start + offset);
    }
    start += every * length;
    if (reads * VALUES_PER_READ > length) chunkBlocks = Math.min(mostBlocks, 4 * chunkBlocks);
  }
}

/** As `scanBlocks`, with both sides decoded. */
export function scanValues(
  x: View,
  y: View,
  visit: (x: Float64Array, y: Float64Array, start: number) => void,
  options?: ScanOptions,
): Work<void> {
  return scanBlocks(x, y, (xBlock, yBlock, start) => visit(xBlock.values(), yBlock.values(), start), options);
}
