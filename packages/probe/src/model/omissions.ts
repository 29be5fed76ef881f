import type { Warning } from "@diag/calls";

/** What a part of a run lacks, and so no check has seen. */
export interface Omissions {
  readonly step: number;
  /** How many values the writers had to let go. */
  readonly dropped: number;
  readonly warnings: readonly Warning[];
  /** The media that records name, and that is not there. */
  readonly missing: readonly Warning[];
  /** The keys of clips that were imported as they are, and never decoded. */
  readonly unseenClips: readonly string[];
  readonly leftOut: readonly string[];
}
