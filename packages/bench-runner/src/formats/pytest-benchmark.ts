// `--benchmark-json` keeps each round's seconds in `data`. `--benchmark-save` keeps only their statistics.
// https://pytest-benchmark.readthedocs.io/en/latest/usage.html
import { validate } from "@diag/calls";
import * as z from "zod";
import type { Experiment } from "../model/experiment.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { parseNonFiniteJson } from "./non-finite-json.ts";
import { DEVIATIONS_PER_IQR, machineOf, runnerResults, summed, TIME } from "./runner-results.ts";

const RUNNER = { name: "pytest-benchmark", advice: "Run it with --benchmark-min-rounds=10." };

const statsSchema = z.object({
  data: z.array(z.number().min(0)).optional(),
  median: z.number().min(0),
  iqr: z.number(),
  rounds: z.number(),
});
const fileSchema = z.object({
  machine_info: z.object({ cpu: z.object({ brand_raw: z.string(), count: z.number() }).partial().catch({}) }),
  commit_info: z.object({ id: z.string(), time: z.string().nullable() }).partial().catch({}),
  datetime: z.string().optional(),
  benchmarks: z.array(z.object({ fullname: z.string(), stats: statsSchema })),
});

export const pytestBenchmark: ResultsFormat = {
  name: "pytest-benchmark's JSON",
  recognise: ({ text }) => /^\s*\{\s*"machine_info"\s*:\s*\{.*"python_version"/s.test(text),
  outline: z.object({ benchmarks: listWith("fullname", "stats") }),
  // A test's parameters may be infinite.
  read: ({ text, path }) => readPytestBenchmark(parseNonFiniteJson(text, path), path),
};

function readPytestBenchmark(json: unknown, path: string): Experiment {
  const { machine_info, commit_info, datetime, benchmarks } = validate(fileSchema, json, path);
  const figures = benchmarks.map(({ fullname, stats: { data, median, iqr, rounds } }) => ({
    benchmark: fullname,
    metric: TIME,
    ...(data?.length ? { samples: data } : summed(median, DEVIATIONS_PER_IQR * iqr, rounds)),
  }));
  const { id, time } = commit_info;
  return runnerResults(RUNNER, path, figures, {
    machine: machineOf(machine_info.cpu.brand_raw, machine_info.cpu.count),
    startedAt: datetime,
    // Outside a repository, the id is "unversioned" and there is no time.
    commit: id && time ? { id, committedAt: time } : null,
  });
}
