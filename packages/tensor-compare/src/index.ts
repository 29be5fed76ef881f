export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export type { DType, Tensor } from "@diag/tensor-files";
export { type AllowedNames, exitCodeFor } from "./analyse/exit-code.ts";
export { assertClose, type CloseOptions } from "./assert-close.ts";
export { compareDumps } from "./compare-dumps.ts";
export { findDumpFolder } from "./find-dump-folder.ts";
export { mergeComparisons } from "./merge-comparisons.ts";
export { type Comparison, comparisonSchema } from "./model/comparison.ts";
export type { Diagnosis } from "./model/diagnosis.ts";
export { type FileSummary, fileSummarySchema } from "./model/file-summary.ts";
export { mapPair, type Pair } from "./model/pair.ts";
export type { TensorResult } from "./model/tensor-result.ts";
export type { CompareOptions } from "./options/compare-options.ts";
export { type FormatOptions, formatComparison } from "./present/format-comparison.ts";
export { formatFileSummary } from "./present/format-file-summary.ts";
export { formatRecords } from "./present/format-records.ts";
export { renderComparison } from "./present/render-comparison.ts";
export { pythonDumperSource } from "./python-dumper.ts";
export type { RunInput } from "./read/read-run.ts";
export { readTensors } from "./read-tensors.ts";
export { summarizeFile } from "./summarize-file.ts";
export {
  coordinateOfMaximum,
  relativeDifference,
  relativeDifferencePerToken,
  smallerDtype,
  unifyShape,
} from "./tensor-metrics.ts";
export { type PictureOptions, writePictures } from "./write-pictures.ts";
