import type { Warning } from "@diag/calls";
import type { Entry, Phase, Plain } from "./record.ts";

/** What one rank saved under one key. Its items' files are relative to the run. */
export interface RankEntry extends Entry {
  readonly rank: number;
  /** When, by the rank's own clock. */
  readonly savedAtMs?: number;
  /** True when the rank saved this key again at this step. */
  readonly superseded: boolean;
}

export interface MergedKey {
  readonly key: string;
  /** By rank, then oldest first. */
  readonly entries: readonly RankEntry[];
  /** Ranks that are part of the run and have nothing under this key here. */
  readonly missingRanks: readonly number[];
  /** What SCEPTER would log: plain data, a file's path, or `{ ori_file, html? }`. */
  readonly logValue: Plain;
  /** Categories over all ranks since they started, the most frequent first. */
  readonly categories: readonly { category: string; count: number; share: number }[];
}

/** One step, over all ranks. */
export interface MergedStep {
  readonly phase: Phase;
  readonly step: number;
  readonly ranks: readonly number[];
  /** The largest that a writer stated, or 0. */
  readonly worldSize: number;
  /** How many values the writers had to let go. */
  readonly dropped: number;
  /** When each of `ranks` last saved, by its own clock. */
  readonly savedAtMs: readonly number[];
  /** What an import could not take from its source. */
  readonly leftOut: readonly string[];
  readonly keys: readonly MergedKey[];
  readonly warnings: readonly Warning[];
}
