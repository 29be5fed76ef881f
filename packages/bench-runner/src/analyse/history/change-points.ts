// Circular binary segmentation, on a regression that is later undone:
//
//   1.00  1.01  0.99 | 1.20  1.21 | 1.00  0.99
//
// No single cut parts this well, but the stretch [1.20 1.21] stands far from the rest. It is cut out, and the three
// parts are searched in turn. They hold only noise, so its two ends are the changes: +20%, then -17%.
import { at, median } from "@diag/stats";
import { sum } from "../../model/moments.ts";
import { criticalT } from "../statistics/student-t.ts";

// The median absolute difference of two normal draws, in standard deviations.
const MEDIAN_STEP = 0.6745 * Math.SQRT2;
// Fewer steps than this say little about the scatter between runs.
const MIN_STEPS_FOR_SCATTER = 6;
// Noise alone seldom reaches this many deviations, even as estimated from six steps.
const PLAIN_DEVIATIONS = 8;

/** One point of a history, as a logarithm. */
export interface Level {
  readonly logMean: number;
  /** From the point's own samples; infinite when they cannot tell. */
  readonly variance: number;
  readonly degrees: number;
}

/**
 * The indices at which the level changes by more than `logMargin`.
 * `alpha` bounds the chance of any false mark, split over all stretches.
 */
export function changePoints(levels: readonly Level[], logMargin: number, alpha: number): number[] {
  const values = levels.map(({ logMean }) => logMean);
  const threshold = thresholdOf(levels, alpha);
  const cuts: number[] = [];
  const pending = [{ start: 0, end: values.length }];
  for (const { start, end } of pending) {
    const stretch = oddestStretch(values.slice(start, end));
    if (!(stretch.score > threshold) || stretch.distance <= logMargin) continue;
    const bounds = [...new Set([start, start + stretch.start, start + stretch.end, end])];
    cuts.push(...bounds.slice(1, -1));
    pending.push(...bounds.slice(1).map((bound, index) => ({ start: at(bounds, index), end: bound })));
  }
  return dropWeakCuts(values, cuts, threshold, logMargin);
}

/** The smallest step that is marked between two single points. Not finite where the noise is unknown. */
export function thresholdOf(levels: readonly Level[], alpha: number): number {
  const noise = noiseOf(levels);
  return criticalT(alpha / ((levels.length * (levels.length - 1)) / 2), noise.degrees) * noise.deviation;
}

/**
 * True when the points hold a stretch that plainly stands apart, by eight times their noise, although they are
 * too few to mark it. Finding no change is then no all-clear.
 */
export function hidesChange(levels: readonly Level[], logMargin: number): boolean {
  const { distance, score } = oddestStretch(levels.map(({ logMean }) => logMean));
  return distance > logMargin && score > PLAIN_DEVIATIONS * noiseOf(levels).deviation;
}

/** The mean level before and after each cut. */
export function levelsAround(values: readonly number[], cuts: readonly number[]): { step: number; weight: number }[] {
  return cuts.map((cut, index) => {
    const [before, after] = [values.slice(cuts[index - 1] ?? 0, cut), values.slice(cut, cuts[index + 1])];
    const step = sum(after) / after.length - sum(before) / before.length;
    return { step, weight: 1 / Math.sqrt(1 / before.length + 1 / after.length) };
  });
}

/** The larger of what the points' own samples say and of the scatter from one point to the next. */
function noiseOf(levels: readonly Level[]): { deviation: number; degrees: number } {
  const known = levels.filter(({ variance }) => Number.isFinite(variance));
  const own = {
    deviation: Math.sqrt(median(known.map(({ variance }) => variance))),
    degrees: sum(known.map(({ degrees }) => degrees)),
  };
  const steps = levels.slice(1).map(({ logMean }, index) => Math.abs(logMean - at(levels, index).logMean));
  // A median uses about a third of what its values hold.
  const scatter = { deviation: median(steps) / MEDIAN_STEP, degrees: steps.length / 3 };
  if (steps.length < MIN_STEPS_FOR_SCATTER) return own;
  return own.deviation >= scatter.deviation ? own : scatter;
}

function oddestStretch(values: readonly number[]): { start: number; end: number; distance: number; score: number } {
  const total = sum(values);
  let best = { start: 0, end: 0, distance: 0, score: 0 };
  for (let start = 1; start < values.length; start++) {
    let inside = 0;
    for (let end = start + 1; end <= values.length; end++) {
      inside += values[end - 1] as number;
      const [size, rest] = [end - start, values.length - (end - start)];
      const distance = Math.abs(inside / size - (total - inside) / rest);
      const score = distance / Math.sqrt(1 / size + 1 / rest);
      if (score > best.score) best = { start, end, distance, score };
    }
  }
  return best;
}

/** A stretch has two ends, and only one of them may be a change. */
function dropWeakCuts(values: readonly number[], found: number[], threshold: number, logMargin: number): number[] {
  const cuts = found.toSorted((a, b) => a - b);
  for (;;) {
    const weak = levelsAround(values, cuts)
      .map(({ step, weight }, index) => ({ index, distance: Math.abs(step), score: Math.abs(step) * weight }))
      .filter(({ distance, score }) => distance <= logMargin || score <= threshold)
      .sort((a, b) => a.score - b.score)[0];
    if (!weak) return cuts;
    cuts.splice(weak.index, 1);
  }
}
