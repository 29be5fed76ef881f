import { seriesName } from "../model/experiment.ts";
import { type ReportRule, seriesWhere, warnOf } from "./rule.ts";

/** `cold_start`: the untimed first call of `run()` did one-off work. */
export const coldStart: ReportRule = {
  name: "cold_start",
  check: ({ experiment }) =>
    warnOf(
      coldStart.name,
      seriesWhere(experiment, ({ startedCold }) => startedCold).map(seriesName),
      (list) =>
        `The first call of ${list} took far longer than the rest, and is not in the times. bench exec includes it.`,
    ),
};
