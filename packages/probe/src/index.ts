export type { DiagError } from "@diag/errors";
export type { Warning } from "@diag/results";
export type { Progress, TaskOptions } from "@diag/tasks";
