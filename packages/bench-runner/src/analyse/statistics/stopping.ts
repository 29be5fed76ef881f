// Looking at the samples again and again, and stopping when they seem to differ, raises false alarms. So until the
// plan ends, only an interval that holds at every round may stop it (betting.ts). That one is wide, so a plan that runs
// to its end gets a last look with Student's t, which is sharper.
//
// The shares add up to more than 1, since the two looks mostly err on the same runs, and a bet that must hold for
// ever spends little of its share in a few hundred rounds. `bench/calibration.ts` measures what they spend together.
import type { Look } from "../../model/saved-run.ts";

const ANYTIME_SHARE = 0.5;
const LAST_LOOK_SHARE = 0.7;
// Counts are judged by Student's t at each of their few looks, which must split this share.
const COUNTED_LOOKS_SHARE = 0.15;
// A look takes time in proportion to the rounds so far, so long runs are looked at this many times a doubling.
const LOOKS_PER_DOUBLING = 64;

export interface SamplingPlan {
  readonly minRuns: number;
  readonly maxRuns: number;
  /** Ends sampling once `minRuns` is reached. The total time does not tell which side is slower, so it is no look. */
  readonly maxSeconds: number;
}

export interface SamplingState {
  /** A count is among what is compared. */
  readonly isCounting?: boolean;
  readonly rounds: number;
  readonly elapsedSeconds: number;
  /** Whether every comparison has a verdict when given this share of the budget. */
  isDecided(errorShare: number): boolean;
}

/** How to judge the samples if sampling stops now, or `undefined` to take another round. */
export function stoppingLook(plan: SamplingPlan, { rounds, ...state }: SamplingState): Look | undefined {
  if (rounds < plan.minRuns) return undefined;
  if (rounds >= plan.maxRuns || state.elapsedSeconds >= plan.maxSeconds)
    return { errorShare: plan.minRuns >= plan.maxRuns ? 1 : LAST_LOOK_SHARE };
  if (state.isCounting) {
    const errorShare = COUNTED_LOOKS_SHARE / Math.ceil(Math.log2(plan.maxRuns / plan.minRuns));
    const isDue = Number.isInteger(Math.log2(rounds / plan.minRuns));
    return isDue && state.isDecided(errorShare) ? { errorShare } : undefined;
  }
  const stride = Math.max(1, 2 ** Math.floor(Math.log2(rounds)) / LOOKS_PER_DOUBLING);
  const isDecided = rounds % stride === 0 && state.isDecided(ANYTIME_SHARE);
  return isDecided ? { errorShare: ANYTIME_SHARE, anytime: true } : undefined;
}

/** How much of the plan is done, from 0 to 1, if no early look ends it. */
export function planProgress(plan: SamplingPlan, rounds: number, elapsedSeconds: number): number {
  const byTime = Math.min(elapsedSeconds / plan.maxSeconds, rounds / plan.minRuns);
  return Math.min(1, Math.max(rounds / plan.maxRuns, byTime));
}
