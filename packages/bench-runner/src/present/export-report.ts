import { validate } from "@diag/calls";
import * as z from "zod";
import type { BenchReport } from "../model/report.ts";
import { resultsCsv } from "./csv.ts";
import { hyperfineJson, timesAsciidoc, timesOrgmode } from "./hyperfine.ts";
import { timesMarkdown, verdictsMarkdown } from "./markdown.ts";
import { skybisonJson, skybisonRows } from "./skybison-rows.ts";
import { deltaTable, pullRequestReport, resultTable } from "./skybison-tables.ts";
import type { Presentation } from "./times-table.ts";

/**
 * - `verdicts`: Markdown for a pull request.
 * - `markdown`: hyperfine's table of times, then the verdicts.
 * - `csv`: hyperfine's columns, safe in a spreadsheet.
 * - `hyperfine-json`, `asciidoc`, `orgmode`: hyperfine's other exports.
 * - `skybison-*`: the flat JSON array and the three tables of Skybison's runner.
 */
export type ExportFormat =
  | "verdicts"
  | "markdown"
  | "csv"
  | "hyperfine-json"
  | "asciidoc"
  | "orgmode"
  | "skybison-json"
  | "skybison-table"
  | "skybison-delta"
  | "skybison-report";

const EXPORTERS: Readonly<Record<ExportFormat, (report: BenchReport, presentation: Presentation) => string>> = {
  verdicts: verdictsMarkdown,
  markdown: (report, presentation) =>
    [timesMarkdown(report, presentation), verdictsMarkdown(report)].filter(Boolean).join("\n"),
  csv: resultsCsv,
  "hyperfine-json": hyperfineJson,
  asciidoc: timesAsciidoc,
  orgmode: timesOrgmode,
  "skybison-json": (report) => skybisonJson(skybisonRows(report, true)),
  "skybison-table": (report) => resultTable(skybisonRows(report)),
  "skybison-delta": (report) => deltaTable(skybisonRows(report)),
  "skybison-report": (report) =>
    pullRequestReport(skybisonRows(report), [...new Set(report.results.map(({ candidate }) => candidate))]),
};

/**
 * A report as the text of a file.
 *
 * @example
 * await writeFile("comment.md", exportReport(report, "verdicts"));
 */
export function exportReport(report: BenchReport, format: ExportFormat, presentation: Presentation = {}): string {
  validate(z.enum(Object.keys(EXPORTERS)), format, "exportReport: format", "invalid_option");
  return EXPORTERS[format](report, presentation);
}
