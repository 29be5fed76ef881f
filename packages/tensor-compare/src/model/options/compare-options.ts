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
  /**
   * Defaults for the next two: "raw" compares rank against rank, "sglang_megatron" joins steps. Default: "sglang_dev".
   */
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
  /**
   * Each replaces its matches in a name, in turn. `to` may use `\1`; a named group that it doesn't use becomes a tag.
   */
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
export const overrideSchema = z.strictObject({
  /** A Python regular expression, sought in the tensor's name. */
  match: z.string(),
  /** The dims annotation that it gets. */
  dims: z.string(),
  /** The run that the rule is for. */
  side,
});

/** The options that decide the verdicts or what a result holds, as plain data with defaults filled in. */
export const configSchema = z.strictObject({
  /** The target's first step to compare; the least safe integer for no limit. */
  startStep: z.int().default(Number.MIN_SAFE_INTEGER),
  /** The target's last step to compare; the largest safe integer for no limit. */
  endStep: z.int().default(Number.MAX_SAFE_INTEGER),
  /** The pattern that the target's files had to contain. Absent: all were kept. */
  filter: z.string().optional(),
  /** The largest relative difference that passes, or rules by name. Absent: none was given. */
  threshold: z
    .union([
      z.number().nonnegative(),
      z
        .array(
          z.strictObject({
            /** A Python regular expression for a whole name. */
            match: z.string(),
            /** When such a tensor passes, such as "rel <= 1e-3". */
            predicate: z.string(),
          }),
        )
        .min(1),
    ])
    .optional(),
  /** Whether tokens were also judged one by one. Absent: only if no threshold was given. */
  judgeTokens: z.boolean().optional(),
  /** Whether SGLang's comparator was followed. Absent: no. */
  asSglang: z.boolean().optional(),
  /** The path of a second run of the baseline. Absent: there was none. */
  noiseFrom: z.string().optional(),
  /** Whether a NaN agreed with a NaN. */
  equalNan: z.boolean().default(false),
  /** The defaults for `groupingSkipKeys` and `tokenAligner`. Absent: "sglang_dev". */
  preset: z.enum(["raw", "sglang_dev", "sglang_megatron"]).optional(),
  /** The tags that don't tell tensors apart. Absent: the preset's. */
  groupingSkipKeys: z.array(z.string()).optional(),
  /** How tokens were to be paired across steps. Absent: the preset's. */
  tokenAligner: z.enum(["concat_steps", "smart"]).optional(),
  /** The rules that replace dims. The first that fits wins. */
  overrides: z.array(overrideSchema).default([]),
  /** The path of a YAML file with more such rules. Absent: there was none. */
  overrideConfig: z.string().optional(),
  /** Whether the division of tensors without dims was to be worked out. */
  inferDims: z.boolean().default(false),
  /** The replacements that were made in names, in turn. */
  renames: z
    .array(
      z.strictObject({
        /** A Python regular expression, sought in the name. */
        match: z.string(),
        /** What replaces its matches. */
        to: z.string(),
        /** The run that the rule is for. */
        side,
      }),
    )
    .default([]),
  /** The pairs of names that were given. Absent: none was. */
  map: z.array(mapLineSchema).optional(),
  /** How files of bare values were read. Absent: they were not. */
  raw: z
    .strictObject({
      /** The type of their elements. */
      dtype: z.enum(DTYPES),
      /** The length of each dim, in elements; -1 for what the file's size leaves. Absent: flat. */
      shape: z.array(z.int().min(-1)).optional(),
    })
    .optional(),
  /** The pattern of names that may be skipped. Absent: the default of `exitCodeFor`. */
  allowSkipped: z.string().optional(),
  /** The pattern of names that may fail. Absent: none may. */
  allowFailed: z.string().optional(),
  /** Whether the first divergent tensor was to be diagnosed. */
  diagnose: z.boolean().default(true),
  /** Whether files, plans, samples and token tables were added. */
  details: z.boolean().default(false),
  /** The path of the tokenizer for the token tables. Absent: the one that the dumps name. */
  tokenizer: z.string().optional(),
  /** Whether each token's relative difference was added. */
  perToken: z.boolean().default(false),
  /** Which tensors got heatmaps. Absent: the result has no pictures. */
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
