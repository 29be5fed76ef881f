export type { DiagError } from "@diag/errors";
export type { Warning } from "@diag/results";
export type { Progress, TaskOptions } from "@diag/tasks";
export { type Analysis, analysisSchema, type Finding } from "./analyse/analysis-schema.ts";
export { analyzeDumps } from "./analyze-dumps.ts";
export { type DumpSources, type LoadedDumps, type LoadOptions, loadDumps } from "./load-dumps.ts";
export { type AnalysisTextOptions, formatAnalysis } from "./present/analysis-text.ts";
export type { DumpInMemory } from "./read/gather-dumps.ts";
