// `vitest bench --outputJson FILE`: files hold groups, and those hold tinybench's statistics, in milliseconds.
// https://v3.vitest.dev/config/#benchmark-outputjson
import { validate } from "@diag/calls";
import { at } from "@diag/stats";
import * as z from "zod";
import { distinctNames, type Experiment } from "../model/experiment.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { type Figure, runnerResults, summed, TIME } from "./runner-results.ts";

const RUNNER = { name: "vitest", advice: "Give the benchmark more time or iterations." };

// One that threw has a name and no figures.
const benchmarkSchema = z.object({
  name: z.string(),
  samples: z.array(z.number().min(0)).default([]),
  mean: z.number().min(0).optional(),
  sd: z.number().nullish(),
  df: z.number().default(0),
});
const groupSchema = z.object({ fullName: z.string(), benchmarks: z.array(benchmarkSchema) });
const fileSchema = z.object({ files: z.array(z.object({ groups: z.array(groupSchema) })) });

export const vitestBench: ResultsFormat = {
  name: "the JSON of vitest bench",
  recognise: ({ text }) => /^\s*\{\s*"files"\s*:\s*\[\s*\{\s*"filepath".*"groups".*"benchmarks"/s.test(text),
  outline: z.object({ files: listWith("filepath", "groups") }),
  read: (file) => readVitestBench(file.json(), file.path),
};

function readVitestBench(json: unknown, path: string): Experiment {
  const all = validate(fileSchema, json, path)
    .files.flatMap(({ groups }) => groups)
    .flatMap(({ fullName, benchmarks }) => benchmarks.map((one) => ({ ...one, name: `${fullName} > ${one.name}` })));
  const names = distinctNames(all.map(({ name }) => name));
  const figures = all.map(({ samples, mean, sd, df }, index): Figure => {
    const benchmark = at(names, index);
    if (mean === undefined) return { benchmark, failure: "gave no result" };
    if (samples.length > 0) return { benchmark, metric: TIME, samples: samples.map((ms) => ms / 1000) };
    return { benchmark, metric: TIME, ...summed(mean / 1000, (sd ?? 0) / 1000, df + 1) };
  });
  return runnerResults(RUNNER, path, figures);
}
