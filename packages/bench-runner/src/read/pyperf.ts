import { DiagError, validate } from "@diag/calls";
import * as z from "zod";
import { mean } from "../analyse/moments.ts";
import { distinctNames, type Experiment, emptySeries } from "../model/experiment.ts";
import { METRIC, metricOf } from "../model/metric.ts";
import { importedExperiment } from "./imported.ts";

const METRIC_BY_UNIT = {
  second: metricOf("process", { name: METRIC.wall, unit: "seconds" }),
  byte: metricOf("process", { name: "memory", unit: "bytes" }),
  integer: metricOf("process", { name: "value", unit: "count" }),
};

const metadata = z.object({ name: z.string(), unit: z.enum(["second", "byte", "integer"]) }).partial();
const runSchema = z.object({ metadata: metadata.optional(), values: z.array(z.number().positive()).optional() });
const suiteSchema = z.object({
  metadata: metadata.optional(),
  benchmarks: z.array(z.object({ metadata: metadata.optional(), runs: z.array(runSchema) })).min(1),
});

/** Reads pyperf's JSON. Values within one process are not independent, so each process gives one sample. */
export function readPyperf(json: unknown, path: string): Experiment {
  const suite = validate(suiteSchema, json, path);
  const benchmarks = suite.benchmarks.map(({ metadata: own, runs }) => {
    const { name = "benchmark", unit = "second" } = { ...suite.metadata, ...own, ...runs[0]?.metadata };
    // Calibration runs have no values.
    const samples = runs.flatMap(({ values }) => (values?.length ? mean(values) : []));
    if (samples.length === 0) throw new DiagError("wrong_format", `${path}: the benchmark ${name} has no values`);
    return { name, metric: METRIC_BY_UNIT[unit], samples };
  });
  const names = distinctNames(benchmarks.map(({ name }) => name));
  const series = benchmarks.map(({ metric, samples }, index) => {
    const one = emptySeries(String(names[index]), "pyperf");
    one.samples.set(metric.name, samples);
    return one;
  });
  return importedExperiment(series, [...new Set(benchmarks.map(({ metric }) => metric))]);
}
