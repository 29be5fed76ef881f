import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { ISA_CLASSES } from "./isa.ts";
import { type ListedInstruction, picturesSchema } from "./pictures.ts";
import { launchSchema, resourcesSchema } from "./resources.ts";
import { shapeSchema } from "./shape.ts";
import { totalsSchema } from "./totals.ts";

/** Cycles are shader cycles, summed over the traced waves. */
const costSchema = z.object({
  hits: z.int(),
  /** From the first attempt to the end, the stall included. */
  latency: z.number(),
  stall: z.number(),
  /** Between the end of the instruction before and the first attempt. */
  idle: z.number(),
  /** The part of latency and idle time in which the SIMD did other work. */
  hidden: z.number(),
  /** `latency + idle - hidden` */
  exposed: z.number(),
  /** Exposed cycles once those of each wait are moved to the operations that it waited for. */
  blamed: z.number(),
  /** PC samples; 0 in a thread trace. */
  samples: z.number(),
});

const instructionSchema = z.object({
  /** The row's id in `code.json`, not a source line. */
  line: z.int(),
  isa: z.string(),
  source: z.string(),
  category: z.enum([...ISA_CLASSES, "unknown"]).exclude(["silent"]),
  ...costSchema.shape,
  hiddenIdle: z.number(),
  hiddenStall: z.number(),
  hiddenIssue: z.number(),
  /** The exposed cycles of the waits for this operation. */
  charged: z.number(),
  /** With the verdict's `matrixIdle`: the part of those cycles that it is blamed for. */
  matrixIdle: z.number().optional(),
  /** The standard deviation between waves of its exposed cycles. */
  exposedSpread: z.number(),
  /** The first line of the innermost loop that holds it. */
  loop: z.int().nullable(),
  /** With stochastic PC sampling: why it did not issue, in samples. */
  stallReasons: z.record(z.string(), z.number()).optional(),
});

const sourceLineSchema = z.object({
  /** `path:line`, or empty for instructions with no source. */
  source: z.string(),
  ...costSchema.shape,
  charged: z.number(),
});

const loopSchema = z.object({
  /** The line at which each trip starts. The entry with `null` holds all that is outside any loop. */
  line: z.int().nullable(),
  lastLine: z.int().nullable(),
  parent: z.int().nullable(),
  source: z.string(),
  entries: z.int(),
  trips: z.int(),
  tripsPerEntry: z.number(),
  /** Without the loops inside it. */
  ...costSchema.shape,
  exposedWithInner: z.number(),
});

const waitSchema = z.object({
  line: z.int(),
  exposed: z.number(),
  /** The operations that it waited for, with the exposed cycles charged to each. */
  operations: z.array(z.object({ line: z.int(), times: z.int(), charged: z.number() })),
  /** Its exposed cycles in executions for which no operation was known to be pending. */
  uncharged: z.number(),
});

const causeSchema = z.enum([
  "memory",
  "memory_pipe",
  "spills",
  "lds",
  "barrier",
  "issue",
  "matrix",
  "memory_or_lds",
  "other",
]);

const verdictSchema = z.object({
  /** `mixed` when no cause leads, and `undecided` when the capture is too thin or incomplete to say. */
  bound: z.enum(["memory", "lds", "barrier", "issue", "matrix", "mixed", "undecided"]),
  /** The `bound` more finely. Left out with `mixed` and `undecided`. */
  finding: z
    .enum([
      "memory_latency",
      "memory_pipe",
      "memory_bandwidth",
      "spills",
      "small_grid",
      "lds",
      "barrier",
      "issue",
      "matrix",
    ])
    .optional(),
  sentence: z.string(),
  /** The busiest pipe, whose work sets a floor under the traced waves' span. Left out where there is no timing. */
  ceiling: z
    .object({
      pipe: z.enum(["matrix", "vector", "memory", "scalar", "hbm"]),
      floorCycles: z.number(),
      isNearLimit: z.boolean(),
      sentence: z.string(),
    })
    .optional(),
  /** How little of the GPU was traced, and the `gaps`. */
  coverage: z.string(),
  /** What was cut, lost, unreadable or unmatched. Empty when the verdict rests on the whole capture. */
  gaps: z.array(z.string()).optional(),
  advice: z.array(z.string()),
  /** In exposed cycles, or in samples. `maxSaving` is the most that a cure could take off the span, as a share. */
  causes: z.array(
    z.object({ cause: causeSchema, amount: z.number(), share: z.number(), maxSaving: z.number().optional() }),
  ),
  /** Where the MFMA pipe is the busiest: its idle cycles by cause. The verdict then rests on these. */
  matrixIdle: z.array(z.object({ cause: causeSchema, amount: z.number(), share: z.number() })).optional(),
});

