// Looking at the samples again and again, and stopping when they seem to differ, raises false alarms. So the
// looks are fixed beforehand and share one budget: a little for all the early ones together, and most for
// the last. By the union bound every look's interval holds at once, wherever sampling stops. A fifth stays unspent,
// since the t distribution is only approximate for few and lumpy samples.
//
// With 10 to 200 rounds, one comparison and 95% confidence, the budget is 5%:
//
//   after round   10      20      40      80      160     200, or when time is up
//   share         3%      3%      3%      3%      3%      65%
//   interval      99.85% at each early look               96.75%
//
// A change of 10% under 1% of noise clears even the 99.85% interval at round 10, and sampling stops. An interval that
// still holds 1 at round 40, and reaches past the margin, decides nothing: the next look is at 80, however it seems at 50.

const EARLY_LOOKS_SHARE = 0.15;
const LAST_LOOK_SHARE = 0.65;

export interface SamplingPlan {
  readonly minRuns: number;
  readonly maxRuns: number;
  /** Ends sampling once `minRuns` is reached. The total time does not tell which side is slower, so it is no look. */
  readonly maxSeconds: number;
}

export interface SamplingState {
  readonly rounds: number;
  readonly elapsedSeconds: number;
  /** Whether every comparison has a verdict when given this share of the budget. */
  isDecided(errorShare: number): boolean;
}

/** The share of the budget with which to stop now, or `undefined` to take another round. */
export function stoppingShare(plan: SamplingPlan, state: SamplingState): number | undefined {
  const earlyLooks: number[] = [];
  for (let rounds = plan.minRuns; rounds < plan.maxRuns; rounds *= 2) earlyLooks.push(rounds);

  const outOfTime = state.rounds >= plan.minRuns && state.elapsedSeconds >= plan.maxSeconds;
  if (state.rounds >= plan.maxRuns || outOfTime) return earlyLooks.length === 0 ? 1 : LAST_LOOK_SHARE;

  const share = EARLY_LOOKS_SHARE / earlyLooks.length;
  return earlyLooks.includes(state.rounds) && state.isDecided(share) ? share : undefined;
}

/** How much of the plan is done, from 0 to 1, if no early look ends it. */
export function planProgress(plan: SamplingPlan, rounds: number, elapsedSeconds: number): number {
  const byTime = Math.min(elapsedSeconds / plan.maxSeconds, rounds / plan.minRuns);
  return Math.min(1, Math.max(rounds / plan.maxRuns, byTime));
}
