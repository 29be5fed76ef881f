import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { runReportSchema } from "./report.ts";

const changeSchema = z.object({
  /** The baseline's figure, in cycles. */
  baseline: z.number(),
  /** The candidate's figure, in cycles. */
  candidate: z.number(),
  /** `candidate - baseline`, in cycles. */
  delta: z.number(),
  /**
   * How large a delta the spread between waves could explain, in cycles. `null` when a side has too few waves to tell.
   */
  noise: z.number().nullable(),
  /** "none" if the delta is within the noise, or too small to matter. */
  direction: z.enum(["grew", "shrank", "none"]),
});

const sideSchema = z.object({
  /** The row's id in that side's `code.json`. */
  line: z.int(),
  /** The instruction's text. */
  isa: z.string(),
  /** Its `path:line`, with any inlined callers. Empty where there is none. */
  source: z.string(),
  /** How many times a traced wave ran it, on average. */
  hitsPerWave: z.number(),
});

const alignedSchema = z.object({
  /** `moved` is an instruction that both have, in another order. */
  status: z.enum(["same", "moved", "added", "removed"]),
  /** The instruction in the baseline. Null if it was added. */
  baseline: sideSchema.nullable(),
  /** The instruction in the candidate. Null if it was removed. */
  candidate: sideSchema.nullable(),
  /** Its exposed cycles in a mean wave. */
  perWave: changeSchema,
  /** Its exposed cycles each time it ran. `null` unless it ran on both sides. */
  perHit: changeSchema.nullable(),
});

/** Describes a {@link Diff}, which is what `diag att diff --json` prints. */
export const diffSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.att.diff", 1),
  /** The candidate against the baseline. "unchanged" needs little noise, or equal figures. */
  verdict: z.enum(["slower", "faster", "unchanged", "inconclusive"]),
  /** The answer, for a person. */
  sentence: z.string(),
  /**
   * Why the captures cannot be compared. With any, the verdict is `inconclusive` and the gate fails. Absent from older
   * releases' documents, as `advice`, `span`, `work` and `changes` are.
   */
  obstacles: z.array(z.string()).optional(),
  /** What to do next, where no change shows. */
  advice: z.array(z.string()).optional(),
  /** The field that the verdict and the gate rest on: `span`, or another in a stored diff that has none. */
  metric: z.enum(["span", "cyclesPerWave", "cyclesPerInstruction"]),
  /** The kernel's cycles from its first wave's start to its last wave's end. */
  span: changeSchema.optional(),
  /** The mean lifetime of a traced wave. */
  cyclesPerWave: changeSchema,
  /** The traced waves' lifetimes over their instructions. */
  cyclesPerInstruction: changeSchema,
  /** The cycles of a mean traced wave that no other work hid. */
  exposedPerWave: changeSchema,
  /** The judgement against `failAbovePercent`. Null if no limit was given. */
  gate: z
    .object({
      /** The slowdown that is allowed, in percent of the baseline. */
      failAbovePercent: z.number(),
      /** "undecided" is when noise could put the change on either side of the limit. */
      outcome: z.enum(["passed", "failed", "undecided"]),
    })
    .nullable(),
  /** How the listings differ. */
  code: z.object({
    /** Null when a side has no code to compare. The counts are then 0. */
    changed: z.boolean().nullable(),
    /** How many instructions only the candidate has. */
    added: z.int(),
    /** How many instructions only the baseline has. */
    removed: z.int(),
    /** How many instructions both have, in another order. */
    moved: z.int(),
  }),
  /** Whether the two sides did the same job. */
  work: z
    .object({
      /** Whether both did as much matrix work or, with none, moved as many bytes. Null when that is unknown. */
      isComparable: z.boolean().nullable(),
      /** The comparison, for a person. */
      sentence: z.string(),
    })
    .optional(),
  /** What changed in the bound, in what the kernel needs, and in its occupancy. */
  changes: z
    .array(
      z.object({
        /** The name of what changed. */
        what: z.string(),
        /** What it was, as text. */
        baseline: z.string(),
        /** What it has become, as text. */
        candidate: z.string(),
      }),
    )
    .optional(),
  /** Doubts about the comparison, and then each side's own. */
  warnings: z.array(warningSchema),
  /** The instructions whose exposed cycles per wave rose beyond the noise, the largest change first. */
  grew: z.array(alignedSchema),
  /** The instructions whose exposed cycles per wave fell beyond the noise, the largest change first. */
  shrank: z.array(alignedSchema),
  /** Both listings, aligned. */
  instructions: z.array(alignedSchema),
  /** The baseline's report and the candidate's. */
  runs: z.tuple([runReportSchema, runReportSchema]),
});

/** What changed between two captures. */
export type Diff = z.infer<typeof diffSchema>;
export type Change = z.infer<typeof changeSchema>;
export type AlignedInstruction = z.infer<typeof alignedSchema>;
