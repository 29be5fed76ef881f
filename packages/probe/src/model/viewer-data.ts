// What the viewer's page loads, from the server or from an export's script files.
import type { MergedStep } from "./merged-step.ts";
import type { Phase, ValueRange } from "./record.ts";
import type { Finding, RunCheck } from "./results.ts";

export interface RunIndex {
  readonly name: string;
  /** Each phase's steps, ascending. */
  readonly steps: Partial<Record<Phase, readonly number[]>>;
  /** Where to open: the newest step with pictures. */
  readonly start: { phase: Phase; step: number } | null;
  /** Changes whenever the overview or any step does. */
  readonly revision: number;
}

export interface ViewerPage {
  /** True when a server follows the runs, and false in an export. */
  readonly live: boolean;
  /** The run, and the one that it is compared against, if any. */
  readonly runs: readonly RunIndex[];
}

/** A number over the steps: its mean, least and greatest over the ranks. NaN and Inf are `null`. */
export type ScalarPoint = readonly [step: number, mean: number | null, min: number | null, max: number | null];

export interface PhaseOverview {
  readonly keys: readonly { key: string; steps: readonly number[]; ranks: readonly number[]; numbers: number }[];
  /** The widest range of each slot's pictures. */
  readonly ranges: readonly (readonly [slot: string, range: ValueRange])[];
  /** Only the first numbers of a wide dict, though all are checked. */
  readonly scalars: readonly { key: string; name: string; points: readonly ScalarPoint[] }[];
  readonly shares: readonly {
    key: string;
    categories: readonly { name: string; points: readonly [number, number][] }[];
  }[];
  readonly findings: readonly Finding[];
}

export interface Overview {
  readonly phases: Partial<Record<Phase, PhaseOverview>>;
  /** What `diag probe check` says of the run. */
  readonly verdict: RunCheck;
  /** The steps that the server has yet to read. */
  readonly unread: number;
}

/** A picture's raw values, as little-endian float32 in rows, channels last. */
export interface RawPicture {
  readonly channels: number;
  readonly base64: string;
}

export type ViewerData = RunIndex | Overview | MergedStep | RawPicture;

/** The global function that an export's data scripts call, since a page on disk cannot fetch. */
export const DATA_CALLBACK = "diagProbeData";

export const dataName = {
  index: (run: number): string => `run-${run}/index`,
  overview: (run: number): string => `run-${run}/overview`,
  step: (run: number, phase: Phase, step: number): string => `run-${run}/${phase}/${step}`,
  raw: (run: number, file: string): string => `run-${run}/${file}.values`,
};

export function mediaUrl(run: number, file: string): string {
  return `run-${run}/${file}`;
}
