import type { Change } from "../../model/diff.ts";

/** A mean over waves, with the standard deviation between them. */
export interface Estimate {
  readonly mean: number;
  readonly deviation: number;
  readonly count: number;
}

export interface Strictness {
  /** Widens the noise, where many comparisons are made at once. */
  readonly widening: number;
  /** A smaller delta is no change, however certain. */
  readonly minDelta: number;
}

/** The waves of one capture share its caches and clocks, so two captures differ by more than their spread suggests. */
export const MIN_OVERALL_SHARE = 0.01;

// Student's t for a two-sided 95% interval, from 1 degree of freedom; beyond, a close series in 1/n takes over.
const T_95 = [12.706, 4.303, 3.182, 2.776];

/** Compares two means by a 95% interval for their difference, with the smaller side's degrees of freedom. */
export function compareMeans(baseline: Estimate, candidate: Estimate, { widening, minDelta }: Strictness): Change {
  const delta = candidate.mean - baseline.mean;
  const freedom = Math.min(baseline.count, candidate.count) - 1;
  const t = T_95[freedom - 1] ?? 1.96 + 2.4 / freedom + 3.2 / freedom ** 2;
  const standardError = Math.hypot(
    ...[baseline, candidate].map(({ deviation, count }) => deviation / Math.sqrt(count)),
  );
  const noise = freedom < 1 ? null : widening * t * standardError;
  const isReal = noise !== null && Math.abs(delta) > Math.max(noise, minDelta);
  const direction = isReal ? (delta > 0 ? "grew" : "shrank") : "none";
  return { baseline: baseline.mean, candidate: candidate.mean, delta, noise, direction };
}
