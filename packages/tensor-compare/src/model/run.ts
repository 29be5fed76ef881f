import type { Warning } from "@diag/calls";
import type { Source } from "@diag/io";
import type { SavedValue } from "@diag/tensor-files";
import type { TensorLike } from "./tensor-like.ts";

/** One process's place along a parallel axis. */
export interface AxisPlace {
  readonly rank: number;
  readonly size: number;
}

/** What a dump says about the value in it. */
export interface Meta {
  readonly dims?: string | undefined;
  /** The axes whose size is above 1. */
  readonly axes: ReadonlyMap<string, AxisPlace>;
  /** Every axis as "rank/size", for reports. */
  describePlaces?(): Record<string, string> | undefined;
  readonly framework?: string | undefined;
  readonly tokenizerPath?: string | undefined;
  /** What the values count for in the whole. Default: 1. */
  readonly weight?: number | undefined;
  /** Why the parallel info cannot be used for joining ranks. */
  readonly fault?: string | undefined;
}

export interface Payload {
  readonly value: SavedValue;
  readonly meta: Meta;
}

/** One value from one rank at one step. */
export interface Entry {
  readonly name: string;
  /** Everything else that the file's name says, `step` and `rank` included. */
  readonly tags: ReadonlyMap<string, string>;
  readonly step: number;
  readonly rank: number;
  /** Grows in execution order, within one rank. */
  readonly index: number;
  /** What `filter` is matched against: the file's name, with the key where a file holds many values. */
  readonly label: string;
  /** Absent for a tensor in memory. */
  readonly source?: Source;
  /** The file's name without its extension, where that tells apart equal keys in plain files. */
  readonly stem?: string;
  /** Reads the headers. Throws a DiagError if they are damaged. */
  load(): Payload;
}

export const LAYOUTS = ["dumper", "forward_hook", "plain_files", "single_file", "memory"] as const;

/** All that one side dumped. */
export interface Run {
  readonly path: string;
  readonly layout: (typeof LAYOUTS)[number];
  readonly entries: readonly Entry[];
  /** Whether the entries' order is that of execution, and not a guess from their names. */
  readonly ordered: boolean;
  readonly warnings: readonly Warning[];
  /** The paths of files that belong to the run, though no entry names them. */
  readonly alsoRead?: readonly string[];
  /** Frees what the last tensor needed. */
  release(): void;
  /** Closes every file. */
  close(): void;
}

export const NO_META: Meta = { axes: new Map() };

/** Tensors by name, in execution order. */
export type NamedTensors = Readonly<Record<string, TensorLike>> | ReadonlyMap<string, TensorLike>;

/** Turns token ids back into text. */
export type Decode = (ids: readonly number[]) => string;
