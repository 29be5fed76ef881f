export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export type { Html } from "@diag/page";
export type { DumpInMemory } from "./formats/gather-dumps.ts";
export type { LoadedDumps } from "./load-dumps.ts";
export { type Analysis, analysisSchema, type Finding } from "./model/analysis-schema.ts";
export { type EntryList, entryListSchema, type Tables, tablesSchema } from "./model/tables-schema.ts";
export type { Stall, WatchEvent } from "./model/watch-event.ts";
export { type DefaultHandlerOptions, defaultHandlers } from "./node/default-handlers.ts";
export { type DiagnoseOptions, diagnoseJob } from "./node/diagnose-job.ts";
export {
  analyzeDumps,
  type DumpPaths as DumpSources,
  type EntryListOptions,
  listEntries,
  loadDumps,
  type PathOptions as LoadOptions,
  type TableOptions,
  tabulateDumps,
} from "./node/dump-paths.ts";
export type { Handler, LiveJob, Route, RouteRequest, RouteResult } from "./node/handlers/handler.ts";
export { type JobSettings, jobSettings } from "./node/job-settings.ts";
export type { AskOptions } from "./node/live/ask-workers.ts";
export type { ConnectOptions } from "./node/live/job-connection.ts";
export type { WorkerReply } from "./node/live/worker-reply.ts";
export { loadHandlers } from "./node/load-handlers.ts";
export { type RunOptions, type RunResult, runJob } from "./node/run-job.ts";
export { type JobServer, type ServeOptions, serveJob } from "./node/serve-job.ts";
export { type StackOptions, takeStacks } from "./node/take-stacks.ts";
export { type WatchOptions, watchJob } from "./node/watch-job.ts";
export { writePerfettoTrace } from "./node/write-perfetto-trace.ts";
export { renderAnalysis } from "./present/analysis-html.ts";
export { type AnalysisTextOptions, formatAnalysis } from "./present/analysis-text.ts";
export { type EntryTextOptions, formatEntries, formatTables } from "./present/tables-text.ts";
export { formatWatchEvent } from "./present/watch-text.ts";
