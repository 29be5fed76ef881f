import * as z from "zod";

export const totalsSchema = z.object({
  /** How many waves had their instructions traced. */
  waves: z.int(),
  /** How many instructions those waves executed. */
  instructions: z.int(),
  /** How many of those could not be matched to code. */
  unmatched: z.int(),
});

export type Totals = z.infer<typeof totalsSchema>;
