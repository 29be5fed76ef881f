// What the JSON exporters write, a file for each class. Times are nanoseconds a call. A failed case has no statistics.
// https://github.com/dotnet/BenchmarkDotNet/blob/0f5b12e3141541c291c1b1795614afeee1512cae/src/BenchmarkDotNet/Exporters/Json/JsonExporterBase.cs
import { validate } from "@diag/calls";
import { at, groupBy } from "@diag/stats";
import * as z from "zod";
import { distinctNames, type Experiment } from "../model/experiment.ts";
import { listWith, type ResultsFormat } from "./format.ts";
import { type Figure, machineOf, runnerResults, summed, TIME } from "./runner-results.ts";

const RUNNER = { name: "BenchmarkDotNet", advice: "Run it with its default job, or more iterations." };
const ALLOCATED = { name: "allocated", unit: "bytes", compared: false, repeatable: true } as const;

const caseSchema = z.object({
  FullName: z.string(),
  DisplayInfo: z.string().optional(),
  Statistics: z
    .object({
      OriginalValues: z.array(z.number()).optional(),
      N: z.number().default(1),
      Mean: z.number(),
      StandardDeviation: z.number().catch(0),
    })
    .nullish(),
  Memory: z.object({ BytesAllocatedPerOperation: z.number().nullish() }).nullish(),
});
const fileSchema = z.object({
  HostEnvironmentInfo: z.object({ ProcessorName: z.string().nullish(), LogicalCoreCount: z.number().nullish() }),
  Benchmarks: z.array(caseSchema),
});

export const benchmarkDotnet: ResultsFormat = {
  name: "BenchmarkDotNet's JSON",
  recognise: ({ text }) => /^\s*\{.*"HostEnvironmentInfo"\s*:\s*\{\s*"BenchmarkDotNet/s.test(text),
  outline: z.object({ HostEnvironmentInfo: z.object({}), Benchmarks: listWith("FullName") }),
  companions: /\.log$/,
  splitsRuns: true,
  read: (file) => readBenchmarkDotnet(file.json(), file.path),
};

function readBenchmarkDotnet(json: unknown, path: string): Experiment {
  const { HostEnvironmentInfo: host, Benchmarks: cases } = validate(fileSchema, json, path);
  // Under several jobs, only the display name tells cases apart.
  const byName = groupBy(cases, ({ FullName }) => FullName);
  const names = distinctNames(
    cases.map(({ FullName, DisplayInfo }) =>
      byName.get(FullName)?.length === 1 ? FullName : (DisplayInfo ?? FullName),
    ),
  );
  const figures = cases.flatMap(({ Statistics: stats, Memory: memory }, index): Figure[] => {
    const benchmark = at(names, index);
    if (!stats) return [{ benchmark, failure: "gave no result" }];
    const times = stats.OriginalValues?.length
      ? { samples: stats.OriginalValues.map((nanoseconds) => 1e-9 * nanoseconds) }
      : summed(1e-9 * stats.Mean, 1e-9 * stats.StandardDeviation, stats.N);
    const bytes = memory?.BytesAllocatedPerOperation;
    return [
      { benchmark, metric: TIME, ...times },
      ...(bytes == null ? [] : [{ benchmark, metric: ALLOCATED, samples: [bytes] }]),
    ];
  });
  return runnerResults(RUNNER, path, figures, { machine: machineOf(host.ProcessorName, host.LogicalCoreCount) });
}
