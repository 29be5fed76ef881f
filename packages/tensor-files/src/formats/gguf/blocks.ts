// ggml's quantised types. Each packs a block of values as small integers with a float16 factor; the K types divide
// their 256 values into groups with factors of their own.
// Source: https://github.com/ggml-org/llama.cpp/blob/master/gguf-py/gguf/quants.py
import { valuesByCode } from "../../model/small-floats.ts";

export interface BlockType {
  readonly values: number;
  readonly bytes: number;
  /** The relative difference that quantising normally distributed weights leaves. */
  readonly rounding: number;
  valueAt(block: Uint8Array, index: number): number;
}

const IQ4_LEVELS = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];

const byte = (block: Uint8Array, place: number): number => block[place] ?? 0;
const signed = (block: Uint8Array, place: number): number => (byte(block, place) << 24) >> 24;
let halves: Float32Array | undefined;

function half(block: Uint8Array, place: number): number {
  halves ??= valuesByCode("float16");
  return halves[byte(block, place) | (byte(block, place + 1) << 8)] ?? 0;
}

/** Fields of `bits` bits that fill a run of `span` bytes from their lowest bits up, and then the next run. */
function packed(block: Uint8Array, start: number, bits: number, span: number, index: number): number {
  const perRun = (span * 8) / bits;
  const place = start + Math.floor(index / perRun) * span + (index % span);
  return (byte(block, place) >> (bits * Math.floor((index % perRun) / span))) & ((1 << bits) - 1);
}

/** Q4_K and Q5_K: eight groups, each with a 6-bit factor and a 6-bit minimum. */
function inGroup(block: Uint8Array, index: number, level: number): number {
  const group = index >> 5;
  const sixBits = (row: number): number =>
    group < 4
      ? byte(block, 4 + 4 * row + group) & 63
      : ((byte(block, 8 + group) >> (4 * row)) & 15) | ((byte(block, 4 * row + group) >> 6) << 4);
  return half(block, 0) * sixBits(0) * level - half(block, 2) * sixBits(1);
}

const type = (values: number, bytes: number, rounding: number, valueAt: BlockType["valueAt"]): BlockType => ({
  values,
  bytes,
  rounding,
  valueAt,
});

/** By ggml's number: Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q2_K to Q6_K, and IQ4_NL. */
export const BLOCK_TYPES: ReadonlyMap<number, BlockType> = new Map([
  [2, type(32, 18, 3.7e-3, (b, i) => half(b, 0) * (packed(b, 2, 4, 16, i) - 8))],
  [3, type(32, 20, 3.1e-3, (b, i) => half(b, 0) * packed(b, 4, 4, 16, i) + half(b, 2))],
  [6, type(32, 22, 9.2e-4, (b, i) => half(b, 0) * (packed(b, 6, 4, 16, i) + 16 * packed(b, 2, 1, 1, i) - 16))],
  [7, type(32, 24, 7.2e-4, (b, i) => half(b, 0) * (packed(b, 8, 4, 16, i) + 16 * packed(b, 4, 1, 1, i)) + half(b, 2))],
  [8, type(32, 34, 1.5e-5, (b, i) => half(b, 0) * signed(b, 2 + i))],
  [
    10,
    type(
      256,
      84,
      4.5e-2,
      (b, i) => half(b, 80) * (byte(b, i >> 4) & 15) * packed(b, 16, 2, 32, i) - half(b, 82) * (byte(b, i >> 4) >> 4),
    ),
  ],
  [
    11,
    type(
      256,
      110,
      1.2e-2,
      (b, i) =>
        half(b, 108) *
        (packed(b, 96, 4, 8, i >> 4) + 16 * packed(b, 104, 2, 4, i >> 4) - 32) *
        (packed(b, 32, 2, 32, i) + 4 * packed(b, 0, 1, 32, i) - 4),
    ),
  ],
  [12, type(256, 144, 2.6e-3, (b, i) => inGroup(b, i, packed(b, 16, 4, 32, i)))],
  [13, type(256, 176, 6.6e-4, (b, i) => inGroup(b, i, packed(b, 48, 4, 32, i) + 16 * packed(b, 16, 1, 32, i)))],
  [
    14,
    type(
      256,
      210,
      1.6e-4,
      (b, i) =>
        half(b, 208) * signed(b, 192 + (i >> 4)) * (packed(b, 0, 4, 64, i) + 16 * packed(b, 128, 2, 32, i) - 32),
    ),
  ],
  [20, type(32, 18, 3e-3, (b, i) => half(b, 0) * Number(IQ4_LEVELS[packed(b, 2, 4, 16, i)]))],
]);
