import * as z from "zod";

const listedSchema = z.object({ line: z.int(), isa: z.string(), source: z.string() });

const waveSchema = z.object({
  begin: z.number(),
  end: z.number(),
  states: z.array(z.number()),
  /** How many it ran. */
  instructions: z.int().optional(),
  /**
   * For the longest-lived waves and a sample of the others, four numbers for each of the first instructions: its
   * `line` (-1 if unmatched) less that of the one before, the cycles since that one ended, its stall and its latency.
   */
  steps: z.array(z.number()).optional(),
});

/** What only the HTML page needs. */
export const picturesSchema = z.object({
  /** The functions that ran, in order, with the instructions that did not run. */
  listing: z.array(listedSchema),
  sources: z.array(z.object({ path: z.string(), text: z.string() })),
  timeline: z.object({
    /** False when the states of long waves were summed up in slices, or only some of the waves are kept. */
    isExact: z.boolean(),
    /** A lane is one wave slot. */
    lanes: z.array(
      z.object({
        label: z.string(),
        waves: z.array(waveSchema),
      }),
    ),
  }),
});

export type Pictures = z.infer<typeof picturesSchema>;
export type ListedInstruction = z.infer<typeof listedSchema>;
