// `-rf json`: a row for each benchmark, mode and set of parameters, with each fork's iterations in `rawData`.
// The writer is JSONResultFormat, in https://github.com/openjdk/jmh
import { validate } from "@diag/calls";
import * as z from "zod";
import type { Experiment } from "../model/experiment.ts";
import { sum } from "../model/moments.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { type Figure, runnerResults, SECONDS_PER, samplesOfProcesses, TIME } from "./runner-results.ts";

const RUNNER = { name: "JMH", advice: "Run it with -f 5." };
const THROUGHPUT = { name: "throughput", unit: "per_second", higherIsBetter: true } as const;
const TIME_UNITS = Object.keys(SECONDS_PER);

const rowSchema = z.object({
  benchmark: z.string(),
  mode: z.string(),
  threads: z.number().default(1),
  params: z.record(z.string(), z.string()).default({}),
  primaryMetric: z.object({
    score: z.number(),
    scoreUnit: z.enum(TIME_UNITS.flatMap((unit) => [`ops/${unit}`, `${unit}/op`])),
    rawData: z.array(z.array(z.number()).min(1)).optional(),
    // In the mode "sample", each iteration is pairs of a value and how often it was seen.
    rawDataHistogram: z.array(z.array(z.array(z.tuple([z.number(), z.number()])))).optional(),
  }),
});

export const jmh: ResultsFormat = {
  name: "JMH's JSON",
  recognise: ({ text }) => /^\s*\[\s*\{.*"(jmhVersion|primaryMetric)"\s*:/s.test(text),
  outline: listWith("benchmark", "primaryMetric"),
  read: (file) => readJmh(file.json(), file.path),
};

function readJmh(json: unknown, path: string): Experiment {
  const figures = validate(z.array(rowSchema), json, path).map((row): Figure => {
    const { score, scoreUnit, rawData, rawDataHistogram } = row.primaryMetric;
    const forks =
      rawData ?? rawDataHistogram?.map((fork) => fork.filter(({ length }) => length > 0).map(meanOfHistogram));
    const isRate = scoreUnit.startsWith("ops/");
    const seconds = SECONDS_PER[scoreUnit.replace(/^ops\/|\/op$/, "") as keyof typeof SECONDS_PER];
    const settings = Object.entries({ ...row.params, ...(row.threads > 1 && { threads: row.threads }) });
    return {
      benchmark: `${row.benchmark} (${[row.mode, ...settings.map((pair) => pair.join("=")).sort()].join(", ")})`,
      metric: isRate ? THROUGHPUT : TIME,
      samples: samplesOfProcesses(forks?.length ? forks : [[score]]).map((value) =>
        isRate ? value / seconds : value * seconds,
      ),
    };
  });
  return runnerResults(RUNNER, path, figures);
}

function meanOfHistogram(pairs: readonly (readonly [number, number])[]): number {
  return sum(pairs.map(([value, times]) => value * times)) / sum(pairs.map(([, times]) => times));
}
