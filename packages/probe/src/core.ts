export type { CodedError as DiagError, DiagErrorCode, Progress, TaskOptions, Warning } from "@diag/calls";
export { isDiagError } from "@diag/calls";
export { type Folder, type Format, type Glimpse, type Input, memoryFolder, memorySource, type Source } from "@diag/io";
export { type CheckOptions as CheckRunOptions, checkRun } from "./check-run.ts";
export { FORMATS } from "./formats/table.ts";
export type { MergedStep } from "./model/merged-step.ts";
export { type RunCheck, runCheckSchema } from "./model/results.ts";
export { formatResult } from "./present/text.ts";
export { readStep, type StepOptions as ReadStepOptions } from "./read-step.ts";
