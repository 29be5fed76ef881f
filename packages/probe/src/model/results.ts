import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { phaseSchema } from "./record.ts";

const warnings = z.array(warningSchema);

/** The result of `addFile`. */
export const addedSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.probe.added", 1),
  /** The paths that were written, in batch order, relative to the run. */
  files: z.array(z.string()),
  /** How the tensor's axes were read, such as "BCHW"; `null` for an array. */
  layout: z.string().nullable(),
  /** The values that black and white stand for; `null` for an array. */
  range: z.tuple([z.number(), z.number()]).nullable(),
  /** How many of the tensor's values are NaN. */
  nan: z.number(),
  /** How many of the tensor's values are infinite. */
  inf: z.number(),
  /** What the files don't show faithfully, and doubts about the options. */
  warnings,
});
/** The files that `addFile` wrote. */
export type Added = z.infer<typeof addedSchema>;

/** The result of `encodeRun`, `exportRun`, `importRun` and `syncRun`. */
export const transferSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.probe.transfer", 1),
  /** Which call gave this result. */
  action: z.enum(["encode", "export", "import", "sync"]),
  /** The run that was written, or for an export its page. */
  destination: z.string(),
  /** How many steps it dealt with, over all phases. */
  steps: z.number(),
  /** How many files it wrote: media, and in a sync records and logs too. */
  files: z.number(),
  /** How many files a sync found already there. Otherwise 0. */
  skipped: z.number(),
  /** How many values or files could not be read, turned into media or copied. The warnings say why. */
  failed: z.number(),
  /**
   * Only of an import: how many parts of the source are not in the run, for whatever reason. The warnings name them.
   */
  leftOut: z.number().optional(),
  /** What failed or was left out, and doubts about the options. */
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
  /** What is wrong. */
  kind: findingKindSchema,
  /** The part of the job in which it is. */
  phase: phaseSchema,
  /** The name under which the bad value was saved. `null` for a silent rank. */
  key: z.string().nullable(),
  /** The number of the first step at which it holds. */
  firstStep: z.number(),
  /** The ranks that are affected at the first step. */
  ranks: z.array(z.number()),
  /** The numbers of the steps at which it holds, up to the first thousand. */
  steps: z.array(z.number()),
  /** What was seen, for a person. */
  message: z.string(),
  /**
   * The value's place in the key's dict, or null. Absent from the results of the first release, like `lastStep`,
   * `recovered`, `recoveredAt` and `earliestSign`.
   */
  layer: z.string().nullable().optional(),
  /** The number of the last step at which it holds. */
  lastStep: z.number().optional(),
  /** Whether a good step came after the last bad one. */
  recovered: z.boolean().optional(),
  /** The number of the first good step after the last bad one. Null if there is none. */
  recoveredAt: z.number().nullable().optional(),
  /** The times that it came back after a good step, up to the first hundred. Absent if it never did. */
  relapses: z
    .array(
      z.object({
        /** The number of the first good step since it last held. */
        goodSince: z.number(),
        /** The number of the step at which it holds again. */
        firstStep: z.number(),
        /** The ranks that are affected at that step. */
        ranks: z.array(z.number()),
        /** The value's place in the key's dict, or null. */
        layer: z.string().nullable(),
      }),
    )
    .optional(),
  /** What moved first, at or shortly before the first step. It may be the finding itself. */
  earliestSign: z
    .object({
      /** The number of the step at which it set in. */
      step: z.number(),
      /** The name under which the value was saved. Null for a silent rank. */
      key: z.string().nullable(),
      /** The value's place in the key's dict, or null. */
      layer: z.string().nullable(),
      /** The first of the ranks that showed it. Null if none stands out. */
      rank: z.number().nullable(),
      /** What was seen, for a person. */
      message: z.string(),
    })
    .optional(),
});
export type Finding = z.infer<typeof findingSchema>;

const abandonedSchema = z.object({
  /** The number of the first step that was left behind. */
  firstStep: z.number(),
  /** The number of the last one. */
  lastStep: z.number(),
  /** How many saved steps were left behind, over all phases. */
  steps: z.number(),
  /** When it last saved, in ms since 1970 by the writer's clock. */
  endedAtMs: z.number(),
  /** What was wrong in those steps, the earliest first. Silent ranks are left out. */
  findings: z.array(findingSchema),
});
export type AbandonedAttempt = z.infer<typeof abandonedSchema>;

/** The result of `checkRun`. */
export const runCheckSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.probe.check", 1),
  /**
   * "undecided": nothing was found, but there are `gaps` or nothing was checked. Absent from the results of the first
   * release, like `summary`, `checked`, `gaps` and `abandoned`.
   */
  status: z.enum(["healthy", "fault", "undecided"]).optional(),
  /** The answer in a sentence. */
  summary: z.string().optional(),
  /** What the answer rests on. */
  checked: z
    .object({
      /** How many numbers were looked at, over all steps and ranks. */
      numbers: z.number(),
      /** How many arrays were. */
      arrays: z.number(),
      /** How many pictures and clips were. */
      pictures: z.number(),
      /** The kinds of finding that those values could have shown. */
      kinds: z.array(findingKindSchema),
    })
    .optional(),
  /** What could not be checked, by kind. */
  gaps: z
    .array(
      z.object({
        /** That of the warnings which give the details. */
        code: z.string(),
        /** How many such things there are. */
        count: z.number(),
        /** What they are, in a few words. */
        message: z.string(),
      }),
    )
    .optional(),
  /** How many saved steps were checked, over all phases. */
  steps: z.number(),
  /** The ranks that saved anything, ascending. */
  ranks: z.array(z.number()),
  /** One for each phase, kind and key, the earliest first. */
  findings: z.array(findingSchema),
  /**
   * The steps that rollbacks left behind, the oldest attempt first. They count for none of the other fields but
   * `summary`, `gaps` and `warnings`.
   */
  abandoned: z.array(abandonedSchema).optional(),
  /** The details of the gaps, and what is odd without being a fault. */
  warnings,
});
/** What is wrong in a run, each with its first step. */
export type RunCheck = z.infer<typeof runCheckSchema>;

/** The result of `pruneRun`. */
export const pruningSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.probe.pruning", 1),
  /** Every saved step of the run. */
  steps: z.array(
    z.object({
      /** The part of the job that saved it. */
      phase: phaseSchema,
      /** The step's number. */
      step: z.number(),
      /** The size of its records, files and rows in logs, in bytes. */
      bytes: z.number(),
      /** Whether it stays. */
      keep: z.boolean(),
    }),
  ),
  /** False while the steps that are not kept are still there. */
  deleted: z.boolean(),
  /** What could not be read or is left alone, and doubts about the options. */
  warnings,
});
/** A run's size, and what pruning removes. */
export type Pruning = z.infer<typeof pruningSchema>;
