import { fromJsonNumber } from "@diag/calls";
import { getOrSet, groupBy } from "@diag/stats";
import { mean } from "../../model/moments.ts";
import type { Comparison, GeometricMean } from "../../model/report.ts";

/** One mean for each candidate and metric, over the benchmarks for which every candidate has a ratio. */
export function geometricMeans(comparisons: readonly Comparison[], allBenchmarks: readonly string[]): GeometricMean[] {
  return [...groupBy(comparisons, ({ metric }) => metric)].flatMap(([metric, ofMetric]) => {
    const ratios = new Map<string, Map<string, Comparison>>();
    for (const comparison of ofMetric) {
      getOrSet(ratios, comparison.candidate, () => new Map()).set(comparison.benchmark, comparison);
    }
    const isCommon = (benchmark: string): boolean => [...ratios.values()].every((own) => own.has(benchmark));
    const benchmarks = allBenchmarks.filter(isCommon);
    if (benchmarks.length < 2) return [];
    const leftOut = allBenchmarks.filter((benchmark) => !isCommon(benchmark));
    return [...ratios].map(([candidate, own]): GeometricMean => {
      const common = benchmarks.flatMap((benchmark) => own.get(benchmark) ?? []);
      const meanOf = (pick: (one: Comparison) => number): number => Math.exp(mean(common.map(pick).map(Math.log)));
      // The intervals hold all at once, so this one does too, even where one drift is in all of them.
      const [low, high] = [
        meanOf(({ interval }) => interval[0]),
        meanOf(({ interval }) => fromJsonNumber(interval[1])),
      ];
      const bounds: Pick<GeometricMean, "interval"> = Number.isFinite(high) ? { interval: [low, high] } : {};
      return { candidate, metric, ratio: meanOf(({ ratio }) => ratio), ...bounds, benchmarks, leftOut };
    });
  });
}
