export {
  type CodedError as DiagError,
  type DiagErrorCode,
  isDiagError,
  type Progress,
  type TaskOptions,
  type Warning,
} from "@diag/calls";
export type { DType, Tensor } from "@diag/tensor-files";
export { assertClose, type CloseOptions } from "./assert-close.ts";
export { type Comparison, comparisonSchema } from "./model/comparison.ts";
export type { Diagnosis } from "./model/diagnosis.ts";
export { type FileSummary, fileSummarySchema } from "./model/file-summary.ts";
export type { CompareOptions } from "./model/options/compare-options.ts";
export { mapPair, type Pair } from "./model/pair.ts";
export type { TensorLike } from "./model/tensor-like.ts";
export type { TensorResult } from "./model/tensor-result.ts";
export {
  compareDumps,
  findDumpFolder,
  mergeComparisons,
  type RunInput,
  readTensors,
  summarizeFile,
} from "./node/by-path.ts";
export { pythonDumperSource } from "./node/python-dumper.ts";
export { type PictureOptions, writePictures } from "./node/write-pictures.ts";
export { type FormatOptions, formatComparison } from "./present/format-comparison.ts";
export { formatFileSummary } from "./present/format-file-summary.ts";
export { formatRecords } from "./present/format-records.ts";
export { renderComparison } from "./present/render-comparison.ts";
export { type AllowedNames, exitCodeFor } from "./rules/exit-code.ts";
export {
  coordinateOfMaximum,
  relativeDifference,
  relativeDifferencePerToken,
  smallerDtype,
  unifyShape,
} from "./tensor-metrics.ts";
