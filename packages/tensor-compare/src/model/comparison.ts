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
  /** A row for each rank: its `rank`, and its place on each parallel axis. */
  ranks: z.array(z.record(z.string(), z.union([z.string(), z.number()]))),
  /** A row for each dumped `input_ids`, by step and then rank. */
  inputIds: z.array(
    z.object({
      /** The step's number, as dumped. */
      step: z.number(),
      /** The world rank that dumped it. */
      rank: z.number(),
      /** How many ids it holds. */
      num_tokens: z.number(),
      /** The ids as a Python list, cut at 262,144. */
      input_ids: z.string(),
      /** The tokens' positions in the same form, or "N/A" where none were dumped. */
      positions: z.string(),
      /** The text of those ids. Absent without a tokenizer. */
      decoded_text: z.string().optional(),
    }),
  ),
});

const runSchema = z.object({
  /** The path as given. */
  input: z.string(),
  /** Where the dumps were found, which may lie below `input`. */
  path: z.string(),
  /** How the run is stored. */
  layout: z.enum(LAYOUTS),
  /** All the ranks that the run holds, compared or not. */
  ranks: integers,
  /** All the steps that the run holds, compared or not. */
  steps: integers,
  /** Its ranks and tokens. Only with `details`, where `input_ids` was dumped. */
  tables: tablesSchema.optional(),
});

/** What holds for the whole comparison, and is thus the same in every part of it. */
const setupSchema = z.object({
  /** The options that decide the result, with defaults filled in. */
  config: configSchema,
  /** The run that is taken to be right. */
  baseline: runSchema,
  /** The run that is judged. */
  target: runSchema,
  /** Whether execution order is known, and not guessed from the names. */
  ordered: z.boolean(),
  /** True if the runs are sets of weights. Otherwise absent. */
  areCheckpoints: z.boolean().optional(),
  /** True if errors are judged by what explains them, and not by a threshold alone. Otherwise absent. */
  weighsErrors: z.boolean().optional(),
  /** True if each run is one tensor, which has only its file's name. Otherwise absent. */
  areBareTensors: z.boolean().optional(),
  /** How many tensors the filter or the step range left out. */
  filteredOut: z.number(),
  /** The aligner that was used. Absent if none was. */
  tokenAligner: z.enum(["concat_steps", "smart"]).optional(),
  /** How tokens were paired across steps. Only with `details`, where an aligner made a plan. */
  tokenPlan: tokenPlanSchema.optional(),
  /** Doubts that arose in reading and matching the runs. */
  warnings: z.array(warningSchema),
});

const partSchema = z.object({
  /** Which part this is, from 1 to `count`. */
  index: z.int().positive(),
  /** How many parts there are. */
  count: z.int().positive(),
  /** A digest of the options and of both runs' paths and files. */
  fingerprint: z.string(),
  /** How many tensors all the parts hold together. */
  tensorCount: z.int().nonnegative(),
  /** What the merge needs to diagnose this part's first failed tensor. Absent if none was investigated. */
  evidence: evidenceSchema.optional(),
  /** The same for other tensors that the merge may blame, each with its index in this part. Absent for none. */
  moreEvidence: z.array(z.tuple([z.number(), evidenceSchema])).optional(),
});

/** Describes a {@link Comparison}, which is what `diag tensor compare --json` prints. */
export const comparisonSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.tensor.comparison", 1),
  /** What the command exits with: by the rule of `exitCodeFor`, and 1 for most gaps. */
  exitCode: z.union([z.literal(0), z.literal(1)]),
  /** "agree" needs that there is no gap. Absent from documents that older releases wrote, as `gaps` is. */
  verdict: z.enum(["agree", "differ", "undecided"]).optional(),
  /** What was not compared, though no option left it out. */
  gaps: z.array(warningSchema).optional(),
  /** How many of `tensors` have each status. */
  summary: z.object({
    /** The length of `tensors`. */
    total: z.number(),
    /** How many agree. */
    passed: z.number(),
    /** How many differ, or lie in a damaged file. */
    failed: z.number(),
    /** How many were not compared. */
    skipped: z.number(),
    /** How many could not be judged because of an error. */
    errored: z.number(),
  }),
  /** The first failed tensor. Null if none failed. */
  firstDivergent: z
    .object({
      /** Its name, without tags. */
      name: z.string(),
      /** What tells it from its namesakes, such as `layer_id`. */
      tags: z.record(z.string(), z.string()),
      /** Its index in `tensors`. */
      index: z.number(),
      /** What happened to it. Null only if diagnosis was turned off. */
      diagnosis: diagnosisSchema.nullable(),
      /** The module whose inputs agree, and in which the fault thus lies. Absent where the dumps don't show one. */
      module: z.string().optional(),
    })
    .nullable(),
  /** Doubts about the input and the verdict. */
  warnings: z.array(warningSchema),
  /** How much the verdict rests on. */
  coverage: z.object({
    /** How many tensors and other values were compared. */
    compared: z.number(),
    /** The elements in those tensors. */
    elements: z.number(),
    /** How many values the target lacks. */
    onlyInBaseline: z.number(),
    /** How many values the baseline lacks. */
    onlyInTarget: z.number(),
    /** How many tensors the filter or the step range left out. */
    filteredOut: z.number(),
    /** The baseline's ranks that compared values came from. */
    baselineRanks: integers,
    /** The target's ranks that compared values came from. */
    targetRanks: integers,
    /** Counts of tokens, each the most for any one tensor. */
    tokens: z.object({
      /** The tokens that were compared; 0 where no tensor has a token dim. */
      compared: z.number(),
      /** The baseline's tokens that the aligner left out. */
      droppedFromBaseline: z.number(),
      /** The target's tokens that the aligner left out. */
      droppedFromTarget: z.number(),
    }),
  }),
  /** The weights, sorted by what became of them. Only for checkpoints. */
  weights: z
    .object({
      /** How many have the same dtype and values. */
      identical: z.number(),
      /** The names of those within a cast, a quantisation or the given threshold. */
      close: names,
      /** The names of those that failed. */
      changed: names,
      /** The names that only the baseline has, tied weights aside. */
      missing: names,
      /** The names that only the target has, tied weights aside. */
      extra: names,
    })
    .optional(),
  /** The pairs of different names that were compared, as the option `map` takes them. Absent for none. */
  map: z.array(mapLineSchema).optional(),
  /** The options and the two runs. */
  setup: setupSchema,
  /** Present if this is one share of a comparison. */
  part: partSchema.optional(),
  /** The verdict on each value, in execution order. */
  tensors: z.array(tensorResultSchema),
});

/** The result of comparing two runs. */
export type Comparison = z.infer<typeof comparisonSchema>;
export type Setup = z.infer<typeof setupSchema>;
export type Part = z.infer<typeof partSchema>;
export type Tables = z.infer<typeof tablesSchema>;
