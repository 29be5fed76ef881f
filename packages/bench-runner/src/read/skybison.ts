import { validate } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import * as z from "zod";
import { addEvent, type Experiment, emptySeries, keyOf, type Series } from "../model/experiment.ts";
import { METRIC, type Metric, metricOf, perfEventUnit } from "../model/metric.ts";
import { importedExperiment } from "./imported.ts";

const rowSchema = z.object({ benchmark: z.string(), interpreter: z.string() }).catchall(z.number().or(z.string()));

const KNOWN_METRICS = [
  metricOf("time", { name: METRIC.secondsPerCall, unit: "seconds" }),
  metricOf("size", { name: METRIC.textSize, unit: "bytes", repeatable: true }),
  metricOf("callgrind", { name: METRIC.callgrindInstructions, unit: "count", repeatable: true }),
];
const NOT_MEASUREMENTS = new Set([METRIC.iterations, "num_repetitions", "time_sec_stdev"]);

/** Reads the flat array of Skybison's runner, and of `diag bench run --json`. Each row is one sample. */
export function readSkybison(json: unknown, path: string): Experiment {
  const seriesByKey = new Map<string, Series>();
  const metrics = new Map<string, Metric>();
  for (const { benchmark, interpreter, error, ...cells } of validate(z.array(rowSchema).min(1), json, path)) {
    const series = getOrSet(seriesByKey, keyOf(benchmark, interpreter), () => emptySeries(benchmark, interpreter));
    if (error !== undefined) series.failure = { message: String(error), stderr: "", timedOut: false };
    for (const [key, value] of Object.entries(cells)) {
      if (NOT_MEASUREMENTS.has(key)) continue;
      const metric = metricFor(key);
      metrics.set(metric.name, metric);
      // The original writes some numbers as strings. Other text, such as "unavailable", is no figure.
      const isFigure = String(value).trim() !== "" && Number.isFinite(Number(value));
      const values = { [metric.name]: isFigure ? Number(value) : null };
      addEvent(series, { type: "sample", benchmark, candidate: interpreter, tool: metric.tool, values });
    }
  }
  return importedExperiment([...seriesByKey.values()], [...metrics.values()]);
}

function metricFor(key: string): Metric {
  // The original adds ":u" to perf's events for users other than root.
  const name = key === "time_sec_mean" ? METRIC.secondsPerCall : key.replace(/:u$/, "");
  return (
    KNOWN_METRICS.find((known) => known.name === name) ?? metricOf("perfstat", { name, unit: perfEventUnit(name) })
  );
}
