import type { TaskOptions } from "@diag/calls";
import { DTYPES, type DType } from "@diag/tensor-files";
import * as z from "zod";
import { type MapLine, mapLineSchema } from "../pairing.ts";

/** Which run a rule is for. Default: "both". */
export type RuleSide = "both" | "baseline" | "target";

/** Patterns are Python regular expressions. */
export interface CompareOptions extends TaskOptions {
  /** The first step of the target to compare. Default: its first. */
  readonly startStep?: number | undefined;
  /** The last one. Default: its last. */
  readonly endStep?: number | undefined;
  /** Keeps the target's files whose name contains a match; in a file of many tensors, the key counts too. */
  readonly filter?: string | undefined;
  /**
   * The largest relative difference that passes, or rules of which the first to match a whole name decides, such
   * as `{ match: ".*", predicate: "rel <= 1e-3 or max_abs < 1e-5" }`. Integers must be equal. Default: 0.001.
   */
  readonly threshold?: number | readonly { readonly match: string; readonly predicate: string }[] | undefined;
  /**
   * Also fails a tensor in which most tokens, each on its own, have a relative difference above `threshold`, or
   * above 0.001 where that is no number. Default: true unless `threshold` is given.
   */
  readonly judgeTokens?: boolean | undefined;
  /** Pairs, judges and exits as SGLang's comparator does: nothing is inferred, and gaps leave the exit code at 0. */
  readonly asSglang?: boolean | undefined;
  /** A second run of the baseline. Each tensor in it may then differ ten times as much as it does there. */
  readonly noiseFrom?: string | undefined;
  /** Lets a NaN agree with a NaN. Default: false. */
  readonly equalNan?: boolean | undefined;
  /** Defaults for the next two: "raw" compares rank against rank, "sglang_megatron" joins steps. Default: "sglang_dev". */
  readonly preset?: "raw" | "sglang_dev" | "sglang_megatron" | undefined;
  /** Tags that don't tell tensors apart, so that files differing only in them are joined. Default: `["rank"]`. */
  readonly groupingSkipKeys?: readonly string[] | undefined;
  /** How tokens are paired across steps. Default: none. */
  readonly tokenAligner?: "concat_steps" | "smart" | undefined;
  /** Replace the dims of tensors whose name contains a match. The first rule that fits wins. */
  readonly overrides?:
    | readonly { readonly match: string; readonly dims: string; readonly side?: RuleSide | undefined }[]
    | undefined;
  /** A YAML file with more such rules, under `overrides`. */
  readonly overrideConfig?: string | undefined;
  /** Works out how ranks divide a tensor that has no dims. Default: false. */
  readonly inferDims?: boolean | undefined;
  /** Each replaces its matches in a name, in turn. `to` may use `\1`; a named group that it doesn't use becomes a tag. */
  readonly renames?:
    | readonly { readonly match: string; readonly to: string; readonly side?: RuleSide | undefined }[]
    | undefined;
  /**
   * Which names are the same tensor, in the place of what would be inferred. A result's `map` can be edited and given
   * here. Several names on one side are fused in that order, or added up; `null` leaves a name unpaired.
   */
  readonly map?: readonly MapLine[] | undefined;
  /** How to read `.bin` and `.raw` files of bare little-endian values. One size may be -1. */
  readonly raw?: { readonly dtype: DType; readonly shape?: readonly number[] | undefined } | undefined;
  /** Names that may be skipped. Default: any that only one run has, except the weights of a checkpoint. */
  readonly allowSkipped?: string | undefined;
  /** Names that may fail. Default: none. */
  readonly allowFailed?: string | undefined;
  /** Says what happened to the first divergent tensor. Default: true. */
  readonly diagnose?: boolean | undefined;
  /** Adds files, plans, samples and token tables, which `formatRecords` needs. Default: false. */
  readonly details?: boolean | undefined;
  /** A `tokenizer.json`, or its folder, for the token tables. Default: the one that the dumps name. */
  readonly tokenizer?: string | undefined;
  /** Adds each token's relative difference. Default: false. */
  readonly perToken?: boolean | undefined;
  /** Adds what `renderComparison` and `writePictures` draw, with heatmaps of these tensors. Default: none. */
  readonly pictures?: "failing" | "all" | undefined;
  /** Compares one share of the tensors, for `mergeComparisons`. `index` counts from 0 or from 1: `count` means 0. */
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
  /** Threads to compare in. Each takes memory of its own. Default: 1, the calling thread. */
  readonly workers?: number | undefined;
}

const side = z.enum(["both", "baseline", "target"]).default("both");
export const overrideSchema = z.strictObject({ match: z.string(), dims: z.string(), side });

/** The options that decide the verdicts or what a result holds, as plain data with defaults filled in. */
export const configSchema = z.strictObject({
  startStep: z.int().default(Number.MIN_SAFE_INTEGER),
  endStep: z.int().default(Number.MAX_SAFE_INTEGER),
  filter: z.string().optional(),
  threshold: z
    .union([z.number().nonnegative(), z.array(z.strictObject({ match: z.string(), predicate: z.string() })).min(1)])
    .optional(),
  judgeTokens: z.boolean().optional(),
  asSglang: z.boolean().optional(),
  noiseFrom: z.string().optional(),
  equalNan: z.boolean().default(false),
  preset: z.enum(["raw", "sglang_dev", "sglang_megatron"]).optional(),
  groupingSkipKeys: z.array(z.string()).optional(),
  tokenAligner: z.enum(["concat_steps", "smart"]).optional(),
  overrides: z.array(overrideSchema).default([]),
  overrideConfig: z.string().optional(),
  inferDims: z.boolean().default(false),
  renames: z.array(z.strictObject({ match: z.string(), to: z.string(), side })).default([]),
  map: z.array(mapLineSchema).optional(),
  raw: z.strictObject({ dtype: z.enum(DTYPES), shape: z.array(z.int().min(-1)).optional() }).optional(),
  allowSkipped: z.string().optional(),
  allowFailed: z.string().optional(),
  diagnose: z.boolean().default(true),
  details: z.boolean().default(false),
  tokenizer: z.string().optional(),
  perToken: z.boolean().default(false),
  pictures: z.enum(["failing", "all"]).optional(),
});

export type Config = z.infer<typeof configSchema>;

export const optionsSchema = configSchema.extend({
  shard: z
    .strictObject({ index: z.int().nonnegative(), count: z.int().positive() })
    .refine(({ index, count }) => index <= count, "the index is above the count")
    .optional(),
  workers: z.int().min(1).max(256).default(1),
  signal: z.custom<AbortSignal>((value) => value instanceof AbortSignal).optional(),
  onProgress: z.custom<TaskOptions["onProgress"]>((value) => typeof value === "function").optional(),
});

export type ValidOptions = z.infer<typeof optionsSchema>;
