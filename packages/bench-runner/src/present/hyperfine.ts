// hyperfine's exports, for the scripts that read them.
import { inert } from "@diag/terminal";
import { METRIC } from "../model/metric.ts";
import type { BenchReport, BenchResult, MetricSummary } from "../model/report.ts";
import { type Presentation, timesTable } from "./times-table.ts";

/** As hyperfine 1 writes it. A command that failed is left out, as it has no times to trust. */
export function hyperfineJson({ results }: BenchReport): string {
  const rows = results.flatMap((result) => {
    const wall = summaryOf(result, METRIC.wall) ?? summaryOf(result, METRIC.secondsPerCall);
    if (result.status !== "ok" || !wall) return [];
    const { mean, stddev, median, min, max, samples } = wall;
    return {
      command: result.name,
      ...{ mean, stddev, median },
      user: summaryOf(result, METRIC.user)?.mean ?? null,
      system: summaryOf(result, METRIC.system)?.mean ?? null,
      ...{ min, max, times: samples },
      memory_usage_byte: summaryOf(result, METRIC.peakRss)?.samples,
      exit_codes: exitCodesOf(wall),
      ...(Object.keys(result.parameters).length > 0 && { parameters: result.parameters }),
    };
  });
  return `${JSON.stringify({ results: rows }, null, 2)}\n`;
}

/** Only the distinct codes are kept, so where runs ended differently, there is no code for each. */
function exitCodesOf({ samples, circumstances }: MetricSummary): number[] {
  const codes = circumstances?.exitCodes ?? [0];
  return codes.length === 1 ? samples.flatMap(() => codes) : codes;
}

function summaryOf({ metrics }: BenchResult, name: string): MetricSummary | undefined {
  return metrics.find(({ metric }) => metric === name);
}

export function timesAsciidoc(report: BenchReport, presentation: Presentation): string {
  const { titles, rows } = timesTable(report, presentation, (name) => `\`+${inert(name).replaceAll("|", "\\|")}+\``);
  const blocks = [titles, ...rows].map((cells) => cells.map((cell) => `| ${cell}\n`).join(""));
  return `[cols="<,>,>,>,>"]\n|===\n${blocks.join("\n")}|===\n`;
}

export function timesOrgmode(report: BenchReport, presentation: Presentation): string {
  const { titles, rows } = timesTable(report, presentation, (name) => `=${inert(name).replaceAll("|", "\\vert{}")}=`);
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;
  return `${line(titles)}|--+--+--+--+--|\n${rows.map(line).join("")}`;
}
