import type { Cause, Question } from "../../model/causes.ts";
import type { EntryRef } from "../../model/dump.ts";
import type { Group } from "../../model/job.ts";
import type { GroupName } from "../../model/testimony.ts";
import type { Mismatch } from "../states/mismatches.ts";
import type { Survey } from "../waits/survey.ts";
import type { Wait } from "../waits/wait-graph.ts";

/** The operation that a fault shows in. */
export interface Place {
  readonly group: Group | undefined;
  /** Where only a log names the group, and so not its members. */
  readonly loggedGroup?: GroupName | undefined;
  readonly seq: number | undefined;
  readonly name: string;
  /** The entry of a rank that is not to blame. */
  readonly entry: EntryRef | undefined;
}

/** What a verdict from logs has to show in place of entries. */
export interface Logged {
  /** For the summary, such as the exception. */
  readonly detail: string;
  readonly evidence: readonly string[];
  readonly victims: readonly number[];
}

/** Ranks that the evidence convicts. */
export interface Blame {
  readonly cause: Cause;
  readonly culprits: readonly number[];
  readonly place: Place;
  readonly mismatch?: Mismatch;
  readonly logged?: Logged | undefined;
  /** The culprits' own entries at fault, by rank. */
  readonly entries?: ReadonlyMap<number, EntryRef>;
  /** Whether it holds the job up, rather than having let it run on with wrong data. */
  readonly blocks: boolean;
  /** For the summary. */
  readonly detail?: string | undefined;
  /** What it rests on besides the dumps. */
  readonly assumes?: "final_state" | "sole_missing" | "sole_candidate" | undefined;
}

/** Ranks that the evidence neither convicts nor clears. There are none where it points nowhere. */
export interface Doubt {
  readonly question: Question;
  readonly suspects: readonly number[];
  readonly place: Place | undefined;
  readonly mismatch?: Mismatch;
  readonly logged?: Logged | undefined;
  /** False where nothing shows that it holds the job up. */
  readonly blocks?: boolean;
}

export interface Judgement {
  readonly blames: Blame[];
  readonly doubts: Doubt[];
}

/** A job part of the way through the rules. */
export interface Inquiry extends Survey, Judgement {}

export interface Verdict extends Inquiry {
  /** Whether a fault or a doubt holds the job up. */
  readonly isStuck: boolean;
}

export function placeOf({ group, census, name, entry }: Wait): Place {
  return { group, seq: census?.seq, name, entry };
}
