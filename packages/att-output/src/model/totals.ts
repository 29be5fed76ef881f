import * as z from "zod";

export const totalsSchema = z.object({
  /** Waves whose instructions were traced. */
  waves: z.int(),
  instructions: z.int(),
  /** Instructions that could not be matched to code. */
  unmatched: z.int(),
});

export type Totals = z.infer<typeof totalsSchema>;
