import { DiagError, type OptionNames } from "@diag/calls";
import * as z from "zod";
import type { Metric } from "./metric.ts";

/** How samples become verdicts. */
export interface VerdictOptions {
  /**
   * A change within this many percent is `equivalent`. Default: 2, and 0.5 for instructions and sizes. A margin that is
   * given, here or in `limits`, is a budget: `slower` then means shown to be slower by more than it.
   */
  readonly marginPercent?: number | undefined;
  /** The margin of single metrics, in percent, such as `{ cg_instructions: 0.2 }`. */
  readonly limits?: Readonly<Record<string, number>> | undefined;
  /** The metrics to compare. Default: wall time, and what the chosen tools measure. */
  readonly metrics?: readonly string[] | undefined;
  /** The chance that all intervals of a report hold at once. Default: 0.95. */
  readonly confidence?: number | undefined;
}

export const VERDICT_OPTIONS: OptionNames<VerdictOptions> = {
  marginPercent: true,
  limits: true,
  metrics: true,
  confidence: true,
};

const percent = z.number().min(0).max(1000);

export const criteriaSchema = z.object({
  marginPercent: percent.optional(),
  limits: z.record(z.string(), percent).optional(),
  metrics: z.array(z.string()).optional(),
  confidence: z.number().min(0.5).max(0.9999).optional(),
});

export const DEFAULT_CONFIDENCE = 0.95;

// Code layout alone moves times by a percent or two. Counts move by hundredths of a percent.
const TIME_MARGIN_PERCENT = 2;
const COUNT_MARGIN_PERCENT = 0.5;

export interface Margin {
  readonly percent: number;
  /** How far the logarithm of the ratio may rise, and fall. */
  readonly up: number;
  readonly down: number;
  /** The user stated it, so only a change that is shown to exceed it counts. */
  readonly isBudget: boolean;
}

export function marginOf(metric: Metric, criteria: VerdictOptions): Margin {
  const isCount = metric.repeatable || /^instructions\b/.test(metric.name);
  const limit = Object.entries(criteria.limits ?? {}).find(([name]) => name === metric.name)?.[1];
  const stated = limit ?? criteria.marginPercent;
  const percent = stated ?? (isCount ? COUNT_MARGIN_PERCENT : TIME_MARGIN_PERCENT);
  const up = Math.log1p(percent / 100);
  // A budget of 10% lets a throughput fall to 90%.
  const down = metric.higherIsBetter ? -Math.log1p(-Math.min(1, percent / 100)) : up;
  return { percent, up, down, isBudget: stated !== undefined };
}

/** Giving a metric a limit also asks for its verdict. */
export function isCompared(metric: Pick<Metric, "name" | "compared">, criteria: VerdictOptions): boolean {
  const chosen = criteria.metrics?.length ? criteria.metrics.includes(metric.name) : metric.compared;
  return chosen || Object.hasOwn(criteria.limits ?? {}, metric.name);
}

/** A misspelt metric would otherwise gate on nothing. */
export function checkMetricNames(metrics: readonly Metric[], criteria: VerdictOptions): void {
  const known = [...new Set(metrics.map(({ name }) => name))];
  const unknown = [...(criteria.metrics ?? []), ...Object.keys(criteria.limits ?? {})].find(
    (name) => !known.includes(name),
  );
  if (unknown !== undefined) {
    throw new DiagError("invalid_option", `no metric is called ${unknown}: choose from ${known.join(", ")}`);
  }
}
