import { median } from "@diag/stats";
import { plainLevel, unpairedEstimate } from "../analyse/statistics/estimate.ts";
import { criticalT } from "../analyse/statistics/student-t.ts";
import { type ReportRule, timesWhere, warnOf } from "./rule.ts";

// Ordinary jitter moves times by less than a tenth.
const MIN_LOG_DISTANCE = Math.log(1.1);
// Stricter than a verdict, since every series is tested.
const DRIFT_ALPHA = 0.01;

/** `drift`: the last third of a series differs from the first by over 10%. */
export const drift: ReportRule = {
  name: "drift",
  check: ({ experiment }) =>
    warnOf(
      drift.name,
      // The order of imported samples is not relied on.
      experiment.paired ? timesWhere(experiment, drifts) : [],
      (list) =>
        `Times drifted during the run of ${list}. Pairing protects the ratios, but not the means. ` +
        "Try more warm-up, and look for heat or other work on the machine.",
    ),
};

/** True when the last third of the samples clearly differs from the first. */
function drifts(times: readonly number[]): boolean {
  const third = Math.floor(times.length / 3);
  const [first, last] = [times.slice(0, third), times.slice(-third)];
  const { value, variance, degrees } = unpairedEstimate(plainLevel(first, 0), plainLevel(last, 0));
  const isLarge = Math.abs(Math.log(median(last) / median(first))) > MIN_LOG_DISTANCE;
  return isLarge && Math.abs(value) > criticalT(DRIFT_ALPHA, degrees) * Math.sqrt(variance);
}
