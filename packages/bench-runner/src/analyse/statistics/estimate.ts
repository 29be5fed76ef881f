// Ratios are estimated on logarithms: noise in timings is multiplicative, and swapping the sides only flips a sign.
import { at } from "@diag/stats";
import { ascending, mean } from "../../model/moments.ts";
import type { Comparison } from "../../model/report.ts";
import type { Spread } from "../../model/saved-run.ts";
import { type Centre, plainCentre, robustCentre } from "./centre.ts";

/** Its value is the logarithm of candidate over baseline. */
export interface Estimate extends Centre {
  readonly method: Comparison["method"];
  /** The interval, where it is not Student's. */
  readonly bounds?: readonly [low: number, high: number];
}

/**
 * A machine drifts between one batch of runs and the next, and more samples do not average that away. Each batch
 * is taken to be off by this share of the variance within it, which holds false alarms under 5% on our noise
 * trace for batches of 5 to 100 runs (`bench/calibration.ts`); 0.6 does not.
 */
export const DRIFT_ALLOWANCE = 0.75;
// Clipping hides some of the drift along with the stalls. So it is used only where stalls are nearly all of a batch's
// variance, and then with a larger allowance.
const [STALLED_VARIANCE_RATIO, CLIPPED_DRIFT_FACTOR] = [10, 2];

/** The log ratio within each round. A round that lacks one side is left out. */
export function differencesOf(baseline: readonly number[], candidate: readonly number[]): number[] {
  return candidate.slice(0, baseline.length).map((value, round) => Math.log(value) - Math.log(at(baseline, round)));
}

/** Welch's method, for batches that were taken at different times. */
export function unpairedEstimate(before: Centre, after: Centre): Estimate {
  const variance = before.variance + after.variance;
  const degrees = variance ** 2 / (before.variance ** 2 / before.degrees + after.variance ** 2 / after.degrees);
  return {
    method: "unpaired",
    value: after.value - before.value,
    variance,
    degrees: Number.isNaN(degrees) ? before.degrees + after.degrees : degrees,
  };
}

/** Where the mean of one batch puts the true level, as a logarithm. With `spread`, the one sample sums up many. */
export function plainLevel(samples: readonly number[], driftAllowance: number, spread?: Spread): Centre {
  const centre = plainCentre(samples.map(Math.log));
  if (!spread || spread.count < 2) return drifting(centre, samples.length, driftAllowance);
  const variance = Math.log1p(spread.relative ** 2) / spread.count;
  return drifting({ value: centre.value, variance, degrees: spread.count - 1 }, spread.count, driftAllowance);
}

/** The same for a typical run of the batch, where stalls would hide it. */
export function robustLevel(samples: readonly number[], driftAllowance: number, spread?: Spread): Centre {
  const plain = plainLevel(samples, driftAllowance, spread);
  const robust = drifting(robustCentre(samples.map(Math.log)), samples.length, CLIPPED_DRIFT_FACTOR * driftAllowance);
  return (STALLED_VARIANCE_RATIO / CLIPPED_DRIFT_FACTOR) * robust.variance < plain.variance ? robust : plain;
}

function drifting(centre: Centre, count: number, allowance: number): Centre {
  return { ...centre, variance: centre.variance * (1 + count * allowance) };
}

/** For counts that repeat. The bounds are the least and the greatest ratio of any two runs. */
export function countedEstimate(baseline: readonly number[], candidate: readonly number[]): Estimate {
  const [before, after] = [ascending(baseline.map(Math.log)), ascending(candidate.map(Math.log))];
  const [low, high] = [at(after, 0) - at(before, before.length - 1), at(after, after.length - 1) - at(before, 0)];
  const value = Math.min(high, Math.max(low, mean(after) - mean(before)));
  return { method: low === high ? "exact" : "range", value, variance: 0, degrees: Infinity, bounds: [low, high] };
}

/** True when the samples differ by less than a fifth of the margin, so that their spread cannot matter. */
export function repeats(samples: readonly number[], marginPercent: number): boolean {
  const sorted = ascending(samples);
  return at(sorted, sorted.length - 1) <= at(sorted, 0) * (1 + marginPercent / 100 / 5);
}
