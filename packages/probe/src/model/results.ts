import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { phaseSchema } from "./record.ts";

const warnings = z.array(warningSchema);

/** The result of `addFile`. */
export const addedSchema = z.object({
  schema: schemaName("diag.probe.added", 1),
  /** In batch order, relative to the run. */
  files: z.array(z.string()),
  /** How the tensor was read; `null` for an array. */
  layout: z.string().nullable(),
  range: z.tuple([z.number(), z.number()]).nullable(),
  nan: z.number(),
  inf: z.number(),
  warnings,
});
/** The files that `addFile` wrote. */
export type Added = z.infer<typeof addedSchema>;

/** The result of `encodeRun`, `exportRun`, `importRun` and `syncRun`. */
export const transferSchema = z.object({
  schema: schemaName("diag.probe.transfer", 1),
  action: z.enum(["encode", "export", "import", "sync"]),
  /** The run, or for an export its page. */
  destination: z.string(),
  steps: z.number(),
  files: z.number(),
  /** Files that were already there. */
  skipped: z.number(),
  /** Values that could not be turned into media; the warnings say why. */
  failed: z.number(),
  /** Of an import: the parts of the source that are not in the run, for whatever reason. The warnings name them. */
  leftOut: z.number().optional(),
  warnings,
});
/** What an encoding, export, import or sync did. */
export type Transfer = z.infer<typeof transferSchema>;

export function transferOf(action: Transfer["action"], destination: string): Transfer {
  return {
    schema: { name: "diag.probe.transfer", version: 1 },
    action,
    destination,
    steps: 0,
    files: 0,
    skipped: 0,
    failed: 0,
    warnings: [],
  };
}

export const findingKindSchema = z.enum([
  "non_finite",
  "blank",
  "collapsed",
  "identical_ranks",
  "rank_drift",
  "silent_rank",
  "out_of_range",
  "divergence",
  "spike",
  "exploding",
  "vanishing",
  "frozen",
]);
export type FindingKind = z.infer<typeof findingKindSchema>;

const findingSchema = z.object({
  kind: findingKindSchema,
  phase: phaseSchema,
  /** `null` for a silent rank. */
  key: z.string().nullable(),
  firstStep: z.number(),
  /** Those affected at the first step. */
  ranks: z.array(z.number()),
  /** The steps at which it holds, up to the first thousand. */
  steps: z.array(z.number()),
  message: z.string(),
  /** Its place in the key's dict. Absent from the results of the first release, like the fields below. */
  layer: z.string().nullable().optional(),
  lastStep: z.number().optional(),
  recovered: z.boolean().optional(),
  /** The first good step after the last bad one. */
  recoveredAt: z.number().nullable().optional(),
  /** What moved first, at or shortly before the first step. It may be the finding itself. */
  earliestSign: z
    .object({
      step: z.number(),
      key: z.string().nullable(),
      layer: z.string().nullable(),
      rank: z.number().nullable(),
      message: z.string(),
    })
    .optional(),
});
export type Finding = z.infer<typeof findingSchema>;

const abandonedSchema = z.object({
  firstStep: z.number(),
  lastStep: z.number(),
  steps: z.number(),
  /** When it last saved. */
  endedAtMs: z.number(),
  findings: z.array(findingSchema),
});
export type AbandonedAttempt = z.infer<typeof abandonedSchema>;

/** The result of `checkRun`. */
export const runCheckSchema = z.object({
  schema: schemaName("diag.probe.check", 1),
  /** "undecided": nothing was found, but `gaps` is not empty. Absent from the results of the first release, like `summary`, `checked` and `gaps`. */
  status: z.enum(["healthy", "fault", "undecided"]).optional(),
  /** The answer in a sentence. */
  summary: z.string().optional(),
  /** The values that were looked at, and the kinds of finding that they could have shown. */
  checked: z
    .object({ numbers: z.number(), arrays: z.number(), pictures: z.number(), kinds: z.array(findingKindSchema) })
    .optional(),
  /** What could not be checked, counted by the code of the warnings that name it. */
  gaps: z.array(z.object({ code: z.string(), count: z.number(), message: z.string() })).optional(),
  steps: z.number(),
  ranks: z.array(z.number()),
  /** The earliest first. */
  findings: z.array(findingSchema),
  /** The steps that rollbacks left behind, the oldest attempt first. They count for none of the fields above but `gaps`. */
  abandoned: z.array(abandonedSchema).optional(),
  warnings,
});
/** What is wrong in a run, each with its first step. */
export type RunCheck = z.infer<typeof runCheckSchema>;

/** The result of `pruneRun`. */
export const pruningSchema = z.object({
  schema: schemaName("diag.probe.pruning", 1),
  steps: z.array(z.object({ phase: phaseSchema, step: z.number(), bytes: z.number(), keep: z.boolean() })),
  /** False while the steps that are not kept are still there. */
  deleted: z.boolean(),
  warnings,
});
/** A run's size, and what pruning removes. */
export type Pruning = z.infer<typeof pruningSchema>;
