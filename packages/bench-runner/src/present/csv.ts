import { csvLine } from "@diag/terminal";
import { METRIC } from "../model/metric.ts";
import type { BenchReport } from "../model/report.ts";
import { mainSummary } from "./answer.ts";

/** hyperfine's columns, in seconds, then ours. A failed command has a row without figures. */
export function resultsCsv({ results }: BenchReport): string {
  const parameters = [...new Set(results.flatMap((result) => Object.keys(result.parameters)))];
  const titles = ["command", "mean", "stddev", "median", "user", "system", "min", "max"];
  const rows = results.map((result) => {
    const metrics = result.status === "ok" ? result.metrics : [];
    const main = metrics.find(({ metric }) => metric === METRIC.wall) ?? mainSummary({ ...result, metrics });
    const [user, system] = [METRIC.user, METRIC.system].map(
      (name) => metrics.find(({ metric }) => metric === name)?.mean,
    );
    const figures = [main?.mean, main?.stddev, main?.median, user, system, main?.min, main?.max];
    return [
      result.name,
      ...figures,
      ...parameters.map((name) => result.parameters[name]),
      result.peakRssBytes,
      result.status,
    ];
  });
  const heading = [...titles, ...parameters.map((name) => `parameter_${name}`), "peak_rss_bytes", "status"];
  return [heading, ...rows].map((cells) => `${csvLine(cells)}\n`).join("");
}
