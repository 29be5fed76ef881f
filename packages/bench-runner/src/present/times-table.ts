import type { BenchReport } from "../model/report.ts";
import { SECONDS_IN, type TimeUnit, timeUnitFor } from "./quantities.ts";

/** How the table of times is shown. */
export interface Presentation {
  /** Default: whichever fits. */
  readonly timeUnit?: TimeUnit | undefined;
  /** Default: "command", the order in which they were given. */
  readonly sort?: "command" | "mean-time" | undefined;
}

/** hyperfine's table of times, where "Relative" is to the fastest and ± is a standard deviation. */
export function timesTable(
  { results }: BenchReport,
  { timeUnit, sort }: Presentation,
  quote: (name: string) => string,
): { titles: string[]; rows: string[][] } {
  const rows = results.flatMap((result) => {
    const summary =
      result.status === "ok"
        ? result.metrics.find(({ unit, samples }) => unit === "seconds" && samples.length > 0)
        : undefined;
    if (summary?.unit !== "seconds" || summary.mean === null) return [];
    return {
      name: result.name,
      mean: summary.mean,
      stddev: summary.stddev,
      min: Number(summary.min),
      max: Number(summary.max),
    };
  });
  const [fastest] = rows.toSorted((a, b) => a.mean - b.mean);
  if (!fastest) return { titles: [], rows: [] };
  if (sort === "mean-time") rows.sort((a, b) => a.mean - b.mean);
  const unit = timeUnitFor(timeUnit ? SECONDS_IN[timeUnit] : (rows[0]?.mean ?? 1));
  const time = (seconds: number): string => (seconds / unit.seconds).toFixed(unit.name === "s" ? 3 : 1);
  const cells = rows.map((row) => {
    const relative = row.mean / fastest.mean;
    const spread = relative * Math.hypot(Number(row.stddev) / row.mean, Number(fastest.stddev) / fastest.mean);
    return [
      quote(row.name),
      time(row.mean) + (row.stddev === null ? "" : ` ± ${time(row.stddev)}`),
      time(row.min),
      time(row.max),
      // hyperfine records 0 for a command that takes less than its shell does.
      fastest.mean > 0
        ? relative.toFixed(2) + (row === fastest || row.stddev === null ? "" : ` ± ${spread.toFixed(2)}`)
        : "n/a",
    ];
  });
  const titles = ["Command", ...["Mean", "Min", "Max"].map((title) => `${title} [${unit.name}]`), "Relative"];
  return { titles, rows: cells };
}
