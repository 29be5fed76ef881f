import * as z from "zod";

const listedSchema = z.object({ line: z.int(), isa: z.string(), source: z.string() });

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
        waves: z.array(z.object({ begin: z.number(), end: z.number(), states: z.array(z.number()) })),
      }),
    ),
  }),
});

export type Pictures = z.infer<typeof picturesSchema>;
export type ListedInstruction = z.infer<typeof listedSchema>;
