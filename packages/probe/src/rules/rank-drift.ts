import { getOrSet, groupBy, quantile } from "@diag/stats";
import type { Measure, StepDigest } from "../analyse/steps/digest.ts";
import { type Fault, onRanks } from "../model/fault.ts";
import type { Rule } from "./rule.ts";

// With two ranks there is no telling which of them left.
const MIN_RANKS = 3;
// A rank is out when it lies this many of the others' standard deviations from their median, and also by a margin
// that matters: a tenth of the value, or a fifth of the way from black to white.
const DEVIATIONS = 6;
const MIN_SHARE = 0.1;
const MIN_BRIGHTNESS_LEVELS = 50;
// The others' spread is pooled over this many steps on each side, since few ranks give a poor one.
const POOLED_STEPS = 5;

export const RANK_DRIFT: Rule = {
  kind: "rank_drift",
  isTestable: (digests) =>
    digests.filter(({ measures }) => [...measures.values()].some(({ ranks }) => ranks.length >= MIN_RANKS)).length > 1,
  inPhase: driftFaults,
};

interface Outlier {
  readonly step: number;
  readonly measure: Measure;
  readonly rank: number;
  readonly value: number;
  readonly median: number;
  readonly othersVariance: number;
}

/** The steps at which one rank stays far from the rest, on the same side, for several saved steps in a row. */
export function driftFaults(digests: readonly StepDigest[]): [step: number, fault: Fault][] {
  const series = new Map<string, Outlier[]>();
  for (const { step, measures } of digests) {
    for (const [name, measure] of measures) {
      if (measure.ranks.length < MIN_RANKS || !measure.values.every(Number.isFinite)) continue;
      getOrSet(series, name, () => []).push(farthestRank(step, measure));
    }
  }
  const keyOf = (outliers: readonly Outlier[]): string | undefined => outliers[0]?.measure.key;
  const byKey = groupBy([...series.values()], keyOf);
  return [...series].flatMap(([name, outliers]) =>
    lastingOutliers(outliers, byKey.get(keyOf(outliers))?.length ?? 1).map(
      ({ step, measure, rank, value, median }): [number, Fault] => {
        const [own, others] = [value, median].map((figure) => Number(figure.toPrecision(3)));
        const message = `"${name}" is ${own} on ${onRanks([rank])}, against about ${others} on the others`;
        return [step, { kind: "rank_drift", key: measure.key, ranks: [rank], message }];
      },
    ),
  );
}

function farthestRank(step: number, measure: Measure): Outlier {
  const sorted = measure.values.toSorted((a, b) => a - b);
  const median = quantile(sorted, 0.5);
  const isHigh = Number(sorted.at(-1)) - median >= median - Number(sorted[0]);
  const value = Number(isHigh ? sorted.pop() : sorted.shift());
  const centre = quantile(sorted, 0.5);
  // Among many ranks, a second one that strays must not hide the first.
  const distances = sorted
    .map((other) => (other - centre) ** 2)
    .sort((a, b) => a - b)
    .slice(0, Math.ceil(0.9 * sorted.length));
  const othersVariance = distances.reduce((sum, distance) => sum + distance, 0) / (distances.length - 1);
  return {
    step,
    measure,
    rank: Number(measure.ranks[measure.values.indexOf(value)]),
    value,
    median: centre,
    othersVariance,
  };
}

/** `siblings` is how many numbers the key has. */
function lastingOutliers(outliers: readonly Outlier[], siblings: number): Outlier[] {
  // Each number of a wide dict is a try for chance, so each must lie farther out.
  const caution = Math.sqrt(Math.max(1, Math.log10(siblings)));
  // Longer runs give chance more tries, so they need longer streaks.
  const needed = Math.max(2, Math.ceil(Math.log10(outliers.length)) + 1);
  const streaks: Outlier[][] = [];
  for (const [index, outlier] of outliers.entries()) {
    const near = outliers.slice(Math.max(0, index - POOLED_STEPS), index + POOLED_STEPS + 1);
    const pooled = Math.sqrt(near.reduce((sum, { othersVariance }) => sum + othersVariance, 0) / near.length);
    // Leaving out the farthest of a few ranks makes the rest look closer than they are.
    const deviations = (caution * DEVIATIONS * (outlier.measure.ranks.length - 1)) / (outlier.measure.ranks.length - 2);
    const margin =
      outlier.measure.source === "brightness" ? MIN_BRIGHTNESS_LEVELS : MIN_SHARE * Math.abs(outlier.median);
    if (Math.abs(outlier.value - outlier.median) <= Math.max(deviations * pooled, margin)) continue;
    const previous = outliers[index - 1];
    const open = streaks.at(-1);
    const goesOn =
      previous &&
      open?.at(-1) === previous &&
      previous.rank === outlier.rank &&
      previous.value > previous.median === outlier.value > outlier.median;
    if (goesOn) open.push(outlier);
    else streaks.push([outlier]);
  }
  // Ranks with fixed prompts of their own differ in brightness from the first step, which is no drift.
  const isInborn = ([first]: Outlier[]): boolean => first === outliers[0] && first?.measure.source === "brightness";
  return streaks.filter((streak) => streak.length >= needed && !isInborn(streak)).flat();
}
