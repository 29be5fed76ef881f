import { inert } from "@diag/terminal";
import type { BenchReport } from "../model/report.ts";
import {
  answerOf,
  byUrgency,
  comparisonTable,
  describeGeometricMean,
  explainedChanges,
  mainSummary,
} from "./answer.ts";
import { timeUnitFor } from "./quantities.ts";

/** The verdicts, fit for a comment on a pull request. */
export function verdictsMarkdown(report: BenchReport): string {
  const { titles, cells } = comparisonTable(report, byUrgency(report.comparisons));
  const rule = titles.map((title) => (/^(Before|After|Change)$/.test(title) ? "---:" : ":---"));
  const failures = report.results.flatMap(({ name, failure }) => (failure ? `${name}: ${failure.message}` : []));
  const notes = [
    ...report.geometricMeans.map(describeGeometricMean),
    ...failures,
    ...report.warnings.map(({ message }) => message),
  ];
  const blocks = [
    `**${plainText(answerOf(report).text)}**`,
    cells.length > 0 &&
      table(
        titles,
        rule,
        cells.map((row) => row.map(plainText)),
      ),
    ...explainedChanges(report).flatMap(({ title, lines }) => [
      `${plainText(title)}:`,
      table(
        ["Change", "Function"],
        ["---:", ":---"],
        lines.map(([change, name]) => [change, codeSpan(name)]),
      ),
    ]),
    notes.map((note) => `- ${plainText(note)}`).join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** hyperfine's table of times, where "Relative" is to the fastest and ± is a standard deviation. */
export function timesMarkdown({ results }: BenchReport): string {
  const rows = results.flatMap((result) => {
    const summary = result.status === "ok" ? mainSummary(result) : undefined;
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
  if (!fastest) return "";
  const unit = timeUnitFor(rows[0]?.mean ?? 1);
  const time = (seconds: number): string => (seconds / unit.seconds).toFixed(unit.name === "s" ? 3 : 1);
  const cells = rows.map((row) => {
    const relative = row.mean / fastest.mean;
    const spread = relative * Math.hypot(Number(row.stddev) / row.mean, Number(fastest.stddev) / fastest.mean);
    return [
      codeSpan(row.name),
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
  return `${table(titles, [":---", "---:", "---:", "---:", "---:"], cells)}\n`;
}

function table(titles: readonly string[], rule: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(titles), `|${rule.join("|")}|`, ...rows.map(line)].join("\n");
}

/** Text that Markdown shows as it is. An underscore inside a word means nothing, and is left readable. */
export function plainText(text: string): string {
  return inert(text).replace(/[\\`*[\]<>|&~$]|(?<![A-Za-z\d])_|_(?![A-Za-z\d])/g, "\\$&");
}

function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const [fence, padding] = ["`".repeat(longestRun + 1), longestRun > 0 ? " " : ""];
  return `${fence}${padding}${inert(text).replaceAll("|", "\\|")}${padding}${fence}`;
}
