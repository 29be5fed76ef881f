import { seriesName } from "../model/experiment.ts";
import { type ReportRule, warnOf } from "./rule.ts";

/** `zero_samples`: a sample of 0 gives no ratio. hyperfine records one for a command that takes less than its shell. */
export const zeroSamples: ReportRule = {
  name: "zero_samples",
  check({ matches }) {
    const names = matches
      .filter(({ baseline, candidate, metric }) =>
        [baseline, candidate].some(({ samples }) => samples.get(metric.name)?.some((value) => value <= 0)),
      )
      .map(({ candidate, metric }) => `${metric.name} of ${seriesName(candidate)}`);
    return warnOf(zeroSamples.name, names, (list) => `No ratio for ${list}: some samples are 0.`);
  },
};
