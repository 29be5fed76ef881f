// What `hyperfine --export-json` writes: a result for each command, with its times in seconds.
// https://github.com/sharkdp/hyperfine/blob/05de077d8e1d3c5858ed588224606b4fcb977bea/src/benchmark/benchmark_result.rs

import { validate } from "@diag/calls";
import { at } from "@diag/stats";
import * as z from "zod";
import { distinctNames, type Experiment, emptySeries, SOLE_BENCHMARK } from "../model/experiment.ts";
import { METRIC, metricOf } from "../model/metric.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { importedExperiment } from "./imported.ts";

const version1Schema = z.object({
  command: z.string(),
  times: z.array(z.number().min(0)).min(1),
  memory_usage_byte: z.array(z.number()).nullish(),
  exit_codes: z.array(z.number().nullable()).optional(),
  parameters: z.record(z.string(), z.string()).optional(),
});

// Version 2 keeps an object for each run, as in https://github.com/sharkdp/hyperfine/pull/790
const runSchema = z.object({
  time_wall_clock: z.object({ value: z.number().min(0), unit: z.literal("second").optional() }),
  memory_peak_resident: z.object({ value: z.number(), unit: z.literal("byte").optional() }).nullish(),
  exit_code: z.number().nullable().default(0),
});
const version2Schema = z
  .object({
    command: z.string(),
    name: z.string().nullish(),
    measurements: z.array(runSchema).min(1),
    parameters: z
      .record(z.string(), z.string().or(z.object({ value: z.string() }).transform(({ value }) => value)))
      .optional(),
  })
  .transform(({ command, name, measurements, parameters }) => ({
    command: name ?? command,
    times: measurements.map((run) => run.time_wall_clock.value),
    memory_usage_byte: measurements.flatMap((run) => run.memory_peak_resident?.value ?? []),
    exit_codes: measurements.map((run) => run.exit_code),
    parameters,
  }));

export const hyperfine: ResultsFormat = {
  name: "hyperfine's JSON",
  recognise: ({ text }) => /^\s*\{.*"results"\s*:\s*\[\s*\{\s*"command".*"(mean|times|measurements)"\s*:/s.test(text),
  outline: z.object({ results: listWith("command") }),
  read: (file) => readHyperfine(file.json(), file.path),
};

function readHyperfine(json: unknown, path: string): Experiment {
  const isVersion2 = z.object({ results: listWith("measurements") }).safeParse(json).success;
  const resultSchema: z.ZodType<z.infer<typeof version1Schema>> = isVersion2 ? version2Schema : version1Schema;
  const { results } = validate(z.object({ results: z.array(resultSchema).min(1) }), json, path);
  const names = distinctNames(results.map(({ command }) => command));
  const series = results.map((result, index) => {
    const one = emptySeries(SOLE_BENCHMARK, at(names, index));
    one.samples.set(METRIC.wall, result.times);
    // Version 1's figure is a running maximum over all earlier commands, so only the first one's is its own.
    if ((isVersion2 || index === 0) && result.memory_usage_byte?.length)
      one.samples.set(METRIC.peakRss, result.memory_usage_byte);
    const badCode = result.exit_codes?.find((code) => code !== 0);
    if (badCode !== undefined) {
      const message = badCode === null ? "killed by a signal" : `exited with ${badCode}`;
      one.failure = { message, stderr: "", timedOut: false };
    }
    return one;
  });
  const metrics = [
    metricOf("process", { name: METRIC.wall, unit: "seconds" }),
    metricOf("process", { name: METRIC.peakRss, unit: "bytes", compared: false }),
  ];
  const candidates = results.map(({ parameters }, index) => ({ name: at(names, index), parameters }));
  return importedExperiment(series, metrics, candidates);
}
