import { seriesName } from "../model/experiment.ts";
import { type ReportRule, seriesWhere, warnOf, withheldBy } from "./rule.ts";

// Below this share, a ratio shows less than half of a change in run().
const MIN_WORK_SHARE = 0.5;

/**
 * `mostly_startup`, withheld: a count is within the margin, but not within the part of it that is `run()`'s share of
 * the process. Add a main block that calls `run()` in a loop.
 *
 * Where run() is a tenth of the process, a change of 0.5% in the process is one of 5% in run().
 */
export const mostlyStartup: ReportRule = {
  name: "mostly_startup",
  withhold({ comparison: { verdict, interval, marginPercent }, before, after }) {
    const workShare = Math.min(before.workShare ?? 1, after.workShare ?? 1);
    if (verdict !== "equivalent" || workShare >= 1) return false;
    const reach = Math.max(...interval.map((end) => Math.abs(Math.log(Number(end)))));
    return reach > workShare * Math.log1p(marginPercent / 100) && "start-up hides run()";
  },
  check: ({ experiment, comparisons }) =>
    warnOf(
      mostlyStartup.name,
      [
        ...seriesWhere(experiment, ({ workShare = 1 }) => workShare < MIN_WORK_SHARE).map(seriesName),
        ...withheldBy(mostlyStartup.name, comparisons),
      ],
      (list) => `The counts of ${list} hold start-up and one call of run(). Add a main block that calls it in a loop.`,
    ),
};
