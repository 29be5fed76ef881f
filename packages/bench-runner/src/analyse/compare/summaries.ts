import { median } from "@diag/stats";
import { type Series, seriesName } from "../../model/experiment.ts";
import { METRIC, type Metric } from "../../model/metric.ts";
import { ascending, mean, variance } from "../../model/moments.ts";
import type { BenchResult, MetricSummary } from "../../model/report.ts";

export function resultOf(series: Series, metrics: readonly Metric[], parameters: Record<string, string>): BenchResult {
  const { benchmark, candidate, failure, samples, unavailable } = series;
  const summaries = metrics
    .filter(({ name }) => samples.has(name) || unavailable.has(name))
    .map((metric) => summaryOf(metric, samples.get(metric.name) ?? [], series));
  return {
    name: seriesName(series),
    benchmark,
    candidate,
    parameters,
    status: failure === null ? "ok" : failure.timedOut ? "timed_out" : "failed",
    failure,
    wallSeconds: samples.get(METRIC.wall) ?? samples.get(METRIC.secondsPerCall) ?? [],
    peakRssBytes: summaries.find(({ metric }) => metric === METRIC.peakRss)?.max ?? null,
    metrics: summaries,
  };
}

function summaryOf(
  { name, tool, unit, higherIsBetter, compared }: Metric,
  samples: number[],
  series: Series,
): MetricSummary {
  const circumstances = series.circumstances.get(tool);
  const sorted = ascending(samples);
  return {
    metric: name,
    tool,
    unit,
    ...(higherIsBetter && { higherIsBetter }),
    ...(!compared && { compared }),
    samples,
    mean: samples.length > 0 ? mean(samples) : null,
    median: samples.length > 0 ? median(samples) : null,
    stddev: samples.length > 1 ? Math.sqrt(variance(samples)) : null,
    min: sorted[0] ?? null,
    max: sorted.at(-1) ?? null,
    ...(circumstances && { circumstances }),
  };
}
