import { at } from "@diag/stats";
import type { Candidate } from "../../model/diagnosis.ts";
import { sizeOf, slice, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import type { Aligned } from "../align/align-bundle.ts";
import type { TokenMatrix } from "../align/token-matrix.ts";
import { type Measurement, measure, relativeError } from "../numerics/measure.ts";
import { readNumbers } from "../numerics/read-view.ts";

/** The tensor under diagnosis. It has no unmatched NaN or infinity. */
export interface Subject {
  readonly aligned: Aligned;
  readonly x: View;
  readonly y: View;
  readonly measured: Measurement;
  readonly isWeight: boolean;
  /** The baseline's other tensors of this size. */
  neighbours(): Iterable<{ readonly name: string; readonly view: View }>;
  /** The error that rounding alone could leave. */
  readonly floor: number;
  /** The ways to see it as tokens and channels, the likeliest first. None if it has too many of either. */
  readonly matrices: readonly TokenMatrix[];
}

/** A guess is tried on a sample first, and earns a full pass only by removing most of the error there. */
export const SAMPLE_GAIN = 4;
// Keeps a diagnosis to a few kilobytes.
const MAX_LISTED_RANGES = 256;

/** The candidates that `search` finds in each way of seeing the tensor as tokens and channels. */
export function* inEachMatrix(
  { matrices }: Subject,
  search: (matrix: TokenMatrix) => Work<Candidate[]>,
): Work<Candidate[]> {
  const found: Candidate[] = [];
  for (const matrix of matrices) found.push(...(yield* search(matrix)));
  return found;
}

/** The error that is left between two views, one of them with a fault undone. */
export function* errorBetween(x: View, y: View): Work<number> {
  const { relDiff } = yield* measure(x, y, { equalNan: true });
  return Number.isNaN(relDiff) ? 2 : relDiff;
}

/** The relative difference of two samples, the first read through `at`. */
export function sampleError(xs: Float64Array, ys: Float64Array, at = (index: number): number => index): number {
  let [squaredDiff, energy] = [0, 0];
  for (let index = 0; index < ys.length; index++) {
    const a = xs[at(index)] ?? 0;
    const b = ys[index] ?? 0;
    squaredDiff += (a - b) * (a - b);
    energy += a * a + b * b;
  }
  return relativeError(squaredDiff, energy);
}

/** Where a window of `length` starts that holds `centre` and lies within `size`. */
export function windowAround(centre: number, length: number, size: number): { start: number; length: number } {
  return {
    start: Math.max(0, Math.min(centre - Math.floor(length / 2), size - length)),
    length: Math.min(length, size),
  };
}

/** Numbers for sampling. What is not finite, such as a mask, counts as 0. */
export function readSample(view: View, start?: number, length?: number): Float64Array {
  return readNumbers(view, start, length).map((value) => (Number.isFinite(value) ? value : 0));
}

/** A box of one sequence, around the token with the most error, as rows of `width` channels. */
export function sampleBox(
  matrix: TokenMatrix,
  worst: { token: number; channel: number },
  tokens: number,
  channels: number,
) {
  const rows = windowAround(worst.token % matrix.sequenceLength, tokens, matrix.sequenceLength);
  const columns = windowAround(worst.channel, channels, matrix.channelCount);
  const read = (view: View): Float64Array => {
    const sequence = slice(view, 0, Math.floor(worst.token / sizeOf(view, 1)), 1);
    return readSample(slice(slice(sequence, 1, rows.start, rows.length), 2, columns.start, columns.length));
  };
  return { xs: read(matrix.x), ys: read(matrix.y), rows: rows.length, width: columns.length };
}

/** Ascending indexes as [first, last] runs. Only the first runs of a very scattered set are kept. */
export function toRanges(ascending: Iterable<number>): [number, number][] {
  const ranges: [number, number][] = [];
  for (const index of ascending) {
    const open = ranges.at(-1);
    if (open?.[1] === index - 1) open[1] = index;
    else if (ranges.push([index, index]) > MAX_LISTED_RANGES) return ranges.slice(0, -1);
  }
  return ranges;
}

export function indexesWhere(values: Float64Array, holds: (value: number, index: number) => boolean): number[] {
  const found: number[] = [];
  for (let index = 0; index < values.length; index++) if (holds(at(values, index), index)) found.push(index);
  return found;
}

export function largestOf(values: Float64Array): number {
  return values.reduce((largest, value) => Math.max(largest, value || 0), 0);
}
