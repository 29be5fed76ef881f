import { jsonNumberSchema } from "@diag/calls";
import * as z from "zod";
import { SIDES } from "./pair.ts";

const integers = z.array(z.number());
const side = z.enum(SIDES);
/** Runs of indexes, each as [first, last]. */
const ranges = z.array(z.tuple([z.number(), z.number()]));

const common = {
  /** One sentence. */
  description: z.string(),
  /** The relative difference as found; `null` where nothing could be compared. */
  errorBefore: jsonNumberSchema.nullable(),
  /** The same with the fault undone, or its place left out. */
  errorAfter: jsonNumberSchema.nullable(),
  /** The most that `errorAfter` could have been for the claim to be made. */
  noiseFloor: z.number().optional(),
  hint: z.string().optional(),
};

const kind = <const Kind extends string, Shape extends z.ZodRawShape>(name: Kind, shape: Shape) =>
  z.object({ kind: z.literal(name), ...shape, ...common });

const permutation = {
  pattern: z.enum(["reversed", "halves_swapped", "interleaved", "deinterleaved", "heads_reordered", "shuffled"]),
  blockSize: z.number(),
  /** For each block of the target, the baseline's block that it holds. */
  order: integers.optional(),
};

/** The least and the largest of the fitted offsets or factors. */
const fitted = { range: z.tuple([z.number(), z.number()]) };

export const diagnosisSchema = z.discriminatedUnion("kind", [
  kind("non_finite", { side: z.enum([...SIDES, "both"]), value: z.string(), coord: integers, count: z.number() }),
  kind("replica_differs", { side, axis: z.string(), axisRank: z.number(), coord: integers }),
  /** The place of `axisRanks[i]` needs the data that `foundOn[i]` holds. */
  kind("shards_swapped", { side, axis: z.string(), axisRanks: integers, foundOn: integers }),
  kind("bad_shard", { side, axis: z.string(), axisRank: z.number(), ranks: integers, factor: z.number().optional() }),
  kind("zeroed", { side, count: z.number(), whole: z.boolean(), tokens: ranges, channels: ranges }),
  kind("sign", {}),
  kind("scale", { factor: z.number() }),
  kind("offset", { offset: z.number() }),
  kind("transposed", { axes: integers }),
  /** The target's token t is the baseline's token t - shift. */
  kind("token_shift", { shift: z.number(), wraps: z.boolean() }),
  kind("channels_permuted", permutation),
  /** `tokens` count through the whole batch, and `positions` along one sequence. */
  kind("bad_tokens", { tokens: integers, tokenCount: z.number(), positions: integers.optional() }),
  kind("channel_offset", fitted),
  kind("channel_scale", fitted),
  kind("token_scale", fitted),
  kind("rows_permuted", permutation),
  kind("other_tensor", { other: z.string() }),
  kind("uncorrelated", { correlation: z.number() }),
  kind("drift", {}),
  kind("near_tie", {}),
  kind("unexplained", {
    /** The fewest tokens and channels that hold nine tenths of the squared error, and the worst element. */
    concentration: z
      .object({ tokens: ranges, tokenCount: z.number(), channels: ranges, channelCount: z.number(), coord: integers })
      .optional(),
  }),
]);

/** What happened to a tensor. */
export type Diagnosis = z.infer<typeof diagnosisSchema>;

/**
 * All that one tensor says about itself. Which candidate holds depends on the noise of the tensors before it,
 * and under `shard` only the merge knows those.
 */
export const evidenceSchema = z.object({
  /** In order of precedence. One that is `certain` needs no noise floor; `slack` is rounding that undoing it adds. */
  candidates: z.array(
    z.object({ diagnosis: diagnosisSchema, certain: z.boolean().optional(), slack: z.number().optional() }),
  ),
  fallback: diagnosisSchema,
  /** For a tensor within the threshold: whether its error is spread as rounding would spread it. */
  looksLikeRounding: z.boolean().optional(),
});

export type Evidence = z.infer<typeof evidenceSchema>;
export type Candidate = Evidence["candidates"][number];
