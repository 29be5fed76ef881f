// Ratios are estimated on logarithms: noise in timings is multiplicative, and swapping the sides only flips a sign.
import { at } from "@diag/stats";
import { ascending, mean, variance } from "../../model/moments.ts";
import type { Comparison } from "../../model/report.ts";

export interface Estimate {
  readonly method: Comparison["method"];
  /** The logarithm of candidate over baseline. */
  readonly logRatio: number;
  /** Infinite when the samples cannot tell. */
  readonly standardError: number;
  readonly degreesOfFreedom: number;
  readonly bounds?: readonly [low: number, high: number];
}

/**
 * A machine drifts between one batch of runs and the next, and more samples do not average that away. Each batch
 * is taken to be off by this share of the variance within it, which holds false alarms under 5% on our noise
 * trace for batches of 5 to 100 runs (`bench/calibration.ts`); 0.6 does not.
 */
export const DRIFT_ALLOWANCE = 0.75;

/** From samples that were taken side by side. A round that lacks one side is left out. */
export function pairedEstimate(baseline: readonly number[], candidate: readonly number[]): Estimate {
  const differences = candidate
    .slice(0, baseline.length)
    .map((value, round) => Math.log(value) - Math.log(at(baseline, round)));
  const pairs = differences.length;
  return {
    method: "paired",
    logRatio: mean(differences),
    standardError: pairs < 2 ? Infinity : Math.sqrt(variance(differences) / pairs),
    degreesOfFreedom: pairs - 1,
  };
}

/** Welch's method, widened by `driftAllowance`, for samples that were taken at different times. */
export function unpairedEstimate(
  baseline: readonly number[],
  candidate: readonly number[],
  driftAllowance: number,
): Estimate {
  const [a, b] = [batchLevel(baseline, driftAllowance), batchLevel(candidate, driftAllowance)];
  const total = a.variance + b.variance;
  const welchDegrees = total ** 2 / (a.variance ** 2 / a.degrees + b.variance ** 2 / b.degrees);
  return {
    method: "unpaired",
    logRatio: b.logMean - a.logMean,
    standardError: Math.sqrt(total),
    degreesOfFreedom: Number.isNaN(welchDegrees) ? a.degrees + b.degrees : welchDegrees,
  };
}

/** Where one batch of samples puts the true level, and how unsure that is. */
export function batchLevel(
  samples: readonly number[],
  driftAllowance: number,
): { logMean: number; variance: number; degrees: number } {
  const logs = samples.map(Math.log);
  const unsure = logs.length < 2 ? Infinity : variance(logs) * (1 / logs.length + driftAllowance);
  return { logMean: mean(logs), variance: unsure, degrees: logs.length - 1 };
}

/** For counts that repeat. `bounds` are the least and the greatest ratio of any two runs. */
export function countedEstimate(baseline: readonly number[], candidate: readonly number[]): Estimate {
  const [before, after] = [ascending(baseline.map(Math.log)), ascending(candidate.map(Math.log))];
  const [low, high] = [at(after, 0) - at(before, before.length - 1), at(after, after.length - 1) - at(before, 0)];
  const logRatio = Math.min(high, Math.max(low, mean(after) - mean(before)));
  const method = low === high ? "exact" : "range";
  return { method, logRatio, standardError: 0, degreesOfFreedom: Infinity, bounds: [low, high] };
}

/** True when the samples differ by less than a fifth of the margin, so that their spread cannot matter. */
export function repeats(samples: readonly number[], marginPercent: number): boolean {
  const sorted = ascending(samples);
  return at(sorted, sorted.length - 1) <= at(sorted, 0) * (1 + marginPercent / 100 / 5);
}
