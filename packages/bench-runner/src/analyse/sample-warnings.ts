import type { Warning } from "@diag/calls";
import { listSome } from "@diag/terminal";
import { type Experiment, seriesName } from "../model/experiment.ts";
import { METRIC } from "../model/metric.ts";
import { unpairedEstimate } from "./estimate.ts";
import { ascending, mean, median, variance } from "./moments.ts";
import { criticalT } from "./student-t.ts";

// Below these sizes, and below a tenth in time, chance and ordinary jitter make such shapes too often.
const MIN_SAMPLES = 9;
const MIN_LOG_DISTANCE = Math.log(1.1);
const DRIFT_ALPHA = 0.01;
const MIN_MODE_SHARE = 0.15;
const MIN_MODE_SIZE = 3;
// In standard deviations. Halving one bell gives 2.7, and halving a flat spread 3.5.
const MIN_MODE_SEPARATION = 6;

/** Warns of times that drift or that fall into two groups. */
export function sampleWarnings({ series, paired }: Experiment): Warning[] {
  const namesWhere = (test: (times: readonly number[]) => boolean): string[] =>
    series
      .filter(({ samples }) => {
        const times = samples.get(METRIC.wall) ?? samples.get(METRIC.secondsPerCall) ?? [];
        return times.length >= MIN_SAMPLES && times.every((time) => time > 0) && test(times);
      })
      .map(seriesName);

  // The order of imported samples is not relied on.
  const drifting = paired ? namesWhere(drifts) : [];
  const split = namesWhere(hasTwoModes);
  const warnings: Warning[] = [];
  if (drifting.length > 0) {
    warnings.push({
      code: "drift",
      message:
        `Times drifted during the run of ${listSome(drifting)}. Pairing protects the ratios, but not the means. ` +
        "Try more warm-up, and look for heat or other work on the machine.",
    });
  }
  if (split.length > 0) {
    warnings.push({
      code: "two_modes",
      message:
        `The times of ${listSome(split)} fall into two groups, so a mean describes neither. ` +
        "Try pinning with --cpu, or resetting caches before each run.",
    });
  }
  return warnings;
}

/** True when the last third of the samples clearly differs from the first. */
function drifts(times: readonly number[]): boolean {
  const third = Math.floor(times.length / 3);
  const [first, last] = [times.slice(0, third), times.slice(-third)];
  const { logRatio, standardError, degreesOfFreedom } = unpairedEstimate(first, last, 0);
  const isLarge = Math.abs(Math.log(median(last) / median(first))) > MIN_LOG_DISTANCE;
  return isLarge && Math.abs(logRatio) > criticalT(DRIFT_ALPHA, degreesOfFreedom) * standardError;
}

/** True when the widest gap in the middle of the samples parts two tight groups. */
function hasTwoModes(times: readonly number[]): boolean {
  const logs = ascending(times.map(Math.log));
  const smallest = Math.max(MIN_MODE_SIZE, Math.ceil(MIN_MODE_SHARE * logs.length));
  const gapBefore = (index: number): number => Number(logs[index]) - Number(logs[index - 1]);
  let cut = smallest;
  for (let index = smallest; index <= logs.length - smallest; index++) {
    if (gapBefore(index) > gapBefore(cut)) cut = index;
  }
  const [low, high] = [logs.slice(0, cut), logs.slice(cut)];
  const spread = Math.sqrt((variance(low) + variance(high)) / 2);
  return mean(high) - mean(low) > Math.max(MIN_LOG_DISTANCE, MIN_MODE_SEPARATION * spread);
}
