import { inert } from "@diag/terminal";
import type { BenchReport } from "../model/report.ts";
import { answerOf, byUrgency, comparisonTable, describeGeometricMean, explainedChanges } from "./answer.ts";
import { type Presentation, timesTable } from "./times-table.ts";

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

export function timesMarkdown(report: BenchReport, presentation: Presentation): string {
  const { titles, rows } = timesTable(report, presentation, codeSpan);
  return rows.length > 0 ? `${table(titles, [":---", "---:", "---:", "---:", "---:"], rows)}\n` : "";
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
