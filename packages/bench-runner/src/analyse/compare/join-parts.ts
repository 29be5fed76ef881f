import type { Side } from "../../model/experiment.ts";

/** The files of one run as one side. Files that share a benchmark are of several runs, and give nothing. */
export function joinParts(label: string, parts: readonly Side[]): Side | undefined {
  const all = parts.map(({ experiment }) => experiment);
  const [first] = all;
  const benchmarks = all.flatMap((one) => one.benchmarks);
  if (!first || new Set(benchmarks).size < benchmarks.length) return undefined;
  const experiment = {
    ...first,
    benchmarks,
    metrics: [...new Map(all.flatMap(({ metrics }) => metrics).map((metric) => [metric.name, metric])).values()],
    series: all.flatMap(({ series }) => series),
    leftOut: all.flatMap(({ leftOut }) => leftOut ?? []),
    warnings: all.flatMap(({ warnings }) => warnings),
  };
  return { label, shortName: label, experiment };
}
