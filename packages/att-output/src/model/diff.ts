import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { runReportSchema } from "./report.ts";

const changeSchema = z.object({
  baseline: z.number(),
  candidate: z.number(),
  delta: z.number(),
  /** How large a delta the spread between waves could explain. `null` when a side has too few waves to tell. */
  noise: z.number().nullable(),
  direction: z.enum(["grew", "shrank", "none"]),
});

const sideSchema = z.object({ line: z.int(), isa: z.string(), source: z.string(), hitsPerWave: z.number() });

const alignedSchema = z.object({
  /** `moved` is an instruction that both have, in another order. */
  status: z.enum(["same", "moved", "added", "removed"]),
  baseline: sideSchema.nullable(),
  candidate: sideSchema.nullable(),
  /** In exposed cycles. */
  perWave: changeSchema,
  /** `null` unless it ran on both sides. */
  perHit: changeSchema.nullable(),
});

/** Describes a {@link Diff}, which is what `diag att diff --json` prints. */
export const diffSchema = z.object({
  schema: schemaName("diag.att.diff", 1),
  verdict: z.enum(["slower", "faster", "unchanged", "inconclusive"]),
  sentence: z.string(),
  /** Why the captures cannot be compared. With any, the verdict is `inconclusive` and the gate fails. */
  obstacles: z.array(z.string()).optional(),
  /** What to do next, where no change shows. */
  advice: z.array(z.string()).optional(),
  /** The field that the verdict and the gate rest on: `span`, or another in a stored diff that has none. */
  metric: z.enum(["span", "cyclesPerWave", "cyclesPerInstruction"]),
  /** The kernel's cycles from its first wave's start to its last wave's end. */
  span: changeSchema.optional(),
  cyclesPerWave: changeSchema,
  cyclesPerInstruction: changeSchema,
  exposedPerWave: changeSchema,
  /** `undecided` is when noise could put the change on either side of the limit. */
  gate: z.object({ failAbovePercent: z.number(), outcome: z.enum(["passed", "failed", "undecided"]) }).nullable(),
  /** `changed` is `null` when a side has no code to compare. */
  code: z.object({ changed: z.boolean().nullable(), added: z.int(), removed: z.int(), moved: z.int() }),
  /** Whether both sides did as much matrix work or, with none, moved as many bytes. `null` when that is unknown. */
  work: z.object({ isComparable: z.boolean().nullable(), sentence: z.string() }).optional(),
  /** What changed in the bound, in what the kernel needs, and in its occupancy. */
  changes: z.array(z.object({ what: z.string(), baseline: z.string(), candidate: z.string() })).optional(),
  warnings: z.array(warningSchema),
  /** The instructions whose exposed cycles per wave changed beyond the noise, the largest change first. */
  grew: z.array(alignedSchema),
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
