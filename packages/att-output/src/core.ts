import type { Format } from "@diag/io";
import { RUN_FORMATS } from "./formats/table.ts";

export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export type { Folder, Format, Glimpse, Input, Source } from "@diag/io";
export { memoryFolder, memorySource } from "@diag/io";
export type { TextOptions } from "@diag/terminal";
export { checkTrace } from "./check-trace.ts";
export { type DiffOptions, diffTraces } from "./diff-traces.ts";
export type { InputOptions } from "./input-options.ts";
export { listRuns } from "./list-runs.ts";
export { type Check, checkSchema } from "./model/check.ts";
export { type Diff, diffSchema } from "./model/diff.ts";
export { type Report, type RunReport, reportSchema } from "./model/report.ts";
export { type RunList, runListSchema } from "./model/run-list.ts";
export { formatCheck } from "./present/format-check.ts";
export { type DiffTextOptions, formatDiff } from "./present/format-diff.ts";
export { formatReport, type ReportTextOptions } from "./present/format-report.ts";
export { formatRunList } from "./present/format-run-list.ts";
export { renderDiff } from "./present/render-diff.ts";
export { renderReport } from "./present/render-report.ts";
export { type ReportOptions, reportTrace } from "./report-trace.ts";

/** The formats that this library reads. A viewer directory is recognised by its `filenames.json`. */
export const FORMATS: readonly Format[] = RUN_FORMATS;
