import type { CaptureLog } from "../analyse/capture/capture-log.ts";
import type { Diff } from "../model/diff.ts";
import type { RunReport, Verdict } from "../model/report.ts";

/** With more than this unmatched or cut, the missing part could hold the real bound. */
export const MAX_MISSING_SHARE = 0.2;

/** Why a capture may be of little use, judged from its records alone. */
export interface CaptureRule {
  /** The code of its warning. */
  readonly code: string;
  readonly appliesTo: readonly ("waves" | "samples")[];
  /** The warning's message. `kernelRows` are the rows of the functions that ran. */
  check(log: CaptureLog, kernelRows: readonly number[]): string | undefined;
  /** Whether that warning fails `checkTrace`. Default: no. */
  makesUseless?(log: CaptureLog): boolean;
}

export interface Evidence
  extends Pick<
    RunReport,
    "totals" | "warnings" | "rankedBy" | "cost" | "shape" | "target" | "instructions" | "resources" | "launch"
  > {
  readonly causes: Verdict["causes"];
  /** True when `causes` and the costs of `instructions` count only the cycles in which the matrix pipe idles. */
  readonly isOfIdleMatrix?: boolean;
  readonly gaps: string[];
  /** The instructions that have no code, and their exposed cycles' share of all. */
  readonly withoutCode: { readonly hits: number; readonly exposedShare: number };
  /** The files of waves that were read: one a wave in a viewer directory, and otherwise one an engine. */
  readonly filesRead: number;
  /** The share of the launched waves that never ended. */
  readonly cutShare: number;
}

export type Answer = Pick<Verdict, "bound" | "finding" | "sentence" | "advice">;

/** Says what bounds a kernel, or leaves that to the next rule. */
export type VerdictRule = (evidence: Evidence) => Answer | undefined;

/** Why the two sides of a diff may not compare. */
export interface ComparisonRule {
  readonly code: string;
  check(runs: Diff["runs"]): string | undefined;
}
