export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export type { TextOptions } from "@diag/terminal";
export { type Check, checkSchema } from "./model/check.ts";
export { type Diff, diffSchema } from "./model/diff.ts";
export { type Report, type RunReport, reportSchema } from "./model/report.ts";
export { type RunList, runListSchema } from "./model/run-list.ts";
export type { TraceRecord } from "./model/trace-record.ts";
export { type Conversion, conversionSchema, type Decoding, decodingSchema, type WrittenRun } from "./model/written.ts";
export {
  checkTrace,
  type DiffOptions,
  diffTraces,
  listRuns,
  type ReportOptions,
  reportTrace,
} from "./node/analyse-paths.ts";
export { type ConvertOptions, convertTrace } from "./node/convert-trace.ts";
export { type DecodeOptions, decodeTrace } from "./node/decode-trace.ts";
export type { InputOptions } from "./node/input-options.ts";
export { writePerfettoTrace } from "./node/write-perfetto-trace.ts";
export { type WriteOptions, writeViewerFiles } from "./node/write-viewer-files.ts";
export { formatCheck } from "./present/format-check.ts";
export { formatConversion } from "./present/format-conversion.ts";
export { formatDecoding } from "./present/format-decoding.ts";
export { type DiffTextOptions, formatDiff } from "./present/format-diff.ts";
export { formatReport, type ReportTextOptions } from "./present/format-report.ts";
export { formatRunList } from "./present/format-run-list.ts";
export { renderDiff } from "./present/render-diff.ts";
export { renderReport } from "./present/render-report.ts";
