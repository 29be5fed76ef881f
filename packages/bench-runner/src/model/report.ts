import { jsonNumberSchema, schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { unitSchema } from "./metric.ts";
import { circumstancesSchema, failureSchema, machineSchema } from "./saved-run.ts";

export const REPORT = { name: "diag.bench.report", version: 1 } as const;

const summarySchema = z.object({
  /** What was measured, such as "wall". */
  metric: z.string(),
  /** The tool that measured it, or the runner whose file was read. */
  tool: z.string(),
  /** That of the samples, and of the figures that sum them up. "number" is any other unit. */
  unit: unitSchema,
  /** True for a throughput or a score. Absent: lower is better. */
  higherIsBetter: z.boolean().optional(),
  /** `false` where the metric is only recorded. Absent: it gets a verdict. */
  compared: z.boolean().optional(),
  /** In `unit`, and in run order. Empty when the machine lacks the counter. */
  samples: z.array(z.number()),
  /** Of the samples, in `unit`. Null without any. */
  mean: z.number().nullable(),
  /** The middle sample, in `unit`. Null without any. */
  median: z.number().nullable(),
  /** The sample standard deviation, in `unit`. Null with fewer than two samples. */
  stddev: z.number().nullable(),
  /** The least sample, in `unit`. Null without any. */
  min: z.number().nullable(),
  /** The largest sample, in `unit`. Null without any. */
  max: z.number().nullable(),
  /** What decides whether the samples measured the benchmark's work. Absent where nothing was noted. */
  circumstances: circumstancesSchema.optional(),
});
export type MetricSummary = z.infer<typeof summarySchema>;

const resultSchema = z.object({
  /** The benchmark and the candidate together, for a person. */
  name: z.string(),
  /** The benchmark's name. Empty for commands that are compared with each other. */
  benchmark: z.string(),
  /** The name of the command, interpreter, revision or file that was measured. */
  candidate: z.string(),
  /** The values that were put into the command, by name. Empty without any. */
  parameters: z.record(z.string(), z.string()),
  /** "ok" unless a run failed or passed its time limit. */
  status: z.enum(["ok", "failed", "timed_out"]),
  /** What went wrong. Null with "ok". */
  failure: failureSchema.nullable(),
  /** The seconds that each run took; for a suite, one call of `run()`. Empty where time was not measured. */
  wallSeconds: z.array(z.number()),
  /** The most resident memory of any run, in bytes. Null where it was not measured. */
  peakRssBytes: z.number().nullable(),
  /** The samples of each metric. */
  metrics: z.array(summarySchema),
});
/** The samples of one benchmark under one candidate. */
export type BenchResult = z.infer<typeof resultSchema>;

const verdictSchema = z.enum(["slower", "faster", "equivalent", "inconclusive"]);
export type Verdict = z.infer<typeof verdictSchema>;

const comparisonSchema = z.object({
  /** The benchmark's name. Empty for commands that are compared with each other. */
  benchmark: z.string(),
  /** The name of the candidate that the other is measured against. */
  baseline: z.string(),
  /** The name of the candidate that is judged. */
  candidate: z.string(),
  /** What was compared, such as "wall". */
  metric: z.string(),
  /** Set where a ratio above 1 is `faster`. */
  higherIsBetter: z.boolean().optional(),
  /** A typical value of the baseline, in the metric's unit. Absent from older releases' documents. */
  before: z.number().optional(),
  /** The same of the candidate, such that `after / before` is the ratio. */
  after: z.number().optional(),
  /** Candidate over baseline, in a typical run: 1.05 is 5% more. */
  ratio: z.number(),
  /** The ratio's bounds, at the report's `confidence`. `[0, "Infinity"]` when there are too few samples for any. */
  interval: z.tuple([z.number(), jsonNumberSchema]),
  /**
   * "equivalent" is shown to lie within the margin. "slower" and "faster" are shown to differ, and to pass a margin
   * that was given. "inconclusive" is the rest.
   */
  verdict: verdictSchema,
  /** Set where a few runs make the difference. The figures are then those of geometric means. */
  inTail: z.boolean().optional(),
  /** Set where the verdict is `inconclusive` whatever the interval says: the code of the warning with the details. */
  withheld: z.string().optional(),
  /** The same in a few words. */
  withheldBecause: z.string().optional(),
  /** The change that counts as none, in percent of the baseline. */
  marginPercent: z.number(),
  /**
   * `paired`: run in the same rounds, which `unpaired` samples were not. `exact`: counts that came out the same on
   * every run. `range`: nearly so, and the interval spans all runs.
   */
  method: z.enum(["paired", "unpaired", "exact", "range"]),
  /**
   * The smallest change that these samples would have shown four times in five, in percent. "Infinity" with too few.
   */
  detectablePercent: jsonNumberSchema,
  /** Up to ten functions whose own counts changed most. Empty unless the tool gives them. */
  functions: z.array(
    z.object({
      /** The function, as the tool names it. */
      name: z.string(),
      /** Its own count in the baseline, in the unit of the tool's first metric. */
      baseline: z.number(),
      /** Its own count in the candidate, in the same unit. */
      candidate: z.number(),
    }),
  ),
});
/** The verdict on one metric of one candidate, against the baseline. */
export type Comparison = z.infer<typeof comparisonSchema>;

const geometricMeanSchema = z.object({
  /** The name of the candidate that is judged. */
  candidate: z.string(),
  /** What was compared, such as "wall". */
  metric: z.string(),
  /** The geometric mean of the benchmarks' ratios of candidate over baseline. */
  ratio: z.number(),
  /** The geometric means of the benchmarks' own bounds. Left out where one of those is not finite. */
  interval: z.tuple([z.number(), z.number()]).optional(),
  /** The benchmarks in the mean: those with a ratio for every candidate. */
  benchmarks: z.array(z.string()),
  /** The other benchmarks. */
  leftOut: z.array(z.string()),
});
export type GeometricMean = z.infer<typeof geometricMeanSchema>;

/** The result of `runSuite`, `timeCommands` and `compareResults`. */
export const benchReportSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName(REPORT.name, REPORT.version),
  /** The chance, from 0 to 1, that all of the report's intervals hold at once. */
  confidence: z.number(),
  /** Where the samples were taken. Null where the input does not say, and when separate files are compared. */
  machine: machineSchema.nullable(),
  /** By candidate, in the order given, then by benchmark. Failed ones are included. */
  results: z.array(resultSchema),
  /** One for each benchmark, metric and candidate that could be compared with the baseline. */
  comparisons: z.array(comparisonSchema),
  /** Each candidate's change in each metric over all benchmarks. Only where they have two or more in common. */
  geometricMeans: z.array(geometricMeanSchema),
  /**
   * The benchmarks and metrics that were left without a comparison, other than by a failure. Absent from older
   * releases' documents.
   */
  uncompared: z.array(z.string()).optional(),
  /** Doubts about the samples and the verdicts. */
  warnings: z.array(warningSchema),
});
/** The samples of a run, and the verdicts on them. */
export type BenchReport = z.infer<typeof benchReportSchema>;
