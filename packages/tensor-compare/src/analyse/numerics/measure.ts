import { DTYPE_INFO, type DType, elementCount } from "@diag/tensor-files";
import type { View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { type ScanOptions, scanBlocks, scanValues } from "./scan.ts";
import { addSimd, addSimdValues } from "./simd-kernel.ts";
import { PairTotals, type SideTotals, type Spot } from "./totals.ts";

// Between these magnitudes, sums of squares neither overflow nor underflow.
const [SMALLEST_SAFE, LARGEST_SAFE] = [1e-130, 1e130];

/** Of the finite values; zeros where there are none. */
export interface Statistics {
  readonly mean: number;
  readonly absMean: number;
  readonly std: number;
  readonly min: number;
  readonly max: number;
  readonly nanCount: number;
  readonly infCount: number;
}

export interface Measurement {
  readonly count: number;
  /** NaN where a NaN or an infinity has no equal on the other side. */
  readonly relDiff: number;
  /** Of the places where both sides are finite. */
  readonly finiteRelDiff: number;
  readonly maxAbsDiff: number;
  readonly meanAbsDiff: number;
  /** The first largest difference; a NaN wins. */
  readonly maxAt: Spot | undefined;
  readonly x: Statistics;
  readonly y: Statistics;
  readonly totals: PairTotals;
}

export interface MeasureOptions extends ScanOptions {
  readonly equalNan?: boolean;
}

/** Σ(x-y)² / Σ(x²+y²). That equals 1 - 2Σxy / Σ(x²+y²), but does not cancel, and is 0 for equal inputs. */
export function relativeError(squaredDiff: number, energy: number): number {
  return squaredDiff === 0 ? 0 : squaredDiff / energy;
}

/** The relative difference that one rounding of normally distributed data to `dtype` gives; 1.4e-6 for bfloat16. */
export function roundingError(dtype: DType): number {
  return 0.023 * 4 ** -DTYPE_INFO[dtype].mantissaBits;
}

export function isExactType(dtype: DType): boolean {
  return DTYPE_INFO[dtype].mantissaBits === Infinity;
}

/** Every statistic of two views of as many elements, in one pass, or two at extreme magnitudes. */
export function* measure(x: View, y: View, options: MeasureOptions = {}): Work<Measurement> {
  const totals = new PairTotals(options.equalNan ?? false);
  yield* scanBlocks(x, y, (xBlock, yBlock, start) => addSimd(totals, xBlock, yBlock, start), options);
  const scale = safeScale(Math.max(totals.x.largestMagnitude, totals.y.largestMagnitude));
  if (scale === 1) return summarize(elementCount(x.shape), totals, totals, 1);
  const scaled = new PairTotals(totals.equalNan);
  const addScaled = (xs: Float64Array, ys: Float64Array, start: number): void => {
    for (const values of x === y ? [xs] : [xs, ys]) values.set(values.map((value) => value * scale));
    addSimdValues(scaled, xs, ys, start);
  };
  yield* scanValues(x, y, addScaled, options);
  return summarize(elementCount(x.shape), totals, scaled, scale);
}

/** A power of two that brings `magnitude` to where it can be squared. */
export function safeScale(magnitude: number): number {
  if (magnitude === 0 || (magnitude > SMALLEST_SAFE && magnitude < LARGEST_SAFE)) return 1;
  return 2 ** Math.min(1000, -Math.floor(Math.log2(magnitude)));
}

function summarize(count: number, totals: PairTotals, scaled: PairTotals, scale: number): Measurement {
  const finiteMax = Math.max(0, totals.maxDiff);
  const ratio = relativeError(scaled.squaredDiff, scaled.x.energy + scaled.y.energy);
  // A difference too small to square must still fail `rel <= 0`.
  const finiteRelDiff = finiteMax > 0 ? Math.max(ratio, Number.MIN_VALUE) : 0;
  const finiteMean = Number.isFinite(totals.absDiff) ? totals.absDiff / (count || 1) : scaled.absDiff / count / scale;
  const unbounded = totals.firstNaN ? NaN : totals.firstNonFinite ? Infinity : undefined;
  return {
    count,
    relDiff: unbounded === undefined ? finiteRelDiff : NaN,
    finiteRelDiff,
    maxAbsDiff: unbounded ?? finiteMax,
    meanAbsDiff: unbounded ?? finiteMean,
    maxAt: totals.firstNaN ?? totals.firstNonFinite ?? totals.maxAt,
    x: statisticsOf(totals.x, scaled.x, scale),
    y: statisticsOf(totals.y, scaled.y, scale),
    totals,
  };
}

function statisticsOf(
  { count, min, max, nanCount, infCount }: SideTotals,
  scaled: SideTotals,
  scale: number,
): Statistics {
  if (count === 0) return { mean: 0, absMean: 0, std: 0, min: 0, max: 0, nanCount, infCount };
  const std = Math.sqrt(scaled.spread / (count - 1)) / scale;
  // Adding 0 turns -0 into 0, which is all that JSON keeps.
  return {
    mean: scaled.mean / scale + 0,
    absMean: scaled.absSum / count / scale,
    std,
    min: min + 0,
    max: max + 0,
    nanCount,
    infCount,
  };
}
