import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { criteriaSchema } from "./criteria.ts";
import { metricSchema } from "./metric.ts";

export const SAVED_RUN = { name: "diag.bench.samples", version: 1 } as const;

export const machineSchema = z.object({
  /** The operating system and its release. Empty if another runner's file does not say. */
  system: z.string(),
  /** The processor's, such as "x64". Empty if another runner's file does not say. */
  architecture: z.string(),
  /** The first CPU's name, or "unknown". */
  cpuModel: z.string(),
  /** How many logical CPUs the run could use. 0 if another runner's file does not say. */
  cpuCount: z.number(),
  /** All of the machine's memory, in bytes. 0 if another runner's file does not say. */
  memoryBytes: z.number(),
});
export type Machine = z.infer<typeof machineSchema>;

const commitSchema = z.object({ id: z.string(), committedAt: z.iso.datetime({ offset: true }) });
export type Commit = z.infer<typeof commitSchema>;

/** A commit's place among its ancestors. Unlike its own date, neither figure can put it before one of them. */
const lineageSchema = z.object({
  /** The latest committer date of the commit and its ancestors, in seconds since 1970. */
  latestSeconds: z.number(),
  /** The length of the longest chain of commits that ends in it. */
  generation: z.number(),
});
export type Lineage = z.infer<typeof lineageSchema>;

/** What a file tells of samples that it does not hold: how many, and their standard deviation over their centre. */
const spreadSchema = z.object({
  /** How many samples the summary stands for. */
  count: z.number(),
  /** Their standard deviation over their centre: 0.05 for 5%. */
  relative: z.number().min(0),
});
export type Spread = z.infer<typeof spreadSchema>;

/** What decides whether a sample measured the benchmark's work. */
export const circumstancesSchema = z.object({
  /** The exit codes that the command gave. Only where failures are ignored. */
  exitCodes: z.array(z.number()).optional(),
  /** The share of a whole process that is `run()`, from 0 to 1. Absent where it was not measured. */
  workShare: z.number().optional(),
  /** The identity of the files whose size was taken. Only for sizes. */
  files: z.string().optional(),
  /** True if the untimed first call of `run()` did one-off work. */
  startedCold: z.boolean().optional(),
  /** By metric, where the one sample is another program's summary of many. */
  spreads: z.record(z.string(), spreadSchema).optional(),
});
export type Circumstances = z.infer<typeof circumstancesSchema>;

const candidateSchema = z.object({
  name: z.string(),
  /** Set when the candidate is a revision that we built; `track` then names it without the revision. */
  commit: commitSchema.optional(),
  track: z.string().optional(),
  parameters: z.record(z.string(), z.string()).optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;

export const failureSchema = z.object({
  /** What went wrong, for a person. */
  message: z.string(),
  /** The end of the command's standard error. Empty where there is none. */
  stderr: z.string(),
  /** Whether it was stopped at the time limit. */
  timedOut: z.boolean(),
});
export type Failure = z.infer<typeof failureSchema>;

/** The look at which sampling stopped. */
const lookSchema = z.object({
  /** The part of the false-alarm budget that it may use. */
  errorShare: z.number().positive().max(1),
  /** Sampling could have stopped at any round, so the interval must hold at all of them. */
  anytime: z.boolean().optional(),
});
export type Look = z.infer<typeof lookSchema>;

const place = { benchmark: z.string(), tool: z.string() };

export const runEventSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("sample"),
    ...place,
    candidate: z.string(),
    values: z.record(z.string(), z.number().nullable()),
    functions: z.record(z.string(), z.number()).optional(),
    circumstances: circumstancesSchema.optional(),
  }),
  z.object({ type: z.literal("failure"), ...place, candidate: z.string(), failure: failureSchema }),
  lookSchema.extend({ type: z.literal("stop"), ...place }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

/** What `--save` writes. A candidate's n-th sample from a tool belongs to round n. */
export const savedRunSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName(SAVED_RUN.name, SAVED_RUN.version),
  /** Ties a journal to the file that it continues. */
  id: z.string(),
  /** A hash of all that was asked for; a run resumes only under the same. */
  fingerprint: z.string(),
  complete: z.boolean(),
  startedAt: z.iso.datetime({ offset: true }),
  machine: machineSchema,
  commit: commitSchema.nullable(),
  /** By commit id. A shallow clone cannot tell it. */
  lineages: z.record(z.string(), lineageSchema).optional(),
  order: z.enum(["random", "fixed"]),
  criteria: criteriaSchema,
  benchmarks: z.array(z.string()),
  /** Benchmarks that were found and not run. */
  leftOut: z.array(z.string()).optional(),
  candidates: z.array(candidateSchema),
  metrics: z.array(metricSchema),
  warnings: z.array(warningSchema),
  /** In the order in which they happened. */
  events: z.array(runEventSchema),
});
export type SavedRun = z.infer<typeof savedRunSchema>;

export const JOURNAL_ENDING = ".journal";
