// What the viewer's page loads, from the server or from an export's script files.
import type { Fault } from "./fault.ts";
import type { MergedStep } from "./merged-step.ts";
import type { Phase, ValueRange } from "./record.ts";
import type { Finding, RunCheck } from "./results.ts";
import type { Schedule } from "./schedule.ts";

export interface RunIndex {
  readonly name: string;
  /** Each phase's steps, ascending. */
  readonly steps: Partial<Record<Phase, readonly number[]>>;
  /** The newest step with pictures. The page opens in its phase. */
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

/**
 * A number over all ranks at one step, or in a long run over the steps up to `lastStep`. The mean, least and greatest
 * are of the finite values, and `null` if there is none. `nonFinite` is the first step with NaN or Inf, and some of its ranks.
 */
export type ScalarPoint = readonly [
  step: number,
  mean: number | null,
  min: number | null,
  max: number | null,
  lastStep: number,
  minStep: number,
  minRank: number,
  maxStep: number,
  maxRank: number,
  nonFinite?: { readonly step: number; readonly count: number; readonly ranks: readonly number[] },
];

export interface Curve {
  readonly key: string;
  readonly name: string;
  /** Its place in the key's dict. */
  readonly layer: string | undefined;
  /** The most ranks that saved it at one step. */
  readonly ranks: number;
  readonly ranksDiffer: boolean;
  readonly points: readonly ScalarPoint[];
}

export interface PhaseOverview {
  readonly keys: readonly { key: string; steps: readonly number[]; ranks: readonly number[]; numbers: number }[];
  /** The widest range of each slot's pictures. */
  readonly ranges: readonly (readonly [slot: string, range: ValueRange])[];
  readonly scalars: readonly Curve[];
  readonly schedules: readonly Schedule[];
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

/** An overview without what makes it large. */
export interface PhaseOutline extends Pick<PhaseOverview, "ranges" | "schedules" | "shares"> {
  readonly keys: readonly { key: string; ranks: readonly number[] }[];
  /** `part` says which file holds the points. */
  readonly curves: readonly (Pick<Curve, "key" | "name" | "layer"> & { part: number })[];
}

export interface Outline {
  readonly phases: Partial<Record<Phase, PhaseOutline>>;
  readonly verdict: RunCheck;
}

export interface ViewedStep extends MergedStep {
  /** The items that show a fault. Whether that is a finding, or normal at this step, only the verdict says. */
  readonly culprits: readonly { key: string; kind: Fault["kind"]; files: readonly string[] }[];
}

/** A picture's raw values, as little-endian float32 in rows, channels last. */
export interface RawPicture {
  readonly channels: number;
  readonly base64: string;
}

export type ViewerData = RunIndex | Overview | Outline | readonly Curve[] | ViewedStep | RawPicture;

/** The global function that an export's data scripts call, since a page on disk cannot fetch. */
export const DATA_CALLBACK = "diagProbeData";

export const dataName = {
  index: (run: number): string => `run-${run}/index`,
  outline: (run: number): string => `run-${run}/outline`,
  curves: (run: number, phase: Phase, part: number): string => `run-${run}/${phase}/curves-${part}`,
  step: (run: number, phase: Phase, step: number): string => `run-${run}/${phase}/${step}`,
  raw: (run: number, file: string): string => `run-${run}/${file}.values`,
};

export function mediaUrl(run: number, file: string): string {
  return `run-${run}/${file}`;
}
