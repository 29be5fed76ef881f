// Our own `--json` report, as schemas/diag.bench.report.json describes it.
import { validate } from "@diag/calls";
import * as z from "zod";
import { type Experiment, emptySeries, SAME_CODE } from "../model/experiment.ts";
import { METRIC, type Metric, metricOf } from "../model/metric.ts";
import { benchReportSchema, REPORT } from "../model/report.ts";
import type { ResultsFormat } from "./format.ts";
import { importedExperiment } from "./imported.ts";

const ONLY_RECORDED = new Set<string>([METRIC.user, METRIC.system, METRIC.peakRss, METRIC.iterations]);
const REPEATABLE = new Set<string>([METRIC.callgrindInstructions, METRIC.textSize]);

export const printedReport: ResultsFormat = {
  name: "a report of diag bench",
  recognise: ({ text }) => /^\s*\{.*"name"\s*:\s*"diag\.bench\.report"/s.test(text),
  outline: z.object({ schema: z.object({ name: z.literal(REPORT.name) }) }),
  read: (file) => readReport(file.json(), file.path),
};

/** It keeps the samples but not how they were taken, so they count as unpaired. */
function readReport(json: unknown, path: string): Experiment {
  const metrics = new Map<string, Metric>();
  const { results, warnings, uncompared } = validate(benchReportSchema, json, path);
  const series = results.map((result) => {
    const one = { ...emptySeries(result.benchmark, result.candidate), failure: result.failure };
    for (const { metric: name, tool, unit, samples, circumstances, higherIsBetter, ...rest } of result.metrics) {
      const compared = rest.compared ?? !ONLY_RECORDED.has(name);
      metrics.set(name, metricOf(tool, { name, unit, compared, higherIsBetter, repeatable: REPEATABLE.has(name) }));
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
    earlierWarnings: warnings.filter(({ code }) => code !== "unknown_option"),
  };
}
