import * as z from "zod";

const names = z.union([z.string(), z.array(z.string()).min(1), z.null()]);

/** One line of a map. Several names on one side are fused in that order, or added up; `null` leaves a name unpaired. */
export const mapLineSchema = z
  .object({
    /** The baseline's name; several that are joined in this order; or null to leave the target's unpaired. */
    baseline: names,
    /** The target's name; several that are joined in this order; or null to leave the baseline's unpaired. */
    target: names,
    /** Whether several names are fused or added up. Absent: fused. */
    join: z.enum(["concat", "sum"]).optional(),
    /** True for a pair that is a guess from the order alone. */
    unsure: z.boolean().optional(),
  })
  .refine(
    ({ baseline, target }) => !(Array.isArray(baseline) && Array.isArray(target)),
    "only one side may have several names",
  );

export type MapLine = z.infer<typeof mapLineSchema>;

/** How two tensors of different names came to be compared. */
export const pairingSchema = z.object({
  /** The baseline's name, or the several that were joined. */
  baseline: z.union([z.string(), z.array(z.string())]),
  /** The target's name, or the several that were joined. */
  target: z.union([z.string(), z.array(z.string())]),
  /** Whether several names were fused or added up. Absent: fused, if there are several. */
  join: z.enum(["concat", "sum"]).optional(),
  /** What paired them. "pattern" is what holds for its namesakes in other layers. "order" alone is unsure. */
  by: z.enum(["wrapper", "name", "values", "pattern", "order", "map"]),
});

export type Pairing = z.infer<typeof pairingSchema>;

/** What was done to bring two tensors into one shape. */
export const FITS = [
  "steps",
  "flat_tokens",
  "mask",
  "channels_last",
  "vocabulary",
  "rotary_rows",
  "conv1d",
  "ones",
] as const;

export type Fit = (typeof FITS)[number];
