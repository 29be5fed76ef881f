import { toJsonNumber } from "@diag/calls";
import { type Margin, marginOf, type VerdictOptions } from "../../model/criteria.ts";
import { type Series, spreadOf } from "../../model/experiment.ts";
import type { Metric } from "../../model/metric.ts";
import type { Comparison, Verdict } from "../../model/report.ts";
import { bettingBounds, showsAbove } from "../statistics/betting.ts";
import { MIN_VALUES_TO_CLIP, plainCentre, robustCentre } from "../statistics/centre.ts";
import {
  countedEstimate,
  DRIFT_ALLOWANCE,
  differencesOf,
  type Estimate,
  plainLevel,
  repeats,
  robustLevel,
  unpairedEstimate,
} from "../statistics/estimate.ts";
import { criticalT, POWER_TAIL } from "../statistics/student-t.ts";
import { changedFunctions } from "./function-changes.ts";

// Logarithms of equal numbers may differ in their last bits.
const ROUNDING = 1e-12;
// How the budget is split between the typical run and the mean, which alone sees a change in a few runs.
const [TYPICAL_SHARE, TAIL_SHARE] = [0.8, 0.2];
// Thirty rounds miss a stall that strikes one run in ten 4% of the time.
const MIN_ROUNDS_FOR_EARLY_ALL_CLEAR = 30;

export interface Judging {
  readonly criteria: VerdictOptions;
  readonly paired: boolean;
  /** Unpaired samples come from a machine that does not drift. */
  readonly assumeSteady?: boolean | undefined;
  /** The chance of a miss that this one interval may take. */
  readonly alpha: number;
  /** Sampling stops when it likes what it sees, so the interval must hold at every round. */
  readonly anytime?: boolean | undefined;
}

interface Finding {
  readonly estimate: Estimate;
  readonly low: number;
  readonly high: number;
  readonly verdict: Verdict;
  readonly inTail?: true;
}

/** True when both sides ran to the end and have samples of which a ratio can be taken. */
export function isComparable(baseline: Series, candidate: Series, metric: Metric): boolean {
  return [baseline, candidate].every(
    ({ failure, samples }) => failure === null && samples.get(metric.name)?.every((value) => value > 0),
  );
}

/** Compares two series for which {@link isComparable} holds. */
export function compareSeries(baseline: Series, candidate: Series, metric: Metric, judging: Judging): Comparison {
  const margin = marginOf(metric, judging.criteria);
  const { estimate, low, high, verdict, inTail } = findChange(baseline, candidate, metric, judging, margin);
  const { value, variance, degrees, method } = estimate;
  const detectable = (high - low) / 2 + criticalT(POWER_TAIL, degrees) * Math.sqrt(variance);
  const levelOf = (series: Series): number =>
    (inTail ? plainCentre : robustCentre)(samplesOf(series, metric).map(Math.log)).value;
  const middle = (levelOf(baseline) + levelOf(candidate)) / 2;
  return {
    benchmark: candidate.benchmark,
    baseline: baseline.candidate,
    candidate: candidate.candidate,
    metric: metric.name,
    ...(metric.higherIsBetter && { higherIsBetter: true }),
    before: Math.exp(middle - value / 2),
    after: Math.exp(middle + value / 2),
    ratio: Math.exp(value),
    interval: [Math.exp(low), toJsonNumber(Math.exp(high))],
    verdict,
    ...(inTail && { inTail }),
    marginPercent: margin.percent,
    method,
    detectablePercent: toJsonNumber(100 * Math.expm1(detectable)),
    functions: changedFunctions(baseline.functions.get(metric.tool), candidate.functions.get(metric.tool)),
  };
}

