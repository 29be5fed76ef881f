// Shared with the page's script, which must not load zod.
import type { Pictures } from "./pictures.ts";
import type { InstructionReport } from "./report.ts";

/** In a timeline, each number is `cycles * STATE_RADIX + state`. */
export const STATE_RADIX = 8;
/** How many of a wave's `steps` make one instruction. */
export const STEP_NUMBERS = 4;

export interface CodeRow {
  readonly line: number;
  readonly isa: string;
  /** An index into `chains`. */
  readonly chain: number;
  /** The rest is left out for an instruction that did not run. */
  readonly category?: InstructionReport["category"];
  readonly cost?: number;
  /** With the cycles of an `s_endpgm` that count for it. */
  readonly charged?: number;
  /** What "Where to look" counts, in a kernel whose busiest pipe is the matrix pipe. */
  readonly matrixIdle?: number;
  readonly hits?: number;
  /** The costliest first. */
  readonly waitsFor?: readonly (readonly [line: number, cycles: number])[];
}

export interface CodeData {
  /** What `cost` counts. */
  readonly unit: string;
  readonly rows: readonly CodeRow[];
  /** Each distinct source, with its inlined frames, and the index into `places` of the frame that counts. */
  readonly chains: readonly { readonly text: string; readonly place: number }[];
  readonly places: readonly { readonly path: string; readonly line: number; readonly cost: number }[];
  /** The line that is chosen when the address names none. */
  readonly first: number | undefined;
}

export interface TimelineData {
  readonly lanes: Pictures["timeline"]["lanes"];
  readonly occupancy: { readonly begin: number; readonly end: number; readonly waves: readonly number[] };
  readonly medianLife: number;
  /** A wave that lives this long is a straggler. */
  readonly stragglerLife: number | undefined;
}

/** What the page's script gets for a run. A part is missing where the run lacks it, or the page is full. */
export interface RunData {
  code?: CodeData;
  sources?: Pictures["sources"];
  timeline?: TimelineData;
}

export interface AlignedRow {
  readonly status: "same" | "moved" | "added" | "removed";
  /** The baseline's and the candidate's. */
  readonly sides: readonly (readonly [line: number, isa: string, cycles: number] | null)[];
  /** 0 within the noise. */
  readonly delta: number;
}

export interface PageData {
  readonly runs: readonly RunData[];
  readonly aligned?: readonly AlignedRow[];
}

/** Each run of a page has names of its own for its elements, and for its selection in the address. */
export function keyOf(name: string, run: number): string {
  return run === 0 ? name : `${name}.${run}`;
}

/** The address that shows a line of a run's code. `in` names the element to scroll to, and an empty part is dropped. */
export function lineAddress(line: number, run: number): string {
  return `#${keyOf("line", run)}=${line}&${keyOf("source", run)}=&in=${keyOf("code", run)}`;
}
