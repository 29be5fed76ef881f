import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { ISA_CLASSES } from "./isa.ts";
import { type ListedInstruction, picturesSchema } from "./pictures.ts";
import { launchSchema, resourcesSchema } from "./resources.ts";
import { shapeSchema } from "./shape.ts";
import { totalsSchema } from "./totals.ts";

/** Cycles are shader cycles, summed over the traced waves. */
const costSchema = z.object({
  /** How many times it ran, summed over the traced waves. */
  hits: z.int(),
  /**
   * Shader cycles from the first attempt to the end, the stall included. Like all these cycles, summed over the traced
   * waves.
   */
  latency: z.number(),
  /** Cycles from the first attempt until it issued. */
  stall: z.number(),
  /** Cycles between the end of the instruction before and the first attempt. */
  idle: z.number(),
  /** The cycles of `latency` and `idle` in which the SIMD did other work. */
  hidden: z.number(),
  /** `latency + idle - hidden`, in cycles. */
  exposed: z.number(),
  /** Exposed cycles once those of each wait are moved to the operations that it waited for. */
  blamed: z.number(),
  /** How many PC samples fell on it; 0 in a thread trace. */
  samples: z.number(),
});

const instructionSchema = z.object({
  /** The row's id in `code.json`, not a source line. */
  line: z.int(),
  /** The instruction's text. Empty where the code is unknown. */
  isa: z.string(),
  /** Its `path:line`, with any inlined callers. Empty where there is none. */
  source: z.string(),
  /** The kind of instruction, by its text or else by its token. */
  category: z.enum([...ISA_CLASSES, "unknown"]).exclude(["silent"]),
  ...costSchema.shape,
  /** The cycles of `hidden` that fell in its idle time. */
  hiddenIdle: z.number(),
  /** The cycles of `hidden` that fell in its stall. */
  hiddenStall: z.number(),
  /** The cycles of `hidden` that fell after it had issued. */
  hiddenIssue: z.number(),
  /** The exposed cycles of the waits for this operation. */
  charged: z.number(),
  /** The cycles of the verdict's `matrixIdle` that it is blamed for. Only where the verdict has that. */
  matrixIdle: z.number().optional(),
  /** The standard deviation between waves of its exposed cycles. */
  exposedSpread: z.number(),
  /** The `line` of the innermost loop that holds it. Null outside any loop. */
  loop: z.int().nullable(),
  /** Why it did not issue, as a count of samples for each reason. Only with stochastic PC sampling. */
  stallReasons: z.record(z.string(), z.number()).optional(),
});

const sourceLineSchema = z.object({
  /** `path:line`, or empty for instructions with no source. */
  source: z.string(),
  ...costSchema.shape,
  /** The exposed cycles of the waits for this line's operations. */
  charged: z.number(),
});

const loopSchema = z.object({
  /**
   * The `line` of the instruction at which each trip starts. The entry with `null` holds all that is outside any loop.
   *
   */
  line: z.int().nullable(),
  /** The `line` of its last instruction. Null outside any loop. */
  lastLine: z.int().nullable(),
  /** The `line` of the loop around it. Null if there is none. */
  parent: z.int().nullable(),
  /**
   * The `path:line` of its last instruction, which is usually that of the loop statement. Empty where there is none.
   */
  source: z.string(),
  /** How many times a traced wave entered it. */
  entries: z.int(),
  /** How many times a traced wave started its body. */
  trips: z.int(),
  /** `trips / entries`, or 0 with no entry. */
  tripsPerEntry: z.number(),
  ...costSchema.shape,
  /** Its exposed cycles, with those of the loops inside it. */
  exposedWithInner: z.number(),
});

