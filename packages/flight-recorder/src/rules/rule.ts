import type { Explanation } from "../analyse/verdict/explanations.ts";
import type { Blame, Inquiry, Judgement } from "../analyse/verdict/verdict.ts";
import { accusedBy } from "../analyse/waits/collective-waits.ts";
import type { Cause, Question } from "../model/causes.ts";

export interface Rule<Code extends Cause | Question = never> {
  /** What to say of the causes and open questions that this rule brings in. */
  readonly explanations: Readonly<Record<Code, Explanation>>;
  /** Takes what the rules before it have found, and gives that with its own part. */
  check(inquiry: Inquiry): Inquiry;
}

export function adding(inquiry: Inquiry, { blames = [], doubts = [] }: Partial<Judgement>): Inquiry {
  return { ...inquiry, blames: [...inquiry.blames, ...blames], doubts: [...inquiry.doubts, ...doubts] };
}

export function culpritsOf(blames: readonly Blame[]): number[] {
  return blames.flatMap(({ culprits }) => culprits);
}

/** The ranks that are known so far to hold the job up, both sides of a tied mismatch included. */
export function faultyRanks({ situation, blames }: Inquiry): Set<number> {
  const accused = situation.mismatches.filter(({ blocks }) => blocks).flatMap(accusedBy);
  return new Set([...accused, ...culpritsOf(blames.filter(({ mismatch }) => !mismatch))]);
}
