import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { diagnosisSchema, evidenceSchema } from "./diagnosis.ts";
import { configSchema } from "./options/compare-options.ts";
import { mapLineSchema } from "./pairing.ts";
import { LAYOUTS } from "./run.ts";
import { tensorResultSchema } from "./tensor-result.ts";
import { tokenPlanSchema } from "./trace.ts";

const integers = z.array(z.number());

const names = z.array(z.string());

const tablesSchema = z.object({
  ranks: z.array(z.record(z.string(), z.union([z.string(), z.number()]))),
  inputIds: z.array(
    z.object({
      step: z.number(),
      rank: z.number(),
      num_tokens: z.number(),
      input_ids: z.string(),
      positions: z.string(),
      decoded_text: z.string().optional(),
    }),
  ),
});

const runSchema = z.object({
  /** As given, and where the dumps were found. */
  input: z.string(),
  path: z.string(),
  layout: z.enum(LAYOUTS),
  /** All that the run holds, compared or not. */
  ranks: integers,
  steps: integers,
  tables: tablesSchema.optional(),
});

/** What holds for the whole comparison, and is thus the same in every part of it. */
export const setupSchema = z.object({
  config: configSchema,
  baseline: runSchema,
  target: runSchema,
  /** Whether execution order is known, and not guessed from the names. */
  ordered: z.boolean(),
  /** Whether the runs are sets of weights, and whether errors are judged by what explains them. */
  areCheckpoints: z.boolean().optional(),
  weighsErrors: z.boolean().optional(),
  /** Whether each run is one tensor, which has only its file's name. */
  areBareTensors: z.boolean().optional(),
  /** Tensors that the filter or the step range left out. */
  filteredOut: z.number(),
  /** The aligner that was used. */
  tokenAligner: z.enum(["concat_steps", "smart"]).optional(),
  tokenPlan: tokenPlanSchema.optional(),
  warnings: z.array(warningSchema),
});

const partSchema = z.object({
  /** From 1 to `count`. */
  index: z.int().positive(),
  count: z.int().positive(),
  /** A digest of the options and of both runs' paths and files. */
  fingerprint: z.string(),
  tensorCount: z.int().nonnegative(),
  evidence: evidenceSchema.optional(),
  /** About other tensors that the merge may blame, by their place in this part. */
  moreEvidence: z.array(z.tuple([z.number(), evidenceSchema])).optional(),
});

/** Describes a {@link Comparison}, which is what `diag tensor compare --json` prints. */
export const comparisonSchema = z.object({
  schema: schemaName("diag.tensor.comparison", 1),
  /** By the rule of `exitCodeFor`, and 1 for most gaps. */
  exitCode: z.union([z.literal(0), z.literal(1)]),
  /** "agree" needs that there is no gap. Absent from documents that older releases wrote, as `gaps` is. */
  verdict: z.enum(["agree", "differ", "undecided"]).optional(),
  /** What was not compared, though no option left it out. */
  gaps: z.array(warningSchema).optional(),
  summary: z.object({
    total: z.number(),
    passed: z.number(),
    failed: z.number(),
    skipped: z.number(),
    errored: z.number(),
  }),
  /** The first failed tensor. `index` is its place in `tensors`; `diagnosis` is `null` only if it was turned off. */
  firstDivergent: z
    .object({
      name: z.string(),
      tags: z.record(z.string(), z.string()),
      index: z.number(),
      diagnosis: diagnosisSchema.nullable(),
      /** The module whose inputs agree, and in which the fault thus lies. */
      module: z.string().optional(),
    })
    .nullable(),
  warnings: z.array(warningSchema),
  coverage: z.object({
    /** Values that were compared, and the elements in them. */
    compared: z.number(),
    elements: z.number(),
    onlyInBaseline: z.number(),
    onlyInTarget: z.number(),
    filteredOut: z.number(),
    /** The ranks that compared values came from. */
    baselineRanks: integers,
    targetRanks: integers,
    /** Each is the most for any one tensor. */
    tokens: z.object({ compared: z.number(), droppedFromBaseline: z.number(), droppedFromTarget: z.number() }),
  }),
  /** For checkpoints. "close" is within a cast, a quantisation or the given threshold. */
  weights: z.object({ identical: z.number(), close: names, changed: names, missing: names, extra: names }).optional(),
  /** The pairs of different names that were compared, as the option `map` takes them. */
  map: z.array(mapLineSchema).optional(),
  setup: setupSchema,
  /** Present if this is one share of a comparison. */
  part: partSchema.optional(),
  /** In execution order. */
  tensors: z.array(tensorResultSchema),
});

/** The result of comparing two runs. */
export type Comparison = z.infer<typeof comparisonSchema>;
export type Setup = z.infer<typeof setupSchema>;
export type Part = z.infer<typeof partSchema>;
export type Tables = z.infer<typeof tablesSchema>;
