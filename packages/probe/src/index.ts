export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export type { Tensor } from "@diag/tensor-files";
export { type ProbeOptions, probe } from "./formats/values.ts";
export type { MergedStep } from "./model/merged-step.ts";
export {
  type Added,
  addedSchema,
  type Pruning,
  pruningSchema,
  type RunCheck,
  runCheckSchema,
  type Transfer,
  transferSchema,
} from "./model/results.ts";
export { type AddFileOptions, addFile } from "./node/add-file.ts";
export { type EncodeRunOptions, encodeRun } from "./node/encode-run.ts";
export { type ExportRunOptions, exportRun } from "./node/export-run.ts";
export { type ImportRunOptions, importRun } from "./node/import-run.ts";
export { openRecorder, type Recorder, type RecorderOptions } from "./node/open-recorder.ts";
export { type PruneRunOptions, pruneRun } from "./node/prune-run.ts";
export { pythonWriterSource } from "./node/python-writer.ts";
export { type CheckRunOptions, checkRun, type ReadStepOptions, readStep } from "./node/run-paths.ts";
export { type ServeRunOptions, serveRun, type Viewer } from "./node/serve-run.ts";
export type { BucketOptions } from "./node/store/s3/settings.ts";
export { type SyncRunOptions, syncRun } from "./node/sync-run.ts";
export { formatResult } from "./present/text.ts";
