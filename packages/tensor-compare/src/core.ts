export {
  type CodedError as DiagError,
  type DiagErrorCode,
  isDiagError,
  type Progress,
  type TaskOptions,
  type Warning,
} from "@diag/calls";
export { type Folder, type Format, type Glimpse, type Input, memoryFolder, memorySource, type Source } from "@diag/io";
export type { DType, Tensor } from "@diag/tensor-files";
export { assertClose, type CloseOptions } from "./assert-close.ts";
export { type CoreCompareOptions as CompareOptions, compareDumps } from "./compare-dumps.ts";
export { FORMATS } from "./formats/table.ts";
export { mergeComparisons } from "./merge-comparisons.ts";
export { type Comparison, comparisonSchema } from "./model/comparison.ts";
export type { Diagnosis } from "./model/diagnosis.ts";
export { type FileSummary, fileSummarySchema } from "./model/file-summary.ts";
export { mapPair, type Pair } from "./model/pair.ts";
export type { TensorLike } from "./model/tensor-like.ts";
export type { TensorResult } from "./model/tensor-result.ts";
export { type FormatOptions, formatComparison } from "./present/format-comparison.ts";
export { formatFileSummary } from "./present/format-file-summary.ts";
export { formatRecords } from "./present/format-records.ts";
export { renderComparison } from "./present/render-comparison.ts";
export { readTensors } from "./read-tensors.ts";
export { type AllowedNames, exitCodeFor } from "./rules/exit-code.ts";
export { summarizeFile } from "./summarize-file.ts";
export {
  coordinateOfMaximum,
  relativeDifference,
  relativeDifferencePerToken,
  smallerDtype,
  unifyShape,
} from "./tensor-metrics.ts";
