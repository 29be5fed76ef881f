import { toJsonNumber } from "@diag/calls";
import { marginPercentOf, type VerdictOptions } from "../../model/criteria.ts";
import type { Series } from "../../model/experiment.ts";
import type { Metric } from "../../model/metric.ts";
import type { Comparison, Verdict } from "../../model/report.ts";
import {
  countedEstimate,
  DRIFT_ALLOWANCE,
  type Estimate,
  pairedEstimate,
  repeats,
  unpairedEstimate,
} from "../statistics/estimate.ts";
import { criticalT } from "../statistics/student-t.ts";
import { changedFunctions } from "./function-changes.ts";

// The two-sided tail whose critical value leaves 80% on one side: the usual power of a test.
const POWER_TAIL = 0.4;
// Logarithms of equal numbers may differ in their last bits.
const ROUNDING = 1e-12;

export interface Judging {
  readonly criteria: VerdictOptions;
  readonly paired: boolean;
  /** Unpaired samples come from a machine that does not drift. */
  readonly assumeSteady?: boolean | undefined;
  /** The chance of a miss that this one interval may take. */
  readonly alpha: number;
}

/** True when both sides ran to the end and have samples of which a ratio can be taken. */
export function isComparable(baseline: Series, candidate: Series, metric: Metric): boolean {
  return [baseline, candidate].every(
    ({ failure, samples }) => failure === null && samples.get(metric.name)?.every((value) => value > 0),
  );
}

/** Compares two series for which {@link isComparable} holds. */
export function compareSeries(baseline: Series, candidate: Series, metric: Metric, judging: Judging): Comparison {
  const marginPercent = marginPercentOf(metric, judging.criteria);
  const [before, after] = [baseline.samples.get(metric.name) ?? [], candidate.samples.get(metric.name) ?? []];
  const { method, logRatio, standardError, degreesOfFreedom, bounds } = estimate(before, after, metric, judging);
  const halfWidth = criticalT(judging.alpha, degreesOfFreedom) * standardError;
  const detectable = halfWidth + criticalT(POWER_TAIL, degreesOfFreedom) * standardError;
  const [low, high] = bounds ?? [logRatio - halfWidth, logRatio + halfWidth];
  return {
    benchmark: candidate.benchmark,
    baseline: baseline.candidate,
    candidate: candidate.candidate,
    metric: metric.name,
    ratio: Math.exp(logRatio),
    interval: [Math.exp(low), toJsonNumber(Math.exp(high))],
    verdict: verdictOf(low, high, Math.log1p(marginPercent / 100)),
    marginPercent,
    method,
    detectablePercent: toJsonNumber(100 * Math.expm1(detectable)),
    functions: changedFunctions(baseline.functions.get(metric.tool), candidate.functions.get(metric.tool)),
  };
}

function estimate(before: readonly number[], after: readonly number[], metric: Metric, judging: Judging): Estimate {
  if (metric.repeatable) {
    const marginPercent = marginPercentOf(metric, judging.criteria);
    if (repeats(before, marginPercent) && repeats(after, marginPercent)) return countedEstimate(before, after);
    // Such counts vary with the program, not with the machine, so pairs tell nothing and nothing drifts.
    return unpairedEstimate(before, after, 0);
  }
  if (judging.paired) return pairedEstimate(before, after);
  return unpairedEstimate(before, after, judging.assumeSteady ? 0 : DRIFT_ALLOWANCE);
}

function verdictOf(low: number, high: number, logMargin: number): Verdict {
  if (Math.max(high, -low) <= logMargin + ROUNDING) return "equivalent";
  if (low > 0) return "slower";
  return high < 0 ? "faster" : "inconclusive";
}
