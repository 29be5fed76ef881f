import * as z from "zod";

/** Something that a tool measures. */
export interface MetricDefinition {
  /** Its key in a measurement's `values`. */
  readonly name: string;
  /** What its values count. "number" is any other unit. */
  readonly unit: "seconds" | "milliseconds" | "bytes" | "count" | "per_second" | "number";
  /** As with a throughput. Default: lower is better. */
  readonly higherIsBetter?: boolean | undefined;
  /** `false` records it without a verdict. Default: true. */
  readonly compared?: boolean | undefined;
  /** It comes out the same on every run, as a count of instructions does, so one sample may decide. */
  readonly repeatable?: boolean | undefined;
}

export const unitSchema = z.enum(["seconds", "milliseconds", "bytes", "count", "per_second", "number"]);
export type Unit = z.infer<typeof unitSchema>;

export const metricSchema = z.object({
  name: z.string(),
  unit: unitSchema,
  tool: z.string(),
  compared: z.boolean(),
  repeatable: z.boolean(),
  higherIsBetter: z.boolean().optional(),
});
export type Metric = z.infer<typeof metricSchema>;

/** The names that both our tools and the readers of other programs' results use. */
export const METRIC = {
  wall: "wall",
  /** Of a worker's calls, whose typical time is `wall`. */
  wallMean: "wall_mean",
  user: "user",
  system: "system",
  cpuTime: "cpu_time",
  peakRss: "peak_rss",
  secondsPerCall: "time_sec",
  iterations: "num_iters",
  callgrindInstructions: "cg_instructions",
  textSize: "size_text",
} as const;

/** In the flat JSON, the key `time_sec_samples` holds the samples of `time_sec`, parted by spaces. */
export const SAMPLES_SUFFIX = "_samples";

export function metricOf(tool: string, definition: MetricDefinition): Metric {
  const { name, unit, compared = true, repeatable = false, higherIsBetter } = definition;
  return { name, unit, tool, compared, repeatable, ...(higherIsBetter && { higherIsBetter }) };
}

/** The unit in which we keep a perf event. */
export function perfEventUnit(event: string): Unit {
  return /^(task-clock|cpu-clock)\b/.test(event) ? "milliseconds" : "count";
}
