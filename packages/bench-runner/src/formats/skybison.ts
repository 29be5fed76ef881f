// One row for each benchmark and interpreter, with a key for each metric. `diag bench run --json` prints it too.
// https://github.com/facebookarchive/skybison/blob/d8fff238e48d9b81ce8785e50529f6a19496d2de/benchmarks/run.py
import { validate } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import * as z from "zod";
import { addEvent, type Experiment, emptySeries, keyOf, type Series } from "../model/experiment.ts";
import { METRIC, type Metric, metricOf, perfEventUnit, SAMPLES_SUFFIX } from "../model/metric.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { importedExperiment } from "./imported.ts";

const rowSchema = z.object({ benchmark: z.string(), interpreter: z.string() }).catchall(z.number().or(z.string()));

const KNOWN_METRICS = [
  metricOf("time", { name: METRIC.secondsPerCall, unit: "seconds" }),
  metricOf("size", { name: METRIC.textSize, unit: "bytes", repeatable: true }),
  metricOf("callgrind", { name: METRIC.callgrindInstructions, unit: "count", repeatable: true }),
];
const NOT_MEASUREMENTS = new Set([METRIC.iterations, "num_repetitions", "time_sec_stdev"]);
const ONLY_MEANS = {
  code: "only_means",
  message: "The file keeps each time's mean and not its samples. Measure again with diag bench run --save.",
};

export const skybison: ResultsFormat = {
  name: "the flat JSON of Skybison's runner",
  recognise: ({ text }) => /^\s*\[\s*\{(?=[^}]*"benchmark"\s*:)(?=.*"interpreter"\s*:)/s.test(text),
  outline: listWith("benchmark", "interpreter"),
  read: (file) => readSkybison(file.json(), file.path),
};

/** A row without a list of samples is one sample. */
function readSkybison(json: unknown, path: string): Experiment {
  const seriesByKey = new Map<string, Series>();
  const metrics = new Map<string, Metric>();
  const rows = validate(z.array(rowSchema).min(1), json, path);
  for (const { benchmark, interpreter, error, ...cells } of rows) {
    const series = getOrSet(seriesByKey, keyOf(benchmark, interpreter), () => emptySeries(benchmark, interpreter));
    if (error !== undefined) series.failure = { message: String(error), stderr: "", timedOut: false };
    for (const [key, value] of Object.entries(cells)) {
      if (NOT_MEASUREMENTS.has(key) || key.endsWith(SAMPLES_SUFFIX)) continue;
      const metric = metricFor(key);
      metrics.set(metric.name, metric);
      for (const text of String(cells[key + SAMPLES_SUFFIX] ?? value)
        .trim()
        .split(" ")) {
        // The original writes some numbers as strings. Other text, such as "unavailable", is no figure.
        const values = { [metric.name]: text !== "" && Number.isFinite(Number(text)) ? Number(text) : null };
        addEvent(series, { type: "sample", benchmark, candidate: interpreter, tool: metric.tool, values });
      }
    }
  }
  const hasOnlyMeans = rows.some(
    (row) => Number(row.num_repetitions) > 1 && !(METRIC.secondsPerCall + SAMPLES_SUFFIX in row),
  );
  return {
    ...importedExperiment([...seriesByKey.values()], [...metrics.values()]),
    warnings: hasOnlyMeans ? [ONLY_MEANS] : [],
  };
}

function metricFor(key: string): Metric {
  // The original adds ":u" to perf's events for users other than root.
  const name = key === "time_sec_mean" ? METRIC.secondsPerCall : key.replace(/:u$/, "");
  return (
    KNOWN_METRICS.find((known) => known.name === name) ?? metricOf("perfstat", { name, unit: perfEventUnit(name) })
  );
}
