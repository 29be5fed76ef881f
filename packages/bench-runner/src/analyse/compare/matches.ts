import { isCompared } from "../../model/criteria.ts";
import { type Experiment, keyOf, type Match, seriesName } from "../../model/experiment.ts";
import { isComparable } from "./verdict.ts";

/** All that is to be compared: each candidate with the first, on each benchmark and metric. */
export function matchesOf({ benchmarks, candidates, metrics, series, criteria }: Experiment): Match[] {
  const byKey = new Map(series.map((one) => [keyOf(one.benchmark, one.candidate), one]));
  const compared = metrics.filter((metric) => isCompared(metric, criteria));
  return benchmarks.flatMap((benchmark) => {
    const [baseline, ...others] = candidates.map(({ name }) => byKey.get(keyOf(benchmark, name)));
    return others.flatMap((candidate) =>
      baseline && candidate ? compared.map((metric) => ({ baseline, candidate, metric })) : [],
    );
  });
}

/** Names a match that ran and gave no ratio. A metric that the benchmark does not have on either side is no gap. */
export function gapOf({ baseline, candidate, metric }: Match): string[] {
  const sides = [baseline, candidate];
  if (isComparable(baseline, candidate, metric) || sides.some(({ failure }) => failure)) return [];
  if (sides.some(({ unavailable }) => unavailable.has(metric.name))) return [metric.name];
  if (sides.some(({ samples }) => samples.size === 0)) return [candidate.benchmark || candidate.candidate];
  return sides.some(({ samples }) => samples.has(metric.name)) ? [`${metric.name} of ${seriesName(candidate)}`] : [];
}
