import { jsonNumberSchema, warningSchema } from "@diag/calls";
import { DTYPES } from "@diag/tensor-files";
import * as z from "zod";
import { formatNumber } from "./format-number.ts";
import { SIDES } from "./pair.ts";
import { FITS, pairingSchema } from "./pairing.ts";
import { axisPlanSchema, bundleInfoSchema, stepTraceSchema } from "./trace.ts";

const integers = z.array(z.number());
const percentiles = z.record(z.string(), jsonNumberSchema);

export const statisticsSchema = z.object({
  /** The mean of the finite values. This and the next four are in the tensor's own unit, and 0 with no finite value. */
  mean: jsonNumberSchema,
  /** The mean of the finite values' magnitudes. */
  absMean: jsonNumberSchema,
  /** The sample standard deviation of the finite values; "NaN" for a single one. */
  std: jsonNumberSchema,
  /** The least finite value. */
  min: jsonNumberSchema,
  /** The largest finite value. */
  max: jsonNumberSchema,
  /** How many elements are NaN. */
  nanCount: z.number(),
  /** How many elements are infinite. */
  infCount: z.number(),
  /**
   * The values at the percentiles 1, 5, 50, 95 and 99. Only for the first 50 failures, and with `details` for a lone
   * tensor.
   */
  percentiles: percentiles.optional(),
});

const differenceSchema = z.object({
  /** Σ(x-y)² / Σ(x²+y²): 0 if equal, about 1 if unrelated, at most 2. "NaN" where NaNs or infinities disagree. */
  relDiff: jsonNumberSchema,
  /** The largest difference between two elements, in the tensor's own unit. */
  maxAbsDiff: jsonNumberSchema,
  /** The mean of the elements' absolute differences, in the tensor's own unit. */
  meanAbsDiff: jsonNumberSchema,
  /** The first element that differs most; a NaN wins. Absent where there is none. */
  maxAt: z
    .object({
      /** Its index along each dim. */
      coord: integers,
      /** Its value in the baseline, or in the first copy. */
      baseline: jsonNumberSchema,
      /** Its value in the target, or in the checked copy. */
      target: jsonNumberSchema,
    })
    .optional(),
  /**
   * The absolute differences at the percentiles 1, 5, 50, 95 and 99. Only for the first 50 failures, and with `details`
   * for copies.
   */
  absDiffPercentiles: percentiles.optional(),
});

const sideSchema = z.object({
  /** The ranks whose files were used. */
  ranks: integers,
  /** The steps whose files were used. */
  steps: integers,
  /** How many files those are. */
  files: z.number(),
  /** The type of its elements. Absent for what is no tensor, or was not loaded. */
  dtype: z.enum(DTYPES).optional(),
  /** The length of each dim, in elements, after joining and aligning. Absent as `dtype` is. */
  shape: integers.optional(),
  /** The dims annotation that was used. Absent if there is none. */
  dims: z.string().optional(),
  /** How many of its tokens the aligner left out. Absent without an aligner. */
  droppedTokens: z.number().optional(),
  /** Of its finite values, with a count of the others. Absent as `dtype` is. */
  statistics: statisticsSchema.optional(),
  /** For what is no tensor: its Python repr, cut at 10,000 characters. */
  value: z.string().optional(),
  /** For what is no tensor: its Python type. */
  type: z.string().optional(),
  /**
   * A corner, as PyTorch would print it. Only with `details`, where elements differ by over 0.001 or the tensor is
   * alone.
   */
  sample: z.string().optional(),
  /** The files that hold it. Only with `details`. */
  bundle: bundleInfoSchema.optional(),
  /** How each step's files were put together. Only with `details`. */
  plans: z.array(stepTraceSchema).optional(),
});

const replicaCheckSchema = z.object({
  /** The run that holds the copies. */
  side: z.enum(SIDES),
  /** The parallel axis along which they lie, such as "tp". */
  axis: z.string(),
  /** Which set of copies this is, from 0. */
  group: z.number(),
  /** The copy's place in its set, from 1. It is compared with the first, which is 0. */
  member: z.number(),
  /** The copy's rank on the axis. */
  axisRank: z.number(),
  /** The copy's world rank. */
  rank: z.number(),
  /** Whether the shapes are equal, and no element differs by more than 1e-6. */
  passed: z.boolean(),
  /** At how many elements NaNs or infinities disagree. Absent for none. */
  nonFiniteCount: z.number().optional(),
  /** Between the first copy and this one. Absent where the shapes differ. */
  difference: differenceSchema.optional(),
});

