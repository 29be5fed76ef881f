import type { Warning } from "@diag/calls";
import type { Entry, Phase, Plain } from "./record.ts";

/** What one rank saved under one key. Its items' files are relative to the run. */
export interface RankEntry extends Entry {
  /** The rank that saved it. */
  readonly rank: number;
  /** When, in ms since 1970 by the rank's own clock. */
  readonly savedAtMs?: number;
  /** True when the rank saved this key again at this step. */
  readonly superseded: boolean;
}

export interface MergedKey {
  /** The name under which the values were saved. */
  readonly key: string;
  /** By rank, then oldest first. */
  readonly entries: readonly RankEntry[];
  /** Ranks that are part of the run and have nothing under this key here. */
  readonly missingRanks: readonly number[];
  /** What SCEPTER would log: plain data, a file's path, or `{ ori_file, html? }`. */
  readonly logValue: Plain;
  /** Categories over all ranks since they started, the most frequent first. */
  readonly categories: readonly {
    /** The value that was counted, as text. */
    category: string;
    /** How many times it came. */
    count: number;
    /** Of all that was counted under the key, from 0 to 1. */
    share: number;
  }[];
}

/** One step, over all ranks. */
export interface MergedStep {
  /** The part of the job that saved it. */
  readonly phase: Phase;
  /** The step's number, as the job gave it. */
  readonly step: number;
  /** The ranks that saved anything at this step, ascending. */
  readonly ranks: readonly number[];
  /** The number of ranks: the largest that a writer stated, or 0. */
  readonly worldSize: number;
  /** How many values the writers had to let go. */
  readonly dropped: number;
  /** When each of `ranks` last saved, in ms since 1970 by its own clock. */
  readonly savedAtMs: readonly number[];
  /** What an import could not take from its source. */
  readonly leftOut: readonly string[];
  /** All that was saved, sorted by key. */
  readonly keys: readonly MergedKey[];
  /** What could not be read, and doubts about the options. */
  readonly warnings: readonly Warning[];
}
