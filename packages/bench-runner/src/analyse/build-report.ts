import type { Warning } from "@diag/calls";
import { listSome } from "@diag/terminal";
import { DEFAULT_CONFIDENCE, isCompared } from "../model/criteria.ts";
import { type Experiment, keyOf, type Series, seriesName } from "../model/experiment.ts";
import { METRIC, type Metric } from "../model/metric.ts";
import { type BenchReport, type BenchResult, type MetricSummary, REPORT } from "../model/report.ts";
import { circumstanceWarnings } from "./circumstance-warnings.ts";
import { geometricMeans } from "./geometric-means.ts";
import { ascending, mean, median, variance } from "./moments.ts";
import { sampleWarnings } from "./sample-warnings.ts";
import { compareSeries, isComparable } from "./verdict.ts";
import { withhold } from "./withholding.ts";

interface Match {
  readonly baseline: Series;
  readonly candidate: Series;
  readonly metric: Metric;
}

/** Summarises every series, and compares each candidate with the first. */
export function buildReport(experiment: Experiment, assumeSteady = false): BenchReport {
  const { criteria, paired } = experiment;
  const confidence = criteria.confidence ?? DEFAULT_CONFIDENCE;
  const matches = matchesOf(experiment);
  const comparable = matches.filter(({ baseline, candidate, metric }) => isComparable(baseline, candidate, metric));
  // Bonferroni: the comparisons split the budget, so the confidence holds for the report as a whole.
  const alphaEach = (1 - confidence) / comparable.length;
  const comparisons = comparable.map(({ baseline, candidate, metric }) => {
    const alpha = alphaEach * experiment.errorShare(candidate.benchmark, metric.tool);
    const comparison = compareSeries(baseline, candidate, metric, { criteria, paired, assumeSteady, alpha });
    return withhold(comparison, [baseline, candidate], metric, experiment);
  });
  const candidates = new Map(experiment.candidates.map((candidate) => [candidate.name, candidate]));
  return {
    schema: REPORT,
    confidence,
    machine: experiment.origin?.machine ?? null,
    results: experiment.series.map((series) =>
      resultOf(series, experiment.metrics, candidates.get(series.candidate)?.parameters ?? {}),
    ),
    comparisons,
    geometricMeans: geometricMeans(
      comparisons.filter(({ withheld }) => !withheld),
      experiment.benchmarks,
    ),
    uncompared: [...new Set([...(experiment.leftOut ?? []), ...matches.flatMap(gapOf)])],
    warnings: [
      ...experiment.warnings,
      ...gapWarnings(experiment, matches),
      ...circumstanceWarnings(experiment, comparisons),
      ...sampleWarnings(experiment),
    ],
  };
}

function matchesOf({ benchmarks, candidates, metrics, series, criteria }: Experiment): Match[] {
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
function gapOf({ baseline, candidate, metric }: Match): string[] {
  const sides = [baseline, candidate];
  if (isComparable(baseline, candidate, metric) || sides.some(({ failure }) => failure)) return [];
  if (sides.some(({ unavailable }) => unavailable.has(metric.name))) return [metric.name];
  if (sides.some(({ samples }) => samples.size === 0)) return [candidate.benchmark || candidate.candidate];
  return sides.some(({ samples }) => samples.has(metric.name)) ? [`${metric.name} of ${seriesName(candidate)}`] : [];
}

function resultOf(series: Series, metrics: readonly Metric[], parameters: Record<string, string>): BenchResult {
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

function summaryOf({ name, tool, unit }: Metric, samples: number[], series: Series): MetricSummary {
  const circumstances = series.circumstances.get(tool);
  const sorted = ascending(samples);
  return {
    metric: name,
    tool,
    unit,
    samples,
    mean: samples.length > 0 ? mean(samples) : null,
    median: samples.length > 0 ? median(samples) : null,
    stddev: samples.length > 1 ? Math.sqrt(variance(samples)) : null,
    min: sorted[0] ?? null,
    max: sorted.at(-1) ?? null,
    ...(circumstances && { circumstances }),
  };
}

/** Names what was asked for and has no verdict, so that silence is not taken for a pass. */
function gapWarnings({ series }: Experiment, matches: readonly Match[]): Warning[] {
  const unavailable = new Set(series.flatMap((one) => [...one.unavailable]));
  const withZeros = matches
    .filter(({ baseline, candidate, metric }) =>
      [baseline, candidate].some(({ samples }) => samples.get(metric.name)?.some((value) => value <= 0)),
    )
    .map(({ candidate, metric }) => `${metric.name} of ${seriesName(candidate)}`);
  const warnings: Warning[] = [];
  if (unavailable.size > 0) {
    const advice = unavailable.has("instructions") ? " The callgrind tool counts instructions on any machine." : "";
    warnings.push({
      code: "unavailable",
      message: `Unavailable on this machine, and so without a verdict: ${listSome([...unavailable], 8)}.${advice}`,
    });
  }
  if (withZeros.length > 0) {
    warnings.push({ code: "zero_samples", message: `No ratio for ${listSome(withZeros)}: some samples are 0.` });
  }
  return warnings;
}
