import { validate } from "@diag/calls";
import * as z from "zod";
import type { BenchReport } from "../model/report.ts";
import { resultsCsv } from "./csv.ts";
import { timesMarkdown, verdictsMarkdown } from "./markdown.ts";
import { skybisonJson, skybisonRows } from "./skybison-rows.ts";
import { deltaTable, pullRequestReport, resultTable } from "./skybison-tables.ts";

/**
 * - `verdicts`: Markdown for a pull request.
 * - `markdown`: hyperfine's table of times, then the verdicts.
 * - `csv`: hyperfine's columns, safe in a spreadsheet.
 * - `skybison-*`: the flat JSON array and the three tables of Skybison's runner.
 */
export type ExportFormat =
  "verdicts" | "markdown" | "csv" | "skybison-json" | "skybison-table" | "skybison-delta" | "skybison-report";

const EXPORTERS: Readonly<Record<ExportFormat, (report: BenchReport) => string>> = {
  verdicts: verdictsMarkdown,
  markdown: (report) => [timesMarkdown(report), verdictsMarkdown(report)].filter(Boolean).join("\n"),
  csv: resultsCsv,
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
export function exportReport(report: BenchReport, format: ExportFormat): string {
  validate(z.enum(Object.keys(EXPORTERS)), format, "exportReport: format", "invalid_option");
  return EXPORTERS[format](report);
}