export const runReportSchema = z.object({
  name: z.string(),
  kernels: z.array(z.string()),
  /** The `kernels`, with C++ names as in the source where they could be demangled. */
  demangledKernels: z.array(z.string()).optional(),
  /** Such as "gfx950", or only the generation, "gfx9". */
  target: z.string(),
  decoder: z.string().nullable(),
  totals: totalsSchema,
  verdict: verdictSchema,
  warnings: z.array(warningSchema),
  rankedBy: z.enum(["exposed", "samples", "latency"]),
  /** The frame of an inlined chain that `sourceLines` goes by. */
  frame: z.enum(["innermost", "outermost"]),
  /** The sum of each of the four lists below, which are in order of rank. */
  cost: costSchema,
  instructions: z.array(instructionSchema),
  sourceLines: z.array(sourceLineSchema),
  loops: z.array(loopSchema),
  categories: z.array(z.object({ category: instructionSchema.shape.category, ...costSchema.shape })),
  /** Instructions that are matched to no code, and so are in no list above. */
  unmatchedCategories: z.array(
    z.object({ category: instructionSchema.shape.category, hits: z.int(), exposed: z.number() }),
  ),
  waits: z.array(waitSchema),
  shape: shapeSchema,
  /** What the kernel needs, and what limits its occupancy. Only for one kernel with traced waves. */
  resources: resourcesSchema.optional(),
  /** From rocprofv3's kernel-trace and counter CSVs, where they lie beside the trace. */
  launch: launchSchema.optional(),
  pictures: picturesSchema.optional(),
});

/** Describes a {@link Report}, which is what `diag att report --json` prints. */
export const reportSchema = z.object({
  schema: schemaName("diag.att.report", 1),
  runs: z.array(runReportSchema),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** Where each run of a capture stalls, and why. */
export type Report = z.infer<typeof reportSchema>;
/** One dispatch's share of a {@link Report}. */
export type RunReport = z.infer<typeof runReportSchema>;
export type Cost = z.infer<typeof costSchema>;
export type InstructionReport = z.infer<typeof instructionSchema>;
export type LoopReport = z.infer<typeof loopSchema>;
export type WaitReport = z.infer<typeof waitSchema>;
export type Cause = z.infer<typeof causeSchema>;
export type Verdict = z.infer<typeof verdictSchema>;

/** A report, with the whole code of the functions that ran. */
export interface AnalysedRun {
  readonly report: RunReport;
  readonly listing: readonly ListedInstruction[];
}

export const CAUSE_NAMES: Readonly<Record<Cause, string>> = {
  memory: "memory latency",
  memory_pipe: "a full memory pipe",
  spills: "register spills (scratch memory)",
  lds: "LDS",
  barrier: "barriers",
  issue: "instruction issue",
  matrix: "the matrix pipe",
  memory_or_lds: "waits for memory and LDS together",
  other: "sleeps, messages and unexplained waits",
};

export const CAUSE_BY_CATEGORY: Readonly<Record<InstructionReport["category"], Cause>> = {
  matrix: "matrix",
  valu: "issue",
  salu: "issue",
  branch: "issue",
  control: "issue",
  smem: "memory",
  vmem: "memory",
  flat: "memory",
  bvh: "memory",
  lds: "lds",
  barrier: "barrier",
  wait: "other",
  end: "other",
  unknown: "other",
};

/** The cycles that a run took, or 0 where it has no timing. */
export function spanOf({ shape }: RunReport): number {
  return shape.occupancy.span ?? shape.traced.span ?? 0;
}
