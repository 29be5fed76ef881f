import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { unitSchema } from "./metric.ts";

export const HISTORY = { name: "diag.bench.history", version: 1 } as const;

const pointSchema = z.object({
  /** The commit, shortened, or else the file's name. */
  label: z.string(),
  /** The id of the commit that was measured. Null if the file names none. */
  commit: z.string().nullable(),
  /** The file of results that it came from. */
  file: z.string(),
  /** A typical sample, in the track's `unit`. */
  value: z.number(),
  /** True if it stands apart, and the results after it came back. No level counts it. */
  spike: z.boolean().optional(),
});
export type HistoryPoint = z.infer<typeof pointSchema>;

const changeSchema = z.object({
  /** The index of the first point at the new level. */
  index: z.number(),
  /** That point's `label`. */
  label: z.string(),
  /** The new level over the one before it: 1.05 is 5% more. */
  ratio: z.number(),
  /** Whether that is for the worse or the better. */
  verdict: z.enum(["slower", "faster"]),
});

const trackSchema = z.object({
  /** The benchmark or command that is followed. */
  name: z.string(),
  /** What was measured, such as "wall". */
  metric: z.string(),
  /** That of each point's `value`. "number" is any other unit. */
  unit: unitSchema,
  /** True for a throughput or a score. Absent: lower is better. */
  higherIsBetter: z.boolean().optional(),
  /** One for each result, oldest first. */
  points: z.array(pointSchema),
  /** Where the level changed, oldest first. */
  changes: z.array(changeSchema),
  /**
   * The latest level over the best one that the track has held: 1 at its best. Absent where the levels are undecided.
   */
  latestOverBest: z.number().optional(),
  /**
   * Set where noise could hide a step beyond the margin: the smallest, in percent, that shows halfway through, four
   * times in five.
   */
  detectablePercent: z.number().optional(),
  /** Set where the points cannot show whether the level changed, or the newest run has none. */
  undecided: z.enum(["too_few_results", "order_unknown", "latest_failed", "maybe_spike"]).optional(),
});
export type HistoryTrack = z.infer<typeof trackSchema>;

/** The result of `followHistory`. */
export const benchHistorySchema = z.object({
  /** The document's format and its version. */
  schema: schemaName(HISTORY.name, HISTORY.version),
  /** One for each benchmark and metric. */
  tracks: z.array(trackSchema),
  /** The files and results that are in no track. Absent from older releases' documents. */
  leftOut: z.array(z.string()).optional(),
  /** Doubts about the files and the verdicts. */
  warnings: z.array(warningSchema),
});
/** Each benchmark's values over commits, with their change points. */
export type BenchHistory = z.infer<typeof benchHistorySchema>;
