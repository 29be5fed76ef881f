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
  mean: jsonNumberSchema,
  absMean: jsonNumberSchema,
  std: jsonNumberSchema,
  min: jsonNumberSchema,
  max: jsonNumberSchema,
  nanCount: z.number(),
  infCount: z.number(),
  percentiles: percentiles.optional(),
});

const differenceSchema = z.object({
  relDiff: jsonNumberSchema,
  maxAbsDiff: jsonNumberSchema,
  meanAbsDiff: jsonNumberSchema,
  maxAt: z.object({ coord: integers, baseline: jsonNumberSchema, target: jsonNumberSchema }).optional(),
  absDiffPercentiles: percentiles.optional(),
});

const sideSchema = z.object({
  /** The ranks and steps whose files were used, and how many files those are. */
  ranks: integers,
  steps: integers,
  files: z.number(),
  dtype: z.enum(DTYPES).optional(),
  /** After joining and aligning. */
  shape: integers.optional(),
  dims: z.string().optional(),
  /** Tokens that the aligner left out. */
  droppedTokens: z.number().optional(),
  statistics: statisticsSchema.optional(),
  /** For what is no tensor: its Python repr and type. */
  value: z.string().optional(),
  type: z.string().optional(),
  sample: z.string().optional(),
  bundle: bundleInfoSchema.optional(),
  plans: z.array(stepTraceSchema).optional(),
});

const replicaCheckSchema = z.object({
  side: z.enum(SIDES),
  axis: z.string(),
  group: z.number(),
  /** The copy's place in its group, its rank on the axis, and its world rank. It is compared with the first. */
  member: z.number(),
  axisRank: z.number(),
  rank: z.number(),
  passed: z.boolean(),
  nonFiniteCount: z.number().optional(),
  /** Absent where the shapes differ. */
  difference: differenceSchema.optional(),
});

/** Bytes in base64, row by row. */
const levels = z.base64();

const picturesSchema = z.object({
  /** The relative difference of up to 64 even spans of tokens, each as that of its worst token. */
  tokens: levels,
  tokenCount: z.number(),
  /** The relative difference in the part that each rank holds, where ranks hold parts or copies. */
  ranks: z.array(z.object({ side: z.enum(SIDES), rank: z.number(), relDiff: jsonNumberSchema })),
  maps: z
    .object({
      rows: z.number(),
      columns: z.number(),
      channelCount: z.number(),
      valueRange: z.tuple([z.number(), z.number()]),
      maxDiff: z.number(),
      baseline: levels,
      target: levels,
      difference: levels,
      histograms: z.object({ baseline: integers, target: integers, difference: integers }),
      density: levels,
      /** Pairs of a baseline and a target value. */
      scatter: levels,
    })
    .optional(),
});

/** Of the tokens that hold anything, how many are above the threshold on their own. */
const failingTokensSchema = z.object({ count: z.number(), of: z.number(), medianRelDiff: z.number() });

/** Logits or log-probabilities as distributions, over `tokens` positions of the `tokenCount` that there are. */
const distributionSchema = z.object({
  tokens: z.number(),
  tokenCount: z.number(),
  /** KL(baseline || target), in nats. */
  meanKl: z.number(),
  /** The share of positions with the same top token, and of the top `k` that both have. */
  top1: z.number(),
  topK: z.number(),
  k: z.number(),
  /** The relative difference about each position's mean, which no softmax sees. */
  centredRelDiff: z.number(),
  /** What the baseline's logits must be divided by to come closest to the target's. */
  temperature: z.number().optional(),
  /** Set where no name says that these are logits. The figures then decide nothing. */
  isGuess: z.boolean().optional(),
});

export const REASONS = [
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
  name: z.string(),
  tags: z.record(z.string(), z.string()),
  status: z.enum(["passed", "failed", "skipped", "errored"]),
  ...differenceSchema.shape,
  relDiff: jsonNumberSchema.nullable(),
  maxAbsDiff: jsonNumberSchema.nullable(),
  meanAbsDiff: jsonNumberSchema.nullable(),
  /** Why it did not pass. */
  reason: z.enum(REASONS).optional(),
  message: z.string().optional(),
  /** The side that could not be read or joined. */
  faultySide: z.enum(SIDES).optional(),
  /** For a failure: the first, one that comes after it and may only follow from it, or one that cannot. */
  divergence: z.enum(["first", "downstream", "separate"]).optional(),
  /** The elements and tokens that were compared. */
  numel: z.number().optional(),
  tokens: z.number().optional(),
  predicate: z.string().optional(),
  withinThreshold: z.boolean().optional(),
  /** Present where the tensor as a whole is within the threshold, but most of its tokens are not. */
  failingTokens: failingTokensSchema.optional(),
  /** For a tensor that only one checkpoint has: that the other needs it too, or the equal tensor that stands in for it. */
  required: z.boolean().optional(),
  tiedTo: z.string().optional(),
  /** For a tensor of a port that was not compared: the agreeing output of a module around it, or a later gradient. */
  coveredBy: z.string().optional(),
  /** The relative difference in the `noiseFrom` run. */
  noise: z.number().optional(),
  /** For integers: how many differ. */
  mismatches: z.number().optional(),
  /** Where NaNs or infinities disagree: at how many places, and the relative difference of the rest. */
  nonFinite: z.object({ count: z.number(), finiteRelDiff: z.number() }).optional(),
  /** For float32 against bfloat16: the same with both rounded to bfloat16. It decides nothing. */
  downcast: differenceSchema.extend({ withinThreshold: z.boolean() }).optional(),
  distribution: distributionSchema.optional(),
  /** Where the two sides have different names, and what was done to give them one shape. */
  pairing: pairingSchema.optional(),
  fits: z.array(z.enum(FITS)).optional(),
  /** Why it passed although it is above the threshold. */
  excused: z.enum(["drift", "near_tie", "vanishing"]).optional(),
  /** For a router's choices or scores: the tokens that chose differently, all between scores at most `largestGap` apart. */
  nearTies: z.object({ tokens: integers, tokenCount: z.number(), largestGap: z.number() }).optional(),
  /** For a tensor above the threshold: the errors of a sample of its tokens. */
  tokenErrors: z.object({ tokenCount: z.number(), levels }).optional(),
  perTokenRelDiff: z.array(jsonNumberSchema).optional(),
  baseline: sideSchema.optional(),
  target: sideSchema.optional(),
  replicaChecks: z.array(replicaCheckSchema).optional(),
  /** What `inferDims` chose: by agreeing values, as one of several that fit alike, or by the shapes alone. */
  inferred: z
    .object({
      baseline: z.string().optional(),
      target: z.string().optional(),
      fit: z.enum(["values", "several", "shapes"]),
    })
    .optional(),
  /** Faults in the input, which fail the tensor, and doubts, which don't. */
  errors: z.array(warningSchema).optional(),
  warnings: z.array(warningSchema).optional(),
  axisPlan: axisPlanSchema.optional(),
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