/** Bytes in base64, row by row. */
const levels = z.base64();

const picturesSchema = z.object({
  /**
   * The relative difference of up to 64 even spans of tokens, each as that of its worst token. A byte each, in base64:
   * 0 to 254 for 1e-10 to 1 on a log scale, and 255 for NaN.
   */
  tokens: levels,
  /** How many tokens or rows those spans cover. */
  tokenCount: z.number(),
  /** The relative difference in the part that each rank holds, where ranks hold parts or copies. */
  ranks: z.array(
    z.object({
      /** The run that the rank belongs to. */
      side: z.enum(SIDES),
      /** The world rank. */
      rank: z.number(),
      /** That of its part, or of its copy against the first copy where that is larger. From 0 to 2. */
      relDiff: jsonNumberSchema,
    }),
  ),
  /**
   * Heatmaps, in which a cell shows the element of its area that differs most. Only for the tensors that `pictures`
   * chose.
   */
  maps: z
    .object({
      /** The height of a heatmap, in cells. Tokens run down. */
      rows: z.number(),
      /** The width of a heatmap, in cells. Channels run across. */
      columns: z.number(),
      /** How many channels the columns cover. */
      channelCount: z.number(),
      /** The least and the largest finite value of both sides. */
      valueRange: z.tuple([z.number(), z.number()]),
      /** The largest finite absolute difference. */
      maxDiff: z.number(),
      /** A byte for each cell, row by row, in base64: 0 to 254 across `valueRange`, and 255 for NaN or Inf. */
      baseline: levels,
      /** The target's cells, in the same form as `baseline`. */
      target: levels,
      /** The cells' absolute differences, in the same form, from 0 to `maxDiff`. */
      difference: levels,
      /** Counts of elements, in 32 even bins. */
      histograms: z.object({
        /** The baseline's values, across `valueRange`. */
        baseline: integers,
        /** The target's values, across `valueRange`. */
        target: integers,
        /** The absolute differences, from 0 to `maxDiff`. */
        difference: integers,
      }),
      /**
       * A square grid of how many elements have each baseline value (rightwards) and target value (upwards). A byte
       * each, in base64: 0 to 254 on a log scale.
       */
      density: levels,
      /** A sample of elements, each as a baseline and a target byte, in base64: 0 to 254 across `valueRange`. */
      scatter: levels,
    })
    .optional(),
});

/** Of the tokens that hold anything, how many are above the threshold on their own. */
const failingTokensSchema = z.object({
  /** How many tokens are above the threshold on their own. */
  count: z.number(),
  /** How many tokens hold anything. */
  of: z.number(),
  /** The median of those tokens' own relative differences, from 0 to 2. */
  medianRelDiff: z.number(),
});

/** Logits or log-probabilities as distributions, over `tokens` positions of the `tokenCount` that there are. */
const distributionSchema = z.object({
  /** How many positions were measured, which in a long output is a sample. */
  tokens: z.number(),
  /** How many positions there are. */
  tokenCount: z.number(),
  /** The mean over positions of KL(baseline || target), in nats. */
  meanKl: z.number(),
  /** The share of positions with the same top token, from 0 to 1. */
  top1: z.number(),
  /** The mean share of the top `k` tokens that both have, from 0 to 1. */
  topK: z.number(),
  /** How many top tokens `topK` looks at. */
  k: z.number(),
  /** The relative difference about each position's mean, which no softmax sees. From 0 to 2. */
  centredRelDiff: z.number(),
  /**
   * What the baseline's logits must be divided by to come closest to the target's. Absent where the two are unrelated.
   */
  temperature: z.number().optional(),
  /** Set where no name says that these are logits. The figures then decide nothing. */
  isGuess: z.boolean().optional(),
});

const REASONS = [
  "threshold",
  "integers_differ",
  "non_finite",
  "replica_differs",
  "shape_mismatch",
  "dims_differ",
  "no_tokens",
  "values_differ",
  "unreadable",
  "only_in_baseline",
  "only_in_target",
  "ranks_not_joined",
  "error",
  "distribution_differs",
  "weight_changed",
  "error_leaps",
  "not_alike",
  "unsure_pair",
] as const;

