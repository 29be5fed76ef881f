import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { unitSchema } from "./metric.ts";

export const HISTORY = { name: "diag.bench.history", version: 1 } as const;

const pointSchema = z.object({
  /** The commit, shortened, or else the file's name. */
  label: z.string(),
  commit: z.string().nullable(),
  file: z.string(),
  /** A typical sample. */
  value: z.number(),
  /** It stands apart, and the results after it came back. No level counts it. */
  spike: z.boolean().optional(),
});
export type HistoryPoint = z.infer<typeof pointSchema>;

const changeSchema = z.object({
  /** The index of the first point at the new level. */
  index: z.number(),
  label: z.string(),
  /** The new level over the one before it. */
  ratio: z.number(),
  verdict: z.enum(["slower", "faster"]),
});

const trackSchema = z.object({
  name: z.string(),
  metric: z.string(),
  unit: unitSchema,
  higherIsBetter: z.boolean().optional(),
  /** Oldest first. */
  points: z.array(pointSchema),
  changes: z.array(changeSchema),
  /** The latest level over the best one that the track has held. */
  latestOverBest: z.number().optional(),
  /** Set where noise could hide a step beyond the margin: the smallest that shows, halfway through, four times in five. */
  detectablePercent: z.number().optional(),
  /** Set where the points cannot show whether the level changed, or the newest run has none. */
  undecided: z.enum(["too_few_results", "order_unknown", "latest_failed", "maybe_spike"]).optional(),
});
export type HistoryTrack = z.infer<typeof trackSchema>;

/** The result of `followHistory`. */
export const benchHistorySchema = z.object({
  schema: schemaName(HISTORY.name, HISTORY.version),
  tracks: z.array(trackSchema),
  /** The files and results that are in no track. */
  leftOut: z.array(z.string()).optional(),
  warnings: z.array(warningSchema),
});
/** Each benchmark's values over commits, with their change points. */
export type BenchHistory = z.infer<typeof benchHistorySchema>;
