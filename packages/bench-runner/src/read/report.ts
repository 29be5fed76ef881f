import { validate } from "@diag/calls";
import { type Experiment, emptySeries, SAME_CODE } from "../model/experiment.ts";
import { METRIC, type Metric, metricOf } from "../model/metric.ts";
import { benchReportSchema } from "../model/report.ts";
import { importedExperiment } from "./imported.ts";

const ONLY_RECORDED = new Set<string>([METRIC.user, METRIC.system, METRIC.peakRss, METRIC.iterations]);
const REPEATABLE = new Set<string>([METRIC.callgrindInstructions, METRIC.textSize]);
// These follow from the samples, and so come again.
const DERIVED_WARNINGS = new Set([
  "unavailable",
  "zero_samples",
  "two_modes",
  "unpaired",
  "ended_differently",
  "failure_ignored",
  "same_file",
  "mostly_startup",
  "cold_start",
]);

/** Reads our own `--json` report. It keeps the samples but not how they were taken, so they count as unpaired. */
export function readReport(json: unknown, path: string): Experiment {
  const metrics = new Map<string, Metric>();
  const { results, warnings, uncompared } = validate(benchReportSchema, json, path);
  const series = results.map((result) => {
    const one = { ...emptySeries(result.benchmark, result.candidate), failure: result.failure };
    for (const { metric: name, tool, unit, samples, circumstances } of result.metrics) {
      const compared = !ONLY_RECORDED.has(name);
      metrics.set(name, metricOf(tool, { name, unit, compared, repeatable: REPEATABLE.has(name) }));
      if (circumstances) one.circumstances.set(tool, circumstances);
      if (samples.length > 0) one.samples.set(name, samples);
      else one.unavailable.add(name);
    }
    return one;
  });
  return {
    ...importedExperiment(series, [...metrics.values()]),
    leftOut: uncompared,
    ranSameCode: warnings.some(({ code }) => code === SAME_CODE),
    warnings: warnings.filter(({ code }) => !DERIVED_WARNINGS.has(code)),
  };
}