export const tensorResultSchema = z.object({
  /** The value's name, without tags. */
  name: z.string(),
  /** What tells it from its namesakes, such as `layer_id` and `step`. */
  tags: z.record(z.string(), z.string()),
  /** "skipped" was not compared, and "errored" could not be judged because of an error. */
  status: z.enum(["passed", "failed", "skipped", "errored"]),
  ...differenceSchema.shape,
  /**
   * Σ(x-y)² / Σ(x²+y²): 0 if equal, about 1 if unrelated, at most 2. "NaN" where NaNs or infinities disagree, and null
   * where no elements were compared.
   */
  relDiff: jsonNumberSchema.nullable(),
  /** The largest difference between two elements, in the tensor's own unit. Null as `relDiff` is. */
  maxAbsDiff: jsonNumberSchema.nullable(),
  /** The mean of the elements' absolute differences, in the tensor's own unit. Null as `relDiff` is. */
  meanAbsDiff: jsonNumberSchema.nullable(),
  /** Why it did not pass. */
  reason: z.enum(REASONS).optional(),
  /** The reason, for a person. */
  message: z.string().optional(),
  /** The side that lacks it, or could not be read or joined. Otherwise absent. */
  faultySide: z.enum(SIDES).optional(),
  /** For a failure: the first, one that comes after it and may only follow from it, or one that cannot. */
  divergence: z.enum(["first", "downstream", "separate"]).optional(),
  /** How many elements were compared. Absent where none could be. */
  numel: z.number().optional(),
  /** How many tokens were compared. Absent where no dim is known to hold tokens. */
  tokens: z.number().optional(),
  /** The condition that it had to meet, in the form that `threshold` takes. Absent as `numel` is. */
  predicate: z.string().optional(),
  /** Whether the tensor as a whole meets `predicate`; for integers, whether all are equal. Absent as `numel` is. */
  withinThreshold: z.boolean().optional(),
  /** Present where the tensor as a whole is within the threshold, but most of its tokens are not. */
  failingTokens: failingTokensSchema.optional(),
  /** For a tensor that only one checkpoint has: true if the other needs it too. */
  required: z.boolean().optional(),
  /** For a tensor that only one checkpoint has: the equal tensor that stands in for it, if any. */
  tiedTo: z.string().optional(),
  /** For a tensor of a port that was not compared: the agreeing output of a module around it, or a later gradient. */
  coveredBy: z.string().optional(),
  /** Its relative difference between the baseline and the `noiseFrom` run. Absent where that run lacks it. */
  noise: z.number().optional(),
  /** For integers: how many elements differ. */
  mismatches: z.number().optional(),
  /** Present where NaNs or infinities disagree. */
  nonFinite: z
    .object({
      /** At how many elements they do. */
      count: z.number(),
      /** The relative difference of the elements that are finite on both sides, from 0 to 2. */
      finiteRelDiff: z.number(),
    })
    .optional(),
  /** For float32 against bfloat16: the same with both rounded to bfloat16. It decides nothing. */
  downcast: differenceSchema
    .extend({
      /** Whether the rounded tensors meet `predicate`. */
      withinThreshold: z.boolean(),
    })
    .optional(),
  /** For logits or log-probabilities: how far apart they are as distributions. */
  distribution: distributionSchema.optional(),
  /** Where the two sides have different names: what they are, and what paired them. */
  pairing: pairingSchema.optional(),
  /** What was done to give the two sides one shape, in order. Absent if nothing was. */
  fits: z.array(z.enum(FITS)).optional(),
  /** Why it passed although it is above the threshold. Otherwise absent. */
  excused: z.enum(["drift", "near_tie", "vanishing"]).optional(),
  /** For a router's choices or scores: the tokens that chose differently between nearly equal scores. */
  nearTies: z
    .object({
      /** Their indexes, from 0. */
      tokens: integers,
      /** How many tokens were routed. */
      tokenCount: z.number(),
      /** The most that two swapped scores lie apart, in the scores' own unit. */
      largestGap: z.number(),
    })
    .optional(),
  /** For a tensor above the threshold, where errors are weighed: the errors of an even sample of its tokens. */
  tokenErrors: z
    .object({
      /** How many tokens the sample was taken from. */
      tokenCount: z.number(),
      /** Each one's relative difference as a byte, in base64: 0 to 254 for 1e-10 to 1 on a log scale. */
      levels,
    })
    .optional(),
  /** The relative difference at each place along the token dim. Only with `perToken`. */
  perTokenRelDiff: z.array(jsonNumberSchema).optional(),
  /** What the baseline holds. Absent if it lacks this value. */
  baseline: sideSchema.optional(),
  /** What the target holds. Absent if it lacks this value. */
  target: sideSchema.optional(),
  /** One for each copy that should equal another rank's. Absent where there are no copies. */
  replicaChecks: z.array(replicaCheckSchema).optional(),
  /** What `inferDims` chose. Absent where nothing was inferred. */
  inferred: z
    .object({
      /** The dims chosen for the baseline. Absent where it needed none. */
      baseline: z.string().optional(),
      /** The dims chosen for the target. Absent where it needed none. */
      target: z.string().optional(),
      /** Whether they were chosen by agreeing values, as one of several that fit alike, or by the shapes alone. */
      fit: z.enum(["values", "several", "shapes"]),
    })
    .optional(),
  /** Faults in the input, which keep the tensor from passing. Absent for none. */
  errors: z.array(warningSchema).optional(),
  /** Doubts, which don't fail the tensor. Absent for none. */
  warnings: z.array(warningSchema).optional(),
  /** How the dims were brought into one order. Only with `details`, where they had to be. */
  axisPlan: axisPlanSchema.optional(),
  /** What the HTML page draws. Only with `pictures`, where elements were compared. */
  pictures: picturesSchema.optional(),
});

