import { METRIC, SAMPLES_SUFFIX } from "../model/metric.ts";
import { sum } from "../model/moments.ts";
import type { BenchReport, BenchResult, MetricSummary } from "../model/report.ts";

/** One interpreter on one benchmark, with the keys and the types of Skybison's runner. */
export interface SkybisonRow {
  readonly benchmark: string;
  readonly interpreter: string;
  readonly [key: string]: string | number;
}

/** `withSamples` adds a key for each metric's samples, as text, which the original's tables pass over. */
export function skybisonRows({ results }: BenchReport, withSamples = false): SkybisonRow[] {
  const rows = results.map((result) => ({ ...rowOf(result), ...(withSamples && samplesOf(result)) }));
  if (!rows.some((row) => METRIC.callgrindInstructions in row)) return rows;
  return rows.sort((a, b) => compareText(a.benchmark, b.benchmark) || compareText(a.interpreter, b.interpreter));
}

/** One line, spaced as Python writes it. */
export function skybisonJson(rows: readonly SkybisonRow[]): string {
  const pairs = (row: SkybisonRow): string[] =>
    Object.entries(row).map((pair) => pair.map((part) => JSON.stringify(part)).join(": "));
  return `[${rows.map((row) => `{${pairs(row).join(", ")}}`).join(", ")}]\n`;
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function rowOf({ benchmark, candidate, failure, metrics }: BenchResult): SkybisonRow {
  const cells = failure ? [["error", failure.message]] : metrics.flatMap(cellsOf);
  return { benchmark, interpreter: candidate, ...Object.fromEntries(cells) };
}

function samplesOf({ failure, metrics }: BenchResult): Record<string, string> {
  const repeated = metrics.filter(
    ({ metric, samples }) => !failure && samples.length > 1 && metric !== METRIC.iterations,
  );
  return Object.fromEntries(repeated.map(({ metric, samples }) => [metric + SAMPLES_SUFFIX, samples.join(" ")]));
}

function cellsOf({ metric, unit, mean, samples }: MetricSummary): [string, string | number][] {
  if (mean === null) return [[metric, "unavailable"]];
  if (metric === METRIC.iterations) {
    return [
      [metric, String(sum(samples))],
      ["num_repetitions", String(samples.length)],
    ];
  }
  if (unit === "seconds") return [[metric, mean]];
  return [[metric, unit === "milliseconds" ? Number(mean.toFixed(2)) : Math.round(mean)]];
}
