import * as z from "zod";

const listedSchema = z.object({
  /** The row's id in `code.json`, not a source line. */
  line: z.int(),
  /** The instruction's text. */
  isa: z.string(),
  /** Its `path:line`, with any inlined callers. Empty where there is none. */
  source: z.string(),
});

const waveSchema = z.object({
  /** When the wave started, in shader cycles with its engine's shift added. */
  begin: z.number(),
  /** When it ended, in cycles on the same scale. */
  end: z.number(),
  /** Its states in turn, each as `cycles * 8 + state`: 0 empty, 1 idle, 2 exec, 3 wait, 4 stall. */
  states: z.array(z.number()),
  /** How many instructions it ran. Absent from older releases' documents. */
  instructions: z.int().optional(),
  /**
   * For the longest-lived waves and a sample of the others, four numbers for each of the first instructions: its `line`
   * (-1 if unmatched) less that of the one before, the cycles since that one ended, and its stall and latency in
   * cycles.
   */
  steps: z.array(z.number()).optional(),
});

/** What only the HTML page needs. */
export const picturesSchema = z.object({
  /** The functions that ran, in order, with the instructions that did not run. */
  listing: z.array(listedSchema),
  /** The source files that the listing names, where they could be read. */
  sources: z.array(
    z.object({
      /** As the listing spells it. */
      path: z.string(),
      /** The file's content. */
      text: z.string(),
    }),
  ),
  /** What each traced wave did over time. */
  timeline: z.object({
    /** False when the states of long waves were summed up in slices, or only some of the waves are kept. */
    isExact: z.boolean(),
    /** One for each wave slot that was used. */
    lanes: z.array(
      z.object({
        /** Such as "SE 0 CU 1 SIMD 2 slot 3". */
        label: z.string(),
        /** The waves that ran in the slot, in turn. */
        waves: z.array(waveSchema),
      }),
    ),
  }),
});

export type Pictures = z.infer<typeof picturesSchema>;
export type ListedInstruction = z.infer<typeof listedSchema>;
