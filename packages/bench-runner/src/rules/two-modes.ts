import { at } from "@diag/stats";
import { ascending, mean, variance } from "../model/moments.ts";
import { type ReportRule, timesWhere, warnOf } from "./rule.ts";

// Ordinary jitter moves times by less than a tenth.
const MIN_LOG_DISTANCE = Math.log(1.1);
// A smaller group is a few outliers.
const MIN_MODE_SHARE = 0.15;
const MIN_MODE_SIZE = 3;
// In standard deviations. Halving one bell gives 2.7, and halving a flat spread 3.5.
const MIN_MODE_SEPARATION = 6;

/** `two_modes`: the times fall into two tight groups. */
export const twoModes: ReportRule = {
  name: "two_modes",
  check: ({ experiment }) =>
    warnOf(
      twoModes.name,
      timesWhere(experiment, hasTwoModes),
      (list) =>
        `The times of ${list} fall into two groups, so a mean describes neither. ` +
        "Try pinning with --cpu, or resetting caches before each run.",
    ),
};

/** True when the widest gap in the middle of the samples parts two tight groups. */
function hasTwoModes(times: readonly number[]): boolean {
  const logs = ascending(times.map(Math.log));
  const smallest = Math.max(MIN_MODE_SIZE, Math.ceil(MIN_MODE_SHARE * logs.length));
  const gapBefore = (index: number): number => at(logs, index) - at(logs, index - 1);
  let cut = smallest;
  for (let index = smallest; index <= logs.length - smallest; index++) {
    if (gapBefore(index) > gapBefore(cut)) cut = index;
  }
  const [low, high] = [logs.slice(0, cut), logs.slice(cut)];
  const spread = Math.sqrt((variance(low) + variance(high)) / 2);
  return mean(high) - mean(low) > Math.max(MIN_LOG_DISTANCE, MIN_MODE_SEPARATION * spread);
}
