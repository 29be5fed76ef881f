import { jsonNumberSchema, schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { unitSchema } from "./metric.ts";
import { circumstancesSchema, failureSchema, machineSchema } from "./saved-run.ts";

export const REPORT = { name: "diag.bench.report", version: 1 } as const;

const summarySchema = z.object({
  metric: z.string(),
  tool: z.string(),
  unit: unitSchema,
  higherIsBetter: z.boolean().optional(),
  /** `false` where the metric is only recorded. */
  compared: z.boolean().optional(),
  /** In run order. Empty when the machine lacks the counter, and the figures are then `null`. */
  samples: z.array(z.number()),
  mean: z.number().nullable(),
  median: z.number().nullable(),
  stddev: z.number().nullable(),
  min: z.number().nullable(),
  max: z.number().nullable(),
  circumstances: circumstancesSchema.optional(),
});
export type MetricSummary = z.infer<typeof summarySchema>;

const resultSchema = z.object({
  name: z.string(),
  /** Empty for commands that are compared with each other. */
  benchmark: z.string(),
  candidate: z.string(),
  parameters: z.record(z.string(), z.string()),
  status: z.enum(["ok", "failed", "timed_out"]),
  failure: failureSchema.nullable(),
  /** For a suite, the seconds that one call of `run()` took. */
  wallSeconds: z.array(z.number()),
  /** The largest of the runs. */
  peakRssBytes: z.number().nullable(),
  metrics: z.array(summarySchema),
});
/** The samples of one benchmark under one candidate. */
export type BenchResult = z.infer<typeof resultSchema>;

const verdictSchema = z.enum(["slower", "faster", "equivalent", "inconclusive"]);
export type Verdict = z.infer<typeof verdictSchema>;

const comparisonSchema = z.object({
  benchmark: z.string(),
  baseline: z.string(),
  candidate: z.string(),
  metric: z.string(),
  /** Set where a ratio above 1 is `faster`. */
  higherIsBetter: z.boolean().optional(),
  /** A typical value of each side, such that `after / before` is the ratio. */
  before: z.number().optional(),
  after: z.number().optional(),
  /** Candidate over baseline, in a typical run. */
  ratio: z.number(),
  /** `[0, "Infinity"]` when there are too few samples for one. */
  interval: z.tuple([z.number(), jsonNumberSchema]),
  verdict: verdictSchema,
  /** Set where a few runs make the difference. The figures are then those of geometric means. */
  inTail: z.boolean().optional(),
  /** Set where the verdict is `inconclusive` whatever the interval says: the code of the warning with the details. */
  withheld: z.string().optional(),
  /** The same in a few words. */
  withheldBecause: z.string().optional(),
  marginPercent: z.number(),
  /** `exact`: counts that came out the same on every run. `range`: nearly so, and the interval spans all runs. */
  method: z.enum(["paired", "unpaired", "exact", "range"]),
  /** The smallest change that these samples would have shown four times in five. */
  detectablePercent: jsonNumberSchema,
  /** The functions whose own counts changed most, where a tool gives them. */
  functions: z.array(z.object({ name: z.string(), baseline: z.number(), candidate: z.number() })),
});
/** The verdict on one metric of one candidate, against the baseline. */
export type Comparison = z.infer<typeof comparisonSchema>;

const geometricMeanSchema = z.object({
  candidate: z.string(),
  metric: z.string(),
  ratio: z.number(),
  /** The geometric means of the benchmarks' own bounds. Left out where one of those is not finite. */
  interval: z.tuple([z.number(), z.number()]).optional(),
  /** Those with a ratio for every candidate. The others are in `leftOut`. */
  benchmarks: z.array(z.string()),
  leftOut: z.array(z.string()),
});
export type GeometricMean = z.infer<typeof geometricMeanSchema>;

/** The result of `runSuite`, `timeCommands` and `compareResults`. */
export const benchReportSchema = z.object({
  schema: schemaName(REPORT.name, REPORT.version),
  confidence: z.number(),
  machine: machineSchema.nullable(),
  /** By candidate, in the order given, then by benchmark. Failed ones are included. */
  results: z.array(resultSchema),
  comparisons: z.array(comparisonSchema),
  geometricMeans: z.array(geometricMeanSchema),
  /** The benchmarks and metrics that were left without a comparison, other than by a failure. */
  uncompared: z.array(z.string()).optional(),
  warnings: z.array(warningSchema),
});
/** The samples of a run, and the verdicts on them. */
export type BenchReport = z.infer<typeof benchReportSchema>;