const waitSchema = z.object({
  /** The `line` of the wait instruction. */
  line: z.int(),
  /** Its cycles that no other work hid, summed over the traced waves. */
  exposed: z.number(),
  /** The operations that it waited for, the most charged first. */
  operations: z.array(
    z.object({
      /** The `line` of the operation. */
      line: z.int(),
      /** How many times the wait was charged to it. */
      times: z.int(),
      /** The wait's exposed cycles that were moved to it. */
      charged: z.number(),
    }),
  ),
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
  /**
   * What holds the kernel back. `mixed` when no cause leads, and `undecided` when the capture is too thin or incomplete
   * to say.
   */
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
  /** The answer, for a person. */
  sentence: z.string(),
  /**
   * The busiest pipe, whose work sets a floor under the traced waves' span. Left out without timing, and with
   * `undecided`.
   */
  ceiling: z
    .object({
      /** Which pipe that is. "hbm" is the memory's bandwidth, for a kernel that streams. */
      pipe: z.enum(["matrix", "vector", "memory", "scalar", "hbm"]),
      /** The cycles that the span would take even with no stall. */
      floorCycles: z.number(),
      /** Whether the pipe is busy for 80% of the time or more, or the kernel is bound by streaming from memory. */
      isNearLimit: z.boolean(),
      /** What ending every stall could save, for a person. */
      sentence: z.string(),
    })
    .optional(),
  /** How little of the GPU was traced, and the `gaps`, for a person. */
  coverage: z.string(),
  /**
   * What was cut, lost, unreadable or unmatched. Empty when the verdict rests on the whole capture. Absent from older
   * releases' documents.
   */
  gaps: z.array(z.string()).optional(),
  /** What to try. */
  advice: z.array(z.string()),
  /** All of the cost, split by cause, the largest first. */
  causes: z.array(
    z.object({
      /** What the time went to. A wait counts for what it waited for. */
      cause: causeSchema,
      /** In exposed cycles, or in samples with PC sampling. */
      amount: z.number(),
      /** Of the sum of all amounts, from 0 to 1. */
      share: z.number(),
      /** The most that a cure could take off the span, as a share from 0 to 1. Only with `ceiling`. */
      maxSaving: z.number().optional(),
    }),
  ),
  /** Only where the MFMA pipe is the busiest: its idle cycles by cause. The verdict then rests on these. */
  matrixIdle: z
    .array(
      z.object({
        /** What the waves did while the pipe idled. */
        cause: causeSchema,
        /** In cycles. */
        amount: z.number(),
        /** Of the sum of all amounts, from 0 to 1. */
        share: z.number(),
      }),
    )
    .optional(),
});

export const runReportSchema = z.object({
  /** The run's name, as `listRuns` gives it. */
  name: z.string(),
  /** The symbols of the kernels that ran. The report sums up several. */
  kernels: z.array(z.string()),
  /**
   * The `kernels`, with C++ names as in the source where they could be demangled. Absent from older releases'
   * documents.
   */
  demangledKernels: z.array(z.string()).optional(),
  /** The GPU, such as "gfx950"; only its generation, "gfx9"; or "an unknown GPU". */
  target: z.string(),
  /** What decoded the raw trace, for a person. Null where the input does not say. */
  decoder: z.string().nullable(),
  /** How much was traced. */
  totals: totalsSchema,
  /** What holds the kernel back, and what to try. */
  verdict: verdictSchema,
  /** Doubts about this run. */
  warnings: z.array(warningSchema),
  /** The field that orders the lists: "samples" with PC sampling, and "latency" for a stats CSV. */
  rankedBy: z.enum(["exposed", "samples", "latency"]),
  /** The frame of an inlined chain that `sourceLines` goes by. */
  frame: z.enum(["innermost", "outermost"]),
  /** The sum of each of `instructions`, `sourceLines`, `loops` and `categories`. */
  cost: costSchema,
  /** Each instruction that ran, in order of rank, with `s_endpgm` last. */
  instructions: z.array(instructionSchema),
  /** The cost of each source line, in order of rank. */
  sourceLines: z.array(sourceLineSchema),
  /** The cost of each loop without those inside it, in order of rank. */
  loops: z.array(loopSchema),
  /** The cost of each kind of instruction, in order of rank. */
  categories: z.array(
    z.object({
      /** The kind. An `s_endpgm`'s cycles count for the store that it waited for. */
      category: instructionSchema.shape.category,
      ...costSchema.shape,
    }),
  ),
  /** Instructions that are matched to no code, and so are in no list above. */
  unmatchedCategories: z.array(
    z.object({
      /** Their kind, by the trace's tokens. */
      category: instructionSchema.shape.category,
      /** How many of them the traced waves ran. */
      hits: z.int(),
      /** Their cycles that no other work hid. */
      exposed: z.number(),
    }),
  ),
  /** Each wait instruction with what it waited for, the most exposed first. */
  waits: z.array(waitSchema),
  /** How the waves filled the GPU over time. */
  shape: shapeSchema,
  /** What the kernel needs, and what limits its occupancy. Only for one kernel with traced waves. */
  resources: resourcesSchema.optional(),
  /** From rocprofv3's kernel-trace and counter CSVs. Only where they lie beside the trace. */
  launch: launchSchema.optional(),
  /** What the HTML page needs besides. Only with the option `pictures`. */
  pictures: picturesSchema.optional(),
});

/** Describes a {@link Report}, which is what `diag att report --json` prints. */
export const reportSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.att.report", 1),
  /** One for each chosen run that could be read. */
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