/** Whether paired sampling may stop here, with the verdict that `compareSeries` gives under `anytime`. */
export function isSettled(baseline: Series, candidate: Series, metric: Metric, judging: Judging): boolean {
  const margin = marginOf(metric, judging.criteria);
  const find = (): Finding => findChange(baseline, candidate, metric, { ...judging, anytime: true }, margin);
  if (metric.repeatable) return find().verdict !== "inconclusive";
  const differences = differencesOf(samplesOf(baseline, metric), samplesOf(candidate, metric));
  // What any verdict needs is far cheaper to test than its bounds are to find.
  const [rises, falls] = [differences, differences.map((one) => -one)].map(
    (side) => (bound: number) => showsAbove(side, bound, judging.alpha / 2),
  );
  if (!(rises?.(0) || falls?.(0) || (rises?.(-margin.down) && falls?.(-margin.up)))) return false;
  const { verdict } = find();
  if (verdict === "equivalent") return differences.length >= MIN_ROUNDS_FOR_EARLY_ALL_CLEAR;
  // A gain in the typical run may yet be lost in the tail.
  if (verdict === "faster") return plainCentre(differences).value > 0 === Boolean(metric.higherIsBetter);
  return verdict === "slower";
}

function samplesOf({ samples }: Series, { name }: Metric): readonly number[] {
  return samples.get(name) ?? [];
}

function findChange(baseline: Series, candidate: Series, metric: Metric, judging: Judging, margin: Margin): Finding {
  const judge = (estimate: Estimate, share: number): Finding => {
    const halfWidth = criticalT(judging.alpha * share, estimate.degrees) * Math.sqrt(estimate.variance);
    const reach = Number.isNaN(halfWidth) ? Infinity : halfWidth;
    const [low, high] = estimate.bounds ?? [estimate.value - reach, estimate.value + reach];
    return { estimate, low, high, verdict: verdictOf(low, high, margin, metric) };
  };
  const [typical, average] = estimates(baseline, candidate, metric, judging, margin);
  const fewSamples = [baseline, candidate].every((series) => samplesOf(series, metric).length < MIN_VALUES_TO_CLIP);
  // The two estimates are then one.
  if (metric.repeatable || fewSamples) return judge(typical, 1);
  const usual = judge(typical, TYPICAL_SHARE);
  if (usual.verdict === "slower") return usual;
  if (!typical.bounds) {
    const whole = judge(average, TAIL_SHARE);
    if (whole.verdict === "slower" || (whole.verdict === "faster" && usual.verdict !== "faster"))
      return { ...whole, inTail: true };
  }
  // The typical run is the same, but a few runs move the mean past the margin: no all-clear.
  if (usual.verdict === "equivalent" && verdictOf(average.value, average.value, margin, metric) !== "equivalent")
    return { ...judge(average, TAIL_SHARE), verdict: "inconclusive", inTail: true };
  return usual;
}

/** The change in a typical run, and in the mean. */
function estimates(
  baseline: Series,
  candidate: Series,
  metric: Metric,
  judging: Judging,
  margin: Margin,
): [typical: Estimate, average: Estimate] {
  const [before, after] = [samplesOf(baseline, metric), samplesOf(candidate, metric)];
  const unpaired = (level: typeof plainLevel, allowance: number): Estimate =>
    unpairedEstimate(
      level(before, allowance, spreadOf(baseline, metric)),
      level(after, allowance, spreadOf(candidate, metric)),
    );
  if (metric.repeatable) {
    // Counts that vary do so with the program, not with the machine, so pairs tell nothing and nothing drifts.
    const doRepeat = repeats(before, margin.percent) && repeats(after, margin.percent);
    const counted = doRepeat ? countedEstimate(before, after) : unpaired(plainLevel, 0);
    return [counted, counted];
  }
  if (!judging.paired) {
    const allowance = judging.assumeSteady ? 0 : DRIFT_ALLOWANCE;
    return [unpaired(robustLevel, allowance), unpaired(plainLevel, allowance)];
  }
  const differences = differencesOf(before, after);
  const typical: Estimate = { ...robustCentre(differences), method: "paired" };
  const average: Estimate = { ...plainCentre(differences), method: "paired" };
  if (!judging.anytime) return [typical, average];
  const [low, high] = bettingBounds(differences, judging.alpha);
  return [{ ...typical, value: Math.min(high, Math.max(low, typical.value)), bounds: [low, high] }, average];
}

function verdictOf(low: number, high: number, { up, down, isBudget }: Margin, { higherIsBetter }: Metric): Verdict {
  if (high <= up + ROUNDING && -low <= down + ROUNDING) return "equivalent";
  if (low > (isBudget ? up : 0)) return higherIsBetter ? "faster" : "slower";
  if (-high > (isBudget ? down : 0)) return higherIsBetter ? "slower" : "faster";
  return "inconclusive";
}
