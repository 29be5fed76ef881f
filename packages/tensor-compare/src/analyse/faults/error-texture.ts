import { at, median } from "@diag/stats";
import { indexes, sumOf } from "../../model/number-lists.ts";
import type { Pair } from "../../model/pair.ts";
import { sizeOf, type View } from "../../model/view.ts";
import { asRows, readRow, spreadOver } from "../numerics/sample-rows.ts";
import { readSample, sampleError } from "./subject.ts";

/** The most tokens whose errors a result keeps. */
export const SAMPLED_TOKENS = 128;
const SAMPLED_CHANNELS = 512;
const [SAMPLED_VALUES, BINS] = [4096, 16];

/** The relative difference of the tokens that `spreadOver` picks. */
export function sampleTokenErrors(views: Pair<View>): { tokenCount: number; errors: Float64Array } {
  const [x, y] = [asRows(views.baseline), asRows(views.target)];
  const finiteRow = (rows: View, row: number): Float64Array =>
    readRow(rows, row, SAMPLED_CHANNELS).map((value) => (Number.isFinite(value) ? value : 0));
  const picked = spreadOver(sizeOf(x, 0), SAMPLED_TOKENS);
  const errors = Float64Array.from(picked, (row) => sampleError(finiteRow(x, row), finiteRow(y, row)));
  return { tokenCount: sizeOf(x, 0), errors };
}

/**
 * Rounding, in a kernel or of a weight, spares no token, and its sign does not follow the value. A wrong rotary
 * base spares the first token, and another GELU is off by a smooth function of the value.
 */
export function looksLikeRounding(views: Pair<View>, count: number): boolean {
  const { errors } = sampleTokenErrors(views);
  const live = errors.length > 0 ? median(errors) : 0;
  const width = sizeOf(asRows(views.baseline), 1);
  // In a narrow tensor, a token's error is too much a matter of chance.
  if (width >= BINS && errors.some((error) => 1000 * error < live)) return false;
  const length = Math.min(count, SAMPLED_VALUES);
  const [xs, ys] = [readSample(views.baseline, 0, length), readSample(views.target, 0, length)];
  const differences = indexes(length)
    .sort((a, b) => at(xs, a) - at(xs, b))
    .map((index) => at(ys, index) - at(xs, index));
  const size = Math.max(BINS, Math.ceil(length / BINS));
  const systematic = indexes(Math.floor(length / size)).map(
    (bin) => sumOf(differences.slice(bin * size, (bin + 1) * size)) ** 2 / size,
  );
  return sumOf(systematic) <= 0.25 * sumOf(differences.map((value) => value * value));
}
