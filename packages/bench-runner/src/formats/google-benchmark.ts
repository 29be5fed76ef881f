// `--benchmark_out=FILE`: a row for each repetition, then rows such as NAME_mean and NAME_stddev that sum them up.
// https://github.com/google/benchmark/blob/v1.9.5/src/json_reporter.cc
import { validate } from "@diag/calls";
import { at, groupBy } from "@diag/stats";
import * as z from "zod";
import type { Experiment } from "../model/experiment.ts";
import type { MetricDefinition } from "../model/metric.ts";
import { listWith, type ResultsFile, type ResultsFormat } from "./format.ts";
import { parseNonFiniteJson } from "./non-finite-json.ts";
import { type Figure, machineOf, runnerResults, SECONDS_PER, summed, TIME } from "./runner-results.ts";

const RUNNER = { name: "Google Benchmark", advice: "Run it with --benchmark_repetitions=10." };

const rowSchema = z.looseObject({
  name: z.string(),
  run_name: z.string().optional(),
  aggregate_name: z.string().optional(),
  iterations: z.number().optional(),
  real_time: z.number().nullish(),
  cpu_time: z.number().nullish(),
  time_unit: z.enum(["ns", "us", "ms", "s"]).default("ns"),
  error_occurred: z.boolean().optional(),
  error_message: z.string().default("failed"),
  skipped: z.boolean().optional(),
});
type Row = z.infer<typeof rowSchema>;

const fileSchema = z.object({
  context: z.object({ date: z.string(), num_cpus: z.number() }).partial(),
  benchmarks: z.array(rowSchema),
});
const NO_COUNTER = /^(iterations|repetitions|threads|.*_index)$/;

export const googleBenchmark: ResultsFormat = {
  name: "Google Benchmark's JSON",
  recognise: ({ text }) => /^\s*\{\s*"context"\s*:\s*\{.*"(mhz_per_cpu|cpu_scaling_enabled)"/s.test(text),
  outline: z.object({ context: z.object({}), benchmarks: listWith("name", "real_time") }),
  read: readGoogleBenchmark,
};

function readGoogleBenchmark({ text, path }: ResultsFile): Experiment {
  // The variation of a counter that is always 0 is written as a bare NaN.
  const json = parseNonFiniteJson(text, path);
  const { context, benchmarks } = validate(fileSchema, json, path);
  // Fits of complexity are no benchmarks.
  const rows = benchmarks.filter(({ aggregate_name: kind }) => kind !== "BigO" && kind !== "RMS");
  const figures = [...groupBy(rows, (row) => row.run_name ?? row.name)].flatMap(([name, own]) => figuresOf(name, own));
  const machine = machineOf(context.num_cpus === undefined ? undefined : "CPU", context.num_cpus);
  return runnerResults(RUNNER, path, figures, { startedAt: context.date, machine });
}

function figuresOf(benchmark: string, rows: readonly Row[]): Figure[] {
  const failed = rows.find((row) => row.error_occurred);
  if (failed) return [{ benchmark, failure: failed.error_message }];
  if (rows.some((row) => row.skipped)) return [{ benchmark, skipped: true }];
  const runs = rows.filter((row) => row.aggregate_name === undefined);
  const [mean, stddev] = ["mean", "stddev"].map((kind) => rows.find((row) => row.aggregate_name === kind));
  const first = runs[0] ?? mean ?? at(rows, 0);
  const keys = Object.keys(first).filter((key) => typeof first[key] === "number" && !NO_COUNTER.test(key));
  return keys.map((key): Figure => {
    const metric = metricFor(key);
    const numberIn = (row: Row): number =>
      Number(row[key] ?? Number.NaN) * (metric.unit === "seconds" ? SECONDS_PER[row.time_unit] : 1);
    if (runs.length > 0) return { benchmark, metric, samples: runs.map(numberIn).filter(Number.isFinite) };
    return { benchmark, metric, ...summed(numberIn(first), stddev ? numberIn(stddev) : 0, first.iterations ?? 1) };
  });
}

/** The rates follow from the time, and nothing tells which way other counters are better, so only the time is judged. */
function metricFor(key: string): MetricDefinition {
  if (key === "real_time") return TIME;
  if (key === "cpu_time") return { name: key, unit: "seconds", compared: false };
  const isRate = key.endsWith("_per_second");
  return { name: key, unit: isRate ? "per_second" : "number", higherIsBetter: isRate, compared: false };
}
