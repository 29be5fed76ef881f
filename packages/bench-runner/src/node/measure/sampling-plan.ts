import type { SamplingPlan } from "../../analyse/statistics/stopping.ts";
import type { Tool } from "../../model/plugins.ts";
import type { MeasureOptions } from "./options.ts";

// A wait that people accept for each benchmark. 3 s is hyperfine's default too.
const DEFAULT_MAX_RUNS = 200;
const DEFAULT_MAX_SECONDS = { comparing: 10, alone: 3 };

/** How many rounds one tool takes of each benchmark. */
export function samplingPlan(tool: Tool, options: MeasureOptions, usualRuns: number, comparing: boolean): SamplingPlan {
  const toolLimit = tool.maxRuns ?? Infinity;
  if (options.runs !== undefined) {
    const runs = Math.min(options.runs, toolLimit);
    return { minRuns: runs, maxRuns: runs, maxSeconds: Infinity };
  }
  const allowed = Math.min(options.maxRuns ?? Math.max(DEFAULT_MAX_RUNS, options.minRuns ?? 0), toolLimit);
  if (tool.metrics.every(({ repeatable }) => repeatable)) {
    // Such tools are slow, so time is no limit. A second run shows whether the count does repeat.
    const maxRuns = comparing ? allowed : 1;
    return { minRuns: Math.min(2, maxRuns), maxRuns, maxSeconds: Infinity };
  }
  return {
    minRuns: Math.min(options.minRuns ?? usualRuns, allowed),
    maxRuns: allowed,
    maxSeconds: options.maxSeconds ?? DEFAULT_MAX_SECONDS[comparing ? "comparing" : "alone"],
  };
}
