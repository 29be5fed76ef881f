import * as z from "zod";

const names = z.union([z.string(), z.array(z.string()).min(1), z.null()]);

/** One line of a map. Several names on one side are fused in that order, or added up; `null` leaves a name unpaired. */
export const mapLineSchema = z
  .object({
    baseline: names,
    target: names,
    join: z.enum(["concat", "sum"]).optional(),
    unsure: z.boolean().optional(),
  })
  .refine(
    ({ baseline, target }) => !(Array.isArray(baseline) && Array.isArray(target)),
    "only one side may have several names",
  );

export type MapLine = z.infer<typeof mapLineSchema>;

/** How two tensors of different names came to be compared. */
export const pairingSchema = z.object({
  baseline: z.union([z.string(), z.array(z.string())]),
  target: z.union([z.string(), z.array(z.string())]),
  join: z.enum(["concat", "sum"]).optional(),
  /** "pattern" is what holds for its namesakes in other layers. "order" alone is unsure. */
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