/** The verdict on one value, whichever ranks and steps it was dumped from. */
export type TensorResult = z.infer<typeof tensorResultSchema>;
export type SideResult = z.infer<typeof sideSchema>;
export type Difference = z.infer<typeof differenceSchema>;
export type ReplicaCheck = z.infer<typeof replicaCheckSchema>;
export type FailingTokens = z.infer<typeof failingTokensSchema>;
export type Pictures = z.infer<typeof picturesSchema>;
export type Distribution = z.infer<typeof distributionSchema>;
export type Reason = (typeof REASONS)[number];

/** The name with the tags that tell it from its namesakes, such as "mlp_act (layer_id=1)". */
function labelOf({ name, tags }: Pick<TensorResult, "name" | "tags">, hiddenTags: ReadonlySet<string>): string {
  const shown = Object.entries(tags).filter(([key]) => !hiddenTags.has(key));
  return shown.length === 0 ? name : `${name} (${shown.map(([key, value]) => `${key}=${value}`).join(", ")})`;
}

/** Gives a labeller that leaves out the tags that say nothing among these tensors. */
export function labeller(
  tensors: readonly Pick<TensorResult, "tags">[],
): (tensor: Pick<TensorResult, "name" | "tags">) => string {
  const varies = (key: string): boolean => new Set(tensors.flatMap(({ tags }) => tags[key] ?? [])).size > 1;
  const hidden = new Set(["dump_index", ...["step", "rank", "recompute_status"].filter((key) => !varies(key))]);
  return (tensor) => labelOf(tensor, hidden);
}

export function describeDistribution({ tokens, tokenCount, meanKl, top1, topK, k, temperature }: Distribution): string {
  const percent = (share: number): string => `${formatNumber(100 * share)}%`;
  const agreement = `top-1 agreement ${percent(top1)}, top-${k} ${percent(topK)}`;
  const fitted = temperature === undefined ? "" : `, fitted temperature ${formatNumber(temperature)}`;
  const sampled = tokens < tokenCount ? ` (${tokens} of ${tokenCount} positions)` : "";
  return `KL ${formatNumber(meanKl)} nats, ${agreement}${fitted}${sampled}`;
}

/** The largest absolute difference between two copies, as in SGLang's comparator. */
export const REPLICA_TOLERANCE = 1e-6;

/** What a rule says of a tensor. The rest of its result is filled in. */
export type Verdict = Partial<TensorResult> & Pick<TensorResult, "status">;

/** Whether a tensor that was not compared has been checked through another. */
export function isAccountedFor({ tiedTo, coveredBy }: TensorResult): boolean {
  return tiedTo !== undefined || coveredBy !== undefined;
}
