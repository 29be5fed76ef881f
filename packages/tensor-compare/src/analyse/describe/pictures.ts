import { toJsonNumber } from "@diag/calls";
import { at } from "@diag/stats";
import { encodeLevels, errorLevel, linearLevel, TOP_LEVEL } from "../../model/levels.ts";
import { SIDES } from "../../model/pair.ts";
import type { Pictures, ReplicaCheck } from "../../model/tensor-result.ts";
import { leavesOf } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import type { Aligned } from "../align/align-bundle.ts";
import { type TokenMatrix, tokenMatrices } from "../align/token-matrix.ts";
import { errorsByRow, relativeErrors, scanRows } from "../numerics/error-profile.ts";
import { type Measurement, relativeError } from "../numerics/measure.ts";
import { errorsByRegion, RegionError } from "../numerics/shard-errors.ts";
import { MAX_PROFILE_LENGTH } from "../numerics/workspace.ts";

const TOKEN_SPANS = 64;
// A heatmap has up to this many rows, and half as many columns again. They shrink so that all tensors together
// have at most about this many cells.
const [MOST_ROWS, FEWEST_ROWS, ALL_CELLS] = [64, 8, 2_000_000];
const HISTOGRAM_BINS = 32;

/** With `tensorCount`, the number of tensors in the whole comparison, heatmaps are drawn too. */
export function* drawPictures(
  aligned: Aligned,
  measured: Measurement,
  checks: readonly ReplicaCheck[],
  tensorCount: number | undefined,
): Work<Pictures> {
  const [matrix] = tokenMatrices(aligned.views, aligned.names);
  const slots = Math.min(matrix.tokenCount, MAX_PROFILE_LENGTH);
  const slotOf = (row: number): number => Math.floor((row * slots) / matrix.tokenCount);
  const errors = relativeErrors(yield* errorsByRow(matrix.x, matrix.y, { width: matrix.channelCount, slots, slotOf }));
  const spans = new Uint8Array(Math.min(slots, TOKEN_SPANS));
  errors.forEach((error, slot) => {
    const span = Math.floor((slot * spans.length) / slots);
    spans[span] = Math.max(at(spans, span), errorLevel(error));
  });
  return {
    tokens: encodeLevels(spans),
    tokenCount: matrix.tokenCount,
    ranks: yield* errorsByRank(aligned, measured, checks),
    maps: tensorCount === undefined ? undefined : yield* drawMaps(matrix, measured, tensorCount),
  };
}

/** A rank that holds a copy gets that copy's difference from the first, where that is the larger. */
function* errorsByRank(
  { views, unsharded }: Aligned,
  measured: Measurement,
  checks: readonly ReplicaCheck[],
): Work<Pictures["ranks"]> {
  const found: Pictures["ranks"] = [];
  for (const side of SIDES) {
    const ranks = new Set(unsharded[side].files.map(({ entry }) => entry.rank));
    if (ranks.size === 1 && side === "baseline") continue;
    const regions = new Map(leavesOf(views[side]).map(({ origin }) => [origin.rank, [new RegionError()]]));
    const divided = unsharded[side].shardedAxes.some(({ partial }) => !partial);
    if (divided)
      yield* errorsByRegion(views.baseline, views.target, views[side], ({ origin }) => regions.get(origin.rank) ?? []);
    for (const rank of ranks) {
      const region = divided ? regions.get(rank)?.[0] : undefined;
      const own = region ? relativeError(region.squaredDiff, region.energy) : measured.relDiff;
      const copies = checks
        .filter((check) => check.side === side && check.rank === rank)
        .map(({ difference }) => Number(difference?.relDiff));
      found.push({ side, rank, relDiff: toJsonNumber(Math.max(own, ...copies)) });
    }
  }
  return found;
}

/** Each cell shows the element of its area that differs most, so that one bad value cannot hide. */
function* drawMaps(
  { x, y, tokenCount, channelCount }: TokenMatrix,
  measured: Measurement,
  tensorCount: number,
): Work<Pictures["maps"]> {
  const side = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, Math.floor(Math.sqrt(ALL_CELLS / 1.5 / tensorCount))));
  const [rows, columns] = [Math.min(side, tokenCount), Math.min(Math.floor(1.5 * side), channelCount)];
  const [low, high] = [Math.min(measured.x.min, measured.y.min), Math.max(measured.x.max, measured.y.max)];
  const maxDiff = Math.min(Math.max(0, measured.totals.maxDiff), Number.MAX_VALUE);
  const cells = {
    baseline: new Uint8Array(rows * columns),
    target: new Uint8Array(rows * columns),
    difference: new Uint8Array(rows * columns),
  };
  const worst = new Float64Array(rows * columns).fill(-1);
  const counts = {
    baseline: new Uint32Array(HISTOGRAM_BINS),
    target: new Uint32Array(HISTOGRAM_BINS),
    difference: new Uint32Array(HISTOGRAM_BINS),
  };
  const densityBins = Math.min(side, HISTOGRAM_BINS);
  const density = new Float64Array(densityBins ** 2);
  const scatter: number[] = [];
  // An odd step, so that the sample does not keep to a few channels.
  const scatterStep = 2 * Math.floor(measured.count / (16 * side)) + 1;
  const binOf = (level: number, bins: number): number => Math.floor((level * bins) / (TOP_LEVEL + 1));
  const bump = (array: Uint32Array | Float64Array, bin: number): void => {
    if (bin < array.length) array[bin] = (array[bin] ?? 0) + 1;
  };
  yield* scanRows(x, y, channelCount, (xs, ys, from, to, row, firstColumn) => {
    const rowStart = Math.floor((row * rows) / tokenCount) * columns;
    for (let at = from, column = firstColumn; at < to; at++, column++) {
      const a = xs[at] ?? 0;
      const b = ys[at] ?? 0;
      const distance = a === b ? 0 : Math.abs(a - b);
      const [xLevel, yLevel, diffLevel] = [
        linearLevel(a, low, high),
        linearLevel(b, low, high),
        linearLevel(distance, 0, maxDiff),
      ];
      const cell = rowStart + Math.floor((column * columns) / channelCount);
      if (!(distance <= (worst[cell] ?? 0))) {
        worst[cell] = Number.isNaN(distance) ? Infinity : distance;
        cells.baseline[cell] = xLevel;
        cells.target[cell] = yLevel;
        cells.difference[cell] = diffLevel;
      }
      bump(counts.baseline, binOf(xLevel, HISTOGRAM_BINS));
      bump(counts.target, binOf(yLevel, HISTOGRAM_BINS));
      bump(counts.difference, binOf(diffLevel, HISTOGRAM_BINS));
      if (Math.max(xLevel, yLevel) > TOP_LEVEL) continue;
      bump(density, (densityBins - 1 - binOf(yLevel, densityBins)) * densityBins + binOf(xLevel, densityBins));
      if ((row * channelCount + column) % scatterStep === 0) scatter.push(xLevel, yLevel);
    }
  });
  const densest = Math.log1p(Math.max(...density));
  return {
    rows,
    columns,
    channelCount,
    valueRange: [low, high],
    maxDiff,
    baseline: encodeLevels(cells.baseline),
    target: encodeLevels(cells.target),
    difference: encodeLevels(cells.difference),
    histograms: { baseline: [...counts.baseline], target: [...counts.target], difference: [...counts.difference] },
    density: encodeLevels(Uint8Array.from(density, (amount) => linearLevel(Math.log1p(amount), 0, densest))),
    scatter: encodeLevels(Uint8Array.from(scatter)),
  };
}
