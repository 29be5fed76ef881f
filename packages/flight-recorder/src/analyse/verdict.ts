import type { EntryRef } from "../model/dump.ts";
import type { Group } from "../model/job.ts";
import type { Mismatch } from "./mismatches.ts";
import type { Wait } from "./wait-graph.ts";

export const CAUSES = [
  "not_issued",
  "op_mismatch",
  "size_mismatch",
  "dtype_mismatch",
  "order_deadlock",
  "p2p_not_sent",
  "gpu_fault",
  "unresponsive",
] as const;

export type Cause = (typeof CAUSES)[number];

export const QUESTIONS = [
  "mismatch_tie",
  "unrecorded_transfers",
  "missing_dumps",
  "hidden_member",
  "unclear_progress",
  "possible_deadlock",
  "all_arrived",
  "silent_ranks",
  "too_early",
  "ranks_outside_world",
  "lost_peer",
  "mixed_runs",
  "stacks_only",
  "unseen_ranks",
  "nothing_recorded",
  "unread_input",
  "no_progress",
] as const;

export type Question = (typeof QUESTIONS)[number];

/** The operation that a fault shows in. */
export interface Place {
  readonly group: Group | undefined;
  readonly seq: number | undefined;
  readonly name: string;
  /** The entry of a rank that is not to blame. */
  readonly entry: EntryRef | undefined;
}

/** Ranks that the evidence convicts. */
export interface Blame {
  readonly cause: Cause;
  readonly culprits: readonly number[];
  readonly place: Place;
  readonly mismatch?: Mismatch;
  /** The culprits' own entries at fault, by rank. */
  readonly entries?: ReadonlyMap<number, EntryRef>;
  /** Whether it holds the job up, rather than having let it run on with wrong data. */
  readonly blocks: boolean;
  /** What it rests on besides the dumps. */
  readonly assumes?: "final_state" | "sole_missing" | "sole_candidate" | undefined;
}

/** Ranks that the evidence neither convicts nor clears. There are none where it points nowhere. */
export interface Doubt {
  readonly question: Question;
  readonly suspects: readonly number[];
  readonly place: Place | undefined;
  readonly mismatch?: Mismatch;
}

export interface Judgement {
  readonly blames: Blame[];
  readonly doubts: Doubt[];
}

export function placeOf({ group, census, name, entry }: Wait): Place {
  return { group, seq: census?.seq, name, entry };
}
