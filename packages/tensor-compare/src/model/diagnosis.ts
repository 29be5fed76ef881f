import { jsonNumberSchema } from "@diag/calls";
import * as z from "zod";
import { SIDES } from "./pair.ts";

const integers = z.array(z.number());
const side = z.enum(SIDES);
/** Runs of indexes, each as [first, last]. */
const ranges = z.array(z.tuple([z.number(), z.number()]));

const common = {
  /** What happened, in one sentence. */
  description: z.string(),
  /** The relative difference as found, from 0 to 2; `null` where nothing could be compared. */
  errorBefore: jsonNumberSchema.nullable(),
  /** The same with the fault undone, or its place left out; `null` where nothing was undone. */
  errorAfter: jsonNumberSchema.nullable(),
  /**
   * The most that `errorAfter` could have been for the claim to be made. Absent where the claim needs no such limit.
   */
  noiseFloor: z.number().optional(),
  /** The usual causes, or what to try. Absent where there is nothing to add. */
  hint: z.string().optional(),
};

const permutation = {
  /** How they were reordered: the first four within each block, the last two as whole blocks. */
  pattern: z.enum(["reversed", "halves_swapped", "interleaved", "deinterleaved", "heads_reordered", "shuffled"]),
  /** The channels or rows in a block, such as an attention head. */
  blockSize: z.number(),
  /** For each block of the target, the baseline's block that it holds. Only where whole blocks moved. */
  order: integers.optional(),
};

/** The least and the largest of the fitted offsets or factors. */
const fitted = {
  /** The least and the largest of the fitted offsets or factors. */
  range: z.tuple([z.number(), z.number()]),
};

