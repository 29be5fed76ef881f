export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export type { Tensor } from "@diag/tensor-files";
export { type AddFileOptions, addFile } from "./add-file.ts";
export { type CheckRunOptions, checkRun } from "./check-run.ts";
export { type EncodeRunOptions, encodeRun } from "./encode-run.ts";
export { type ExportRunOptions, exportRun } from "./export-run.ts";
export { type ImportRunOptions, importRun } from "./import-run.ts";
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
export { openRecorder, type Recorder, type RecorderOptions } from "./open-recorder.ts";
export { formatResult } from "./present/text.ts";
export { type PruneRunOptions, pruneRun } from "./prune-run.ts";
export { pythonWriterSource } from "./python-writer.ts";
export { type ProbeOptions, probe } from "./read/values.ts";
export { type ReadStepOptions, readStep } from "./read-step.ts";
export { type ServeRunOptions, serveRun, type Viewer } from "./serve-run.ts";
export type { BucketOptions } from "./store/s3/settings.ts";
export { type SyncRunOptions, syncRun } from "./sync-run.ts";
