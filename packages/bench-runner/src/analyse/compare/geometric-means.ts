import { getOrSet, groupBy } from "@diag/stats";
import { mean } from "../../model/moments.ts";
import type { Comparison, GeometricMean } from "../../model/report.ts";

/** One mean for each candidate and metric, over the benchmarks for which every candidate has a ratio. */
export function geometricMeans(comparisons: readonly Comparison[], allBenchmarks: readonly string[]): GeometricMean[] {
  return [...groupBy(comparisons, ({ metric }) => metric)].flatMap(([metric, ofMetric]) => {
    const ratios = new Map<string, Map<string, number>>();
    for (const { candidate, benchmark, ratio } of ofMetric) {
      getOrSet(ratios, candidate, () => new Map()).set(benchmark, ratio);
    }
    const isCommon = (benchmark: string): boolean => [...ratios.values()].every((own) => own.has(benchmark));
    const benchmarks = allBenchmarks.filter(isCommon);
    if (benchmarks.length < 2) return [];
    return [...ratios].map(([candidate, own]) => ({
      candidate,
      metric,
      ratio: Math.exp(mean(benchmarks.map((benchmark) => Math.log(Number(own.get(benchmark)))))),
      benchmarks,
      leftOut: allBenchmarks.filter((benchmark) => !isCommon(benchmark)),
    }));
  });
}