export const diagnosisSchema = z.discriminatedUnion("kind", [
  z.object({
    /** "non_finite": a NaN or an infinity has no equal on the other side. */
    kind: z.literal("non_finite"),
    /** The run that holds it. */
    side: z.enum([...SIDES, "both"]),
    /** The first such value, such as "NaN". */
    value: z.string(),
    /** Its index along each dim. */
    coord: integers,
    /** How many such elements there are. */
    count: z.number(),
    ...common,
  }),
  z.object({
    /** "replica_differs": copies that should be equal on all ranks are not. */
    kind: z.literal("replica_differs"),
    /** The run that holds the copies. */
    side,
    /** The parallel axis along which they lie, such as "tp". */
    axis: z.string(),
    /** The rank, on that axis, whose copy differs from the first. */
    axisRank: z.number(),
    /** The index, along each dim, of the largest difference. Empty where the shapes differ. */
    coord: integers,
    ...common,
  }),
  z.object({
    /** "shards_swapped": ranks hold each other's shards. */
    kind: z.literal("shards_swapped"),
    /** The run that holds the shards. */
    side,
    /** The parallel axis that divides the tensor, such as "tp". */
    axis: z.string(),
    /** The ranks, on that axis, whose place has the wrong data. */
    axisRanks: integers,
    /** For each of `axisRanks`, the rank that holds the data which its place needs. */
    foundOn: integers,
    ...common,
  }),
  z.object({
    /** "bad_shard": one rank's shard, or its addend of a sum, is wrong. */
    kind: z.literal("bad_shard"),
    /** The run that holds the shard. */
    side,
    /** The parallel axis that divides the tensor, such as "tp". */
    axis: z.string(),
    /** The rank, on that axis, whose shard is wrong. */
    axisRank: z.number(),
    /** The world ranks that it came from. */
    ranks: integers,
    /** The shard over what it should be. Absent unless it is a multiple of that. */
    factor: z.number().optional(),
    ...common,
  }),
  z.object({
    /** "zeroed": a block of tokens and channels is zero in one run only. */
    kind: z.literal("zeroed"),
    /** The run that has the zeros. */
    side,
    /** How many zeros the block holds. */
    count: z.number(),
    /** Whether the block is the whole tensor. */
    whole: z.boolean(),
    /** Its tokens or rows, as runs of [first, last] from 0. */
    tokens: ranges,
    /** Its channels, as runs of [first, last] from 0. */
    channels: ranges,
    ...common,
  }),
  z.object({
    /** "sign": the target is the baseline negated. */
    kind: z.literal("sign"),
    ...common,
  }),
  z.object({
    /** "scale": the target is a multiple of the baseline. */
    kind: z.literal("scale"),
    /** The target over the baseline. */
    factor: z.number(),
    ...common,
  }),
  z.object({
    /** "offset": a constant was added. */
    kind: z.literal("offset"),
    /** The target less the baseline, in the tensor's own unit. */
    offset: z.number(),
    ...common,
  }),
  z.object({
    /** "transposed": two dims are swapped. */
    kind: z.literal("transposed"),
    /** The two dims, counted from 0. */
    axes: integers,
    ...common,
  }),
  z.object({
    /** "token_shift": the tokens lie too early or too late. */
    kind: z.literal("token_shift"),
    /** In positions: the target's token t is the baseline's token t - shift. */
    shift: z.number(),
    /** Whether the tokens that leave at one end come back at the other. */
    wraps: z.boolean(),
    ...common,
  }),
  z.object({
    /** "channels_permuted": the channels are in another order. */
    kind: z.literal("channels_permuted"),
    ...permutation,
    ...common,
  }),
  z.object({
    /** "bad_tokens": only some tokens are wrong. */
    kind: z.literal("bad_tokens"),
    /** The wrong tokens, counted from 0 through the whole batch. */
    tokens: integers,
    /** How many tokens the tensor has. */
    tokenCount: z.number(),
    /** Their positions along one sequence, from 0. Absent from older releases' documents. */
    positions: integers.optional(),
    ...common,
  }),
  z.object({
    /** "channel_offset": each channel has an offset of its own, as from a lost bias. */
    kind: z.literal("channel_offset"),
    ...fitted,
    ...common,
  }),
  z.object({
    /** "channel_scale": each channel has a factor of its own, as from a norm's weight. */
    kind: z.literal("channel_scale"),
    ...fitted,
    ...common,
  }),
  z.object({
    /** "token_scale": each token has a factor of its own, as from a norm's epsilon. */
    kind: z.literal("token_scale"),
    ...fitted,
    ...common,
  }),
  z.object({
    /** "rows_permuted": a weight's rows, or the tokens, are in another order. */
    kind: z.literal("rows_permuted"),
    ...permutation,
    ...common,
  }),
  z.object({
    /** "other_tensor": the target holds another of the baseline's tensors. */
    kind: z.literal("other_tensor"),
    /** That tensor's name. */
    other: z.string(),
    ...common,
  }),
  z.object({
    /** "uncorrelated": the two have nothing in common. */
    kind: z.literal("uncorrelated"),
    /** The correlation of their elements, from -1 to 1. */
    correlation: z.number(),
    ...common,
  }),
  z.object({
    /** "drift": the error looks like rounding, but has grown too large to pass. */
    kind: z.literal("drift"),
    ...common,
  }),
  z.object({
    /** "near_tie": a router chose otherwise between nearly equal scores, and the error is too large to pass. */
    kind: z.literal("near_tie"),
    ...common,
  }),
  z.object({
    /** "unexplained": no other kind fits. */
    kind: z.literal("unexplained"),
    /**
     * The fewest tokens and channels that hold nine tenths of the squared error. Absent where that was not measured.
     */
    concentration: z
      .object({
        /** Those tokens or rows, as runs of [first, last] from 0. */
        tokens: ranges,
        /** How many tokens or rows the tensor has. */
        tokenCount: z.number(),
        /** Those channels, as runs of [first, last] from 0. */
        channels: ranges,
        /** How many channels the tensor has. */
        channelCount: z.number(),
        /** The index, along each dim, of the element that differs most. */
        coord: integers,
      })
      .optional(),
    ...common,
  }),
]);

/** What happened to a tensor. */
export type Diagnosis = z.infer<typeof diagnosisSchema>;

/**
 * All that one tensor says about itself. Which candidate holds depends on the noise of the tensors before it,
 * and under `shard` only the merge knows those.
 */
export const evidenceSchema = z.object({
  /** The faults that may explain it, in order of precedence. */
  candidates: z.array(
    z.object({
      /** The answer, should this one hold. */
      diagnosis: diagnosisSchema,
      /** True if it holds whatever the noise floor is. */
      certain: z.boolean().optional(),
      /** The relative difference that undoing it adds by rounding. Absent for none. */
      slack: z.number().optional(),
    }),
  ),
  /** The answer if no candidate holds. */
  fallback: diagnosisSchema,
  /** Whether its error is spread as rounding would spread it. Only for a tensor within the threshold. */
  looksLikeRounding: z.boolean().optional(),
});

export type Evidence = z.infer<typeof evidenceSchema>;
export type Candidate = Evidence["candidates"][number];
