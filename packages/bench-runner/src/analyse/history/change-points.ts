// Circular binary segmentation, on a regression that is later undone:
//
//   1.00  1.01  0.99 | 1.20  1.21 | 1.00  0.99
//
// No single cut parts this well, but the stretch [1.20 1.21] stands far from the rest. It is cut out, and the three
// parts are searched in turn. They hold only noise, so its two ends are the changes: +20%, then -17%.
import { at, median } from "@diag/stats";
import type { Margin } from "../../model/criteria.ts";
import { mean, sum, variance } from "../../model/moments.ts";
import type { Centre } from "../statistics/centre.ts";
import { criticalT, POWER_TAIL } from "../statistics/student-t.ts";

// The median absolute difference of two normal draws, in standard deviations.
const MEDIAN_STEP = 0.6745 * Math.SQRT2;
// Fewer steps than this say little about the scatter between runs.
const MIN_STEPS_FOR_SCATTER = 6;
// Noise alone seldom reaches this many deviations, even as estimated from six steps.
const PLAIN_DEVIATIONS = 8;
// Half of the budget is for single cuts, and half for stretches, of which there are far more. Neighbouring tests mostly
// err together, which leaves room for spikes: taking those out makes the noise look smaller than it is.
const SHARE = 0.5;
// A point's own noise includes the worst drift that its samples allow. Where enough points show less scatter, this much
// of it is kept, for a drift that is too slow to show between neighbours.
const SLOW_DRIFT = 0.5;

// About the level of one test among all, at which two views of the noise are compared.
const USUAL_TEST_LEVEL = 0.0005;

interface Noise {
  readonly deviation: number;
  readonly degrees: number;
}

/**
 * The indices at which the level changes by more than the margin.
 * `alpha` bounds the chance of any false mark, split over all stretches.
 */
export function changePoints(levels: readonly Centre[], margin: Margin, alpha: number): number[] {
  const values = levels.map(({ value }) => value);
  const { threshold, noise } = thresholdOf(levels, alpha);
  const ofStretch = thresholdOf(levels, alpha, "stretches").threshold;
  const logMargin = margin.up;
  // A budget must be shown to be exceeded, and the step's own error counts against it.
  const doubt = margin.isBudget ? criticalT(alpha, noise.degrees) * noise.deviation : 0;
  const cuts: number[] = [];
  const pending = [{ start: 0, end: values.length }];
  for (const { start, end } of pending) {
    const part = values.slice(start, end);
    const stretch = [oddestStretch(part), oddestStretch(part, true)].find(
      ({ score, distance }, isCut) => score > (isCut ? threshold : ofStretch) && distance > logMargin,
    );
    if (!stretch) continue;
    const bounds = [...new Set([start, start + stretch.start, start + stretch.end, end])];
    cuts.push(...bounds.slice(1, -1));
    pending.push(...bounds.slice(1).map((bound, index) => ({ start: at(bounds, index), end: bound })));
  }
  return dropWeakCuts(
    values,
    cuts,
    threshold,
    (step, weight) => Math.abs(step) - doubt / weight > (step > 0 ? margin.up : margin.down),
  );
}

/** The score from which a cut, or a stretch, is marked. Not finite where the noise is unknown. */
export function thresholdOf(
  levels: readonly Centre[],
  alpha: number,
  kind: "cuts" | "stretches" = "cuts",
): { threshold: number; noise: Noise } {
  const tests = (levels.length - 1) * (kind === "cuts" ? 1 : levels.length / 2);
  const noises = noisesOf(levels);
  return noises
    .map((noise) => {
      const threshold = criticalT((SHARE * alpha) / tests / noises.length, noise.degrees) * noise.deviation;
      return { threshold: Number.isNaN(threshold) ? Infinity : threshold, noise };
    })
    .reduce((least, one) => (one.threshold < least.threshold ? one : least));
}

/** The smallest step in the middle of these points, which hold none, that is marked four times in five. */
export function detectableStep(levels: readonly Centre[], alpha: number): number {
  // The search's views of the noise leave out the oddest points, and so would promise too much.
  const deviation = Math.sqrt(variance(levels.map(({ value }) => value)));
  const noises = noisesOf(levels);
  const { degrees, deviation: least } = at(noises, noises.length - 1);
  const needed = criticalT((SHARE * alpha) / (levels.length - 1) / noises.length, degrees);
  // The noise is itself an estimate, both here and in the history that has the step.
  const luck = criticalT(POWER_TAIL, degrees) * Math.sqrt(1 + needed ** 2 / degrees);
  return ((needed + luck) * Math.max(deviation, least)) / (Math.sqrt(levels.length) / 2);
}

/**
 * True when the points hold a stretch that plainly stands apart, by eight times their noise, although they are
 * too few to mark it. Finding no change is then no all-clear.
 */
