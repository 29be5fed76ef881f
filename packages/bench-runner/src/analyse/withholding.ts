// Samples can be precise and yet not be of the work. Each rule here takes away the verdicts that such samples do not earn.
import type { Experiment, Series } from "../model/experiment.ts";
import type { Metric } from "../model/metric.ts";
import type { Comparison } from "../model/report.ts";

/** The comparison, made `inconclusive` if its samples do not earn its verdict. */
export function withhold(
  comparison: Comparison,
  sides: readonly [Series, Series],
  metric: Metric,
  { ranSameCode, paired }: Experiment,
): Comparison {
  const [before, after] = sides.map(({ circumstances }) => circumstances.get(metric.tool));
  const { verdict, interval, marginPercent } = comparison;
  const because = (withheld: Comparison["withheld"]): Comparison => ({
    ...comparison,
    verdict: "inconclusive",
    withheld,
  });
  if (String(before?.exitCodes ?? 0) !== String(after?.exitCodes ?? 0)) return because("ended_differently");
  if (ranSameCode && verdict !== "slower") return because("same_code");
  if (verdict !== "equivalent") return comparison;
  if (paired && before?.files !== undefined && before.files === after?.files) return because("same_file");
  // Where run() is a tenth of the process, a change of 0.5% in the process is one of 5% in run().
  const workShare = Math.min(before?.workShare ?? 1, after?.workShare ?? 1);
  const reach = Math.max(...interval.map((end) => Math.abs(Math.log(Number(end)))));
  return workShare < 1 && reach > workShare * Math.log1p(marginPercent / 100) ? because("mostly_startup") : comparison;
}
