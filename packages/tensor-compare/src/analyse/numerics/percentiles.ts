// Exact percentiles without holding the values: a radix selection on their float32 bit patterns. One pass counts
// the top 16 bits, and a second counts the low 16 bits inside the few bins that hold a wanted rank.

import { type JsonNumber, toJsonNumber } from "@diag/calls";
import { at } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import type { View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { BLOCK_VALUES, scanValues } from "./scan.ts";

const LEVELS = [1, 5, 50, 95, 99];
const BINS = 2 ** 16;
// Up to here, sorting is quicker than clearing and walking the bins.
const MAX_SORTED = 2 ** 14;
/** Larger tensors get no percentiles, as in SGLang's comparator. */
export const MAX_PERCENTILE_ELEMENTS = 10_000_000;

/** By level, such as "95". Empty where every value is NaN. */
export type Percentiles = Record<string, JsonNumber>;

/** Of each side and of the absolute difference, without NaNs, interpolated linearly at p/100 * (n - 1). */
export function* percentilesOf(x: View, y: View): Work<{ x: Percentiles; y: Percentiles; absDiff: Percentiles }> {
  const create = (): Selection => (elementCount(x.shape) <= MAX_SORTED ? new SortedSelection() : new RadixSelection());
  const [ofX, ofY, ofDiff] = [create(), create(), create()];
  const length = Math.min(BLOCK_VALUES, elementCount(x.shape));
  const floats = [new Float32Array(length), new Float32Array(length), new Float32Array(length)] as const;
  do {
    yield* scanValues(x, y, (xs, ys) => {
      narrow(xs, ys, ...floats);
      ofX.add(floats[0].subarray(0, xs.length));
      ofY.add(floats[1].subarray(0, xs.length));
      ofDiff.add(floats[2].subarray(0, xs.length));
    });
  } while ([ofX, ofY, ofDiff].map((selection) => selection.endPass()).includes("again"));
  return { x: interpolate(ofX), y: interpolate(ofY), absDiff: interpolate(ofDiff) };
}

function narrow(xs: Float64Array, ys: Float64Array, x: Float32Array, y: Float32Array, diff: Float32Array): void {
  for (let index = 0; index < xs.length; index++) {
    const a = xs[index] ?? 0;
    const b = ys[index] ?? 0;
    x[index] = a;
    y[index] = b;
    diff[index] = Math.abs(a - b);
  }
}

interface Selection {
  readonly count: number;
  add(values: Float32Array): void;
  endPass(): "again" | "done";
  /** The value with `rank` smaller ones before it. */
  at(rank: number): number;
}

function positionsIn(count: number): number[] {
  return count === 0 ? [] : LEVELS.map((level) => (level / 100) * (count - 1));
}

function interpolate(selection: Selection): Percentiles {
  const entries = positionsIn(selection.count).map((position, index) => {
    const [below, above] = [selection.at(Math.floor(position)), selection.at(Math.ceil(position))];
    return [
      String(LEVELS[index]),
      toJsonNumber(below === above ? below + 0 : below * (1 - (position % 1)) + above * (position % 1)),
    ];
  });
  return Object.fromEntries(entries);
}

class SortedSelection implements Selection {
  private readonly values = new Float32Array(MAX_SORTED);
  count = 0;

  add(values: Float32Array): void {
    for (const value of values) if (!Number.isNaN(value)) this.values[this.count++] = value;
  }

  endPass(): "done" {
    this.values.subarray(0, this.count).sort();
    return "done";
  }

  at(rank: number): number {
    return this.values[rank] ?? NaN;
  }
}

class RadixSelection implements Selection {
  private readonly high = new Uint32Array(BINS);
  /** For each top half, 1 + its row in `low`, or 0 if no wanted rank lies there. */
  private readonly rows = new Uint8Array(BINS);
  private low = new Uint32Array(0);
  private pass: "high" | "low" | "done" = "high";
  private lowBits = 0;
  count = 0;

  add(values: Float32Array): void {
    const words = new Int32Array(values.buffer, values.byteOffset, values.length);
    if (this.pass === "high") this.lowBits |= countHigh(words, this.high);
    else if (this.pass === "low") countLow(words, this.rows, this.low);
  }

  endPass(): "again" | "done" {
    if (this.pass === "high") {
      // The patterns above those of the infinities are NaNs.
      this.high.fill(0, 0x7f81, 0x8000).fill(0, 0xff81);
      this.count = this.high.reduce((sum, count) => sum + count, 0);
    }
    // Values that came from bfloat16 or float8 have no low bits.
    if (this.pass !== "high" || (this.lowBits & 0xffff) === 0) {
      this.pass = "done";
      return "done";
    }
    const ranks = positionsIn(this.count).flatMap((position) => [Math.floor(position), Math.ceil(position)]);
    const bins = [...new Set(ranks.map((rank) => this.locate(rank).bin))];
    for (const [row, bin] of bins.entries()) this.rows[bin] = row + 1;
    this.low = new Uint32Array(bins.length * BINS);
    this.pass = "low";
    return "again";
  }

  at(rank: number): number {
    const { bin, rest } = this.locate(rank);
    const row = at(this.rows, bin);
    const counts = this.low.subarray((row - 1) * BINS, row * BINS);
    const lowHalf = row === 0 ? 0 : findRank(counts, rest, (step) => (bin < 0x8000 ? step : BINS - 1 - step)).bin;
    return new Float32Array(Uint32Array.of(bin * BINS + lowHalf).buffer)[0] ?? NaN;
  }

  private locate(rank: number): { bin: number; rest: number } {
    // Negative floats ascend as their patterns descend.
    return findRank(this.high, rank, (step) => (step < 0x8000 ? BINS - 1 - step : step - 0x8000));
  }
}

function countHigh(words: Int32Array, counts: Uint32Array): number {
  let seenBits = 0;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? 0;
    counts[word >>> 16] = (counts[word >>> 16] ?? 0) + 1;
    seenBits |= word;
  }
  return seenBits;
}

function countLow(words: Int32Array, rows: Uint8Array, counts: Uint32Array): void {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? 0;
    const row = rows[word >>> 16] ?? 0;
    if (row === 0) continue;
    const bin = (row - 1) * BINS + (word & 0xffff);
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
}

/** Walks the bins in ascending order of value, to the one that holds `rank`. */
function findRank(counts: Uint32Array, rank: number, binAt: (step: number) => number): { bin: number; rest: number } {
  let rest = rank;
  let step = 0;
  for (; step < BINS - 1 && rest >= (counts[binAt(step)] ?? 0); step++) rest -= counts[binAt(step)] ?? 0;
  return { bin: binAt(step), rest };
}