export function hidesChange(levels: readonly Centre[], margin: Margin, alpha: number): boolean {
  const { distance, score } = oddestStretch(levels.map(({ value }) => value));
  return (
    distance > margin.up &&
    score > PLAIN_DEVIATIONS * scatterOf(levels) &&
    score <= thresholdOf(levels, alpha).threshold
  );
}

/** The mean level before and after each cut. */
export function levelsAround(values: readonly number[], cuts: readonly number[]): { step: number; weight: number }[] {
  return cuts.map((cut, index) => {
    const [before, after] = [values.slice(cuts[index - 1] ?? 0, cut), values.slice(cut, cuts[index + 1])];
    const step = sum(after) / after.length - sum(before) / before.length;
    return { step, weight: 1 / Math.sqrt(1 / before.length + 1 / after.length) };
  });
}

/** The noise of one point, as a standard deviation that neither spikes nor steps move. NaN where nothing tells. */
export function scatterOf(levels: readonly Centre[]): number {
  const known = [ownNoise(levels).deviation, levels.length > 3 ? stepNoise(levels).deviation : Number.NaN];
  return known.some(Number.isFinite) ? Math.max(...known.filter(Number.isFinite)) : Number.NaN;
}

/**
 * Two views of the noise, held against what the points' own samples say. The scatter between neighbours bears many
 * changes, but needs many points. What is left around the oddest stretch needs few, but bears only that one.
 */
function noisesOf(levels: readonly Centre[]): Noise[] {
  const own = ownNoise(levels);
  if (levels.length <= MIN_STEPS_FOR_SCATTER)
    return own.degrees > 0 || levels.length < 5 ? [own] : [residualNoise(levels)];
  return [stepNoise(levels), residualNoise(levels)].map((seen) => {
    if (!(own.deviation >= seen.deviation)) return seen;
    // Each is enough: the samples' bound, which is sure but wide, or the scatter, which is known less well.
    const bound = (noise: Noise): number => criticalT(USUAL_TEST_LEVEL, noise.degrees) * noise.deviation;
    const floor = { ...own, deviation: SLOW_DRIFT * own.deviation };
    return bound(seen) > bound(own) ? own : bound(seen) > bound(floor) ? seen : floor;
  });
}

function ownNoise(levels: readonly Centre[]): Noise {
  const known = levels.filter(({ variance }) => Number.isFinite(variance));
  return {
    deviation: Math.sqrt(median(known.map(({ variance }) => variance))),
    degrees: sum(known.map(({ degrees }) => degrees)),
  };
}

function stepNoise(levels: readonly Centre[]): Noise {
  const steps = levels.slice(1).map(({ value }, index) => Math.abs(value - at(levels, index).value));
  // A median uses about a third of what its values hold.
  return { deviation: median(steps) / MEDIAN_STEP, degrees: steps.length / 3 };
}

function residualNoise(levels: readonly Centre[]): Noise {
  const values = levels.map(({ value }) => value);
  const centre = mean(values);
  const left = sum(values.map((value) => (value - centre) ** 2)) - oddestStretch(values).score ** 2;
  return { deviation: Math.sqrt(Math.max(0, left) / (values.length - 2)), degrees: values.length - 2 };
}

/** With `toEnd`, only stretches that reach the last value, which are single cuts. */
function oddestStretch(
  values: readonly number[],
  toEnd = false,
): { start: number; end: number; distance: number; score: number } {
  const total = sum(values);
  let best = { start: 0, end: 0, distance: 0, score: 0 };
  for (let start = 1; start < values.length; start++) {
    let inside = 0;
    for (let end = start + 1; end <= values.length; end++) {
      inside += values[end - 1] as number;
      const [size, rest] = [end - start, values.length - (end - start)];
      const distance = Math.abs(inside / size - (total - inside) / rest);
      const score = distance / Math.sqrt(1 / size + 1 / rest);
      if (score > best.score && (!toEnd || end === values.length)) best = { start, end, distance, score };
    }
  }
  return best;
}

/** A stretch has two ends, and only one of them may be a change. */
function dropWeakCuts(
  values: readonly number[],
  found: number[],
  threshold: number,
  isLarge: (step: number, weight: number) => boolean,
): number[] {
  const cuts = found.toSorted((a, b) => a - b);
  for (;;) {
    const weak = levelsAround(values, cuts)
      .map(({ step, weight }, index) => ({ index, matters: isLarge(step, weight), score: Math.abs(step) * weight }))
      .filter(({ matters, score }) => !matters || score <= threshold)
      .sort((a, b) => a.score - b.score)[0];
    if (!weak) return cuts;
    cuts.splice(weak.index, 1);
  }
}
