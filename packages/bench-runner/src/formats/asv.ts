// One file for each commit, machine and environment. A benchmark's row follows `result_columns`, and may end early.
// Each cell is a list over all combinations of the parameters, the last changing fastest. null failed; NaN was skipped.
// https://asv.readthedocs.io/en/stable/dev.html#benchmark-suite-layout-and-file-formats
import { DiagError, validate } from "@diag/calls";
import * as z from "zod";
import type { Experiment } from "../model/experiment.ts";
import type { MetricDefinition } from "../model/metric.ts";
import type { ResultsFile, ResultsFormat } from "./format.ts";
import { parseNonFiniteJson } from "./non-finite-json.ts";
import { DEVIATIONS_PER_IQR, type Figure, machineOf, runnerResults, summed, TIME } from "./runner-results.ts";

const RUNNER = { name: "asv", advice: "Run it without --quick, and with --record-samples." };
const SKIPPED = "NaN";

const fileSchema = z.object({
  commit_hash: z.string(),
  date: z.number().min(0).max(1e15).nullish(),
  params: z.object({ cpu: z.string(), num_cpu: z.coerce.number().catch(0) }).partial(),
  result_columns: z.array(z.string()),
  results: z.record(z.string(), z.array(z.unknown())),
});
const numbers = z.array(z.number().or(z.literal(SKIPPED)).nullable()).nullish();
const rowSchema = z.object({
  result: numbers,
  params: z.array(z.array(z.string())).default([]),
  stats_q_25: numbers,
  stats_q_75: numbers,
  stats_repeat: numbers,
  samples: z.array(z.array(z.number()).nullable()).nullish(),
});

export const asv: ResultsFormat = {
  name: "asv's JSON",
  recognise: ({ text }) => /^\s*\{.*"commit_hash"\s*:.*"env_name"\s*:/s.test(text),
  outline: z.object({ commit_hash: z.string(), result_columns: z.array(z.string()) }),
  companions: /^(machine|benchmarks)\.json$/,
  read: readAsv,
};

function readAsv({ text, path }: ResultsFile): Experiment {
  const file = validate(fileSchema, parseNonFiniteJson(text, path, SKIPPED), path);
  const figures = Object.entries(file.results).flatMap(([name, cells]) => {
    const named = Object.fromEntries(file.result_columns.map((column, index) => [column, cells[index]]));
    return figuresOf(name, validate(rowSchema, named, `${path}: ${name}`), path);
  });
  return runnerResults(RUNNER, path, figures, {
    machine: machineOf(file.params.cpu, file.params.num_cpu),
    commit: { id: file.commit_hash, committedAt: file.date ? new Date(file.date).toISOString() : undefined },
  });
}

function figuresOf(name: string, row: z.infer<typeof rowSchema>, path: string): Figure[] {
  if (!row.result) return [{ benchmark: name, failure: "failed" }];
  if (row.params.reduce((product, { length }) => product * length, 1) !== row.result.length)
    throw new DiagError("wrong_format", `${path}: the results of ${name} do not match its parameters`);
  const combinations = row.params.reduce<string[][]>(
    (earlier, values) => earlier.flatMap((start) => values.map((value) => [...start, value])),
    [[]],
  );
  const metric = metricFor(name);
  return row.result.map((result, index): Figure => {
    const benchmark = row.params.length > 0 ? `${name}(${combinations[index]?.join(", ")})` : name;
    if (result === null) return { benchmark, failure: "failed" };
    if (result === SKIPPED) return { benchmark, skipped: true };
    const samples = row.samples?.[index];
    if (samples?.length) return { benchmark, metric, samples };
    const range = Number(row.stats_q_75?.[index]) - Number(row.stats_q_25?.[index]);
    return { benchmark, metric, ...summed(result, DEVIATIONS_PER_IQR * range, Number(row.stats_repeat?.[index]) || 1) };
  });
}

/** The file has no units, but a benchmark's name starts with its kind. As in asv, lower is better for all. */
function metricFor(name: string): MetricDefinition {
  const method = name.replace(/.*\./, "");
  if (/^(peakmem_|PeakMem)/.test(method)) return { name: "peak_memory", unit: "bytes" };
  if (/^(mem_|Mem)/.test(method)) return { name: "memory", unit: "bytes", repeatable: true };
  return /^(track_|Track)/.test(method) ? { name: "value", unit: "number" } : TIME;
}
