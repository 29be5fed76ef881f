// A suite holds benchmarks, and those hold runs of one process each. Metadata that all share is moved up a level.
// https://github.com/psf/pyperf/blob/506eb6f310476c1a2d58b9f41ad18810b988b66b/pyperf/_bench.py

import { DiagError, validate } from "@diag/calls";
import { at } from "@diag/stats";
import * as z from "zod";
import { distinctNames, type Experiment, emptySeries } from "../model/experiment.ts";
import { METRIC, metricOf } from "../model/metric.ts";
import { mean } from "../model/moments.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { importedExperiment } from "./imported.ts";
import { machineOf } from "./runner-results.ts";

const METRIC_BY_UNIT = {
  second: metricOf("process", { name: METRIC.wall, unit: "seconds" }),
  byte: metricOf("process", { name: "memory", unit: "bytes" }),
  integer: metricOf("process", { name: "value", unit: "count" }),
};

const metadata = z
  .object({
    name: z.string(),
    unit: z.enum(["second", "byte", "integer"]),
    cpu_model_name: z.string(),
    cpu_count: z.number(),
    commit_id: z.string(),
    commit_date: z.string(),
    date: z.string(),
  })
  .partial();
const runSchema = z.object({ metadata: metadata.optional(), values: z.array(z.number().positive()).optional() });
const suiteSchema = z.object({
  metadata: metadata.optional(),
  benchmarks: z.array(z.object({ metadata: metadata.optional(), runs: z.array(runSchema) })).min(1),
});

export const pyperf: ResultsFormat = {
  name: "pyperf's JSON",
  recognise: ({ text }) => /^\s*\{.*"benchmarks"\s*:\s*\[\s*\{\s*("runs"\s*:\s*\[|"metadata"\s*:\s*\{)/s.test(text),
  outline: z.object({ benchmarks: listWith("runs") }),
  read: (file) => readPyperf(file.json(), file.path),
};

/** Values within one process are not independent, so each process gives one sample. */
function readPyperf(json: unknown, path: string): Experiment {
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
    const one = emptySeries(at(names, index), "pyperf");
    one.samples.set(metric.name, samples);
    return one;
  });
  const first = at(suite.benchmarks, 0);
  const about = { ...suite.metadata, ...first.metadata, ...first.runs[0]?.metadata };
  return {
    ...importedExperiment(series, [...new Set(benchmarks.map(({ metric }) => metric))]),
    origin: {
      machine: machineOf(about.cpu_model_name, about.cpu_count),
      startedAt: about.date,
      commit: about.commit_id === undefined ? null : { id: about.commit_id, committedAt: about.commit_date },
    },
  };
}
