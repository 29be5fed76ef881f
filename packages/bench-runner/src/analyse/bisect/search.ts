// A binary search in which every answer is a vote of noisy rounds. A round runs the good end, a commit and the bad end,
// and votes for the end that the commit is nearer to:
//
//   good 1.00   commit 1.08   bad 1.10      a vote for "bad"
//
// Votes are taken until one side leads by enough, which is 4 on a quiet machine and dozens on a noisy one. The search
// only proposes: its answer must then show against its parent, on new samples.
import { at } from "@diag/stats";
import type { BisectionStatus } from "../../model/bisection.ts";
import type { Margin } from "../../model/criteria.ts";
import { mean } from "../../model/moments.ts";
import { bettingBounds, showsAbove } from "../statistics/betting.ts";
import { robustCentre } from "../statistics/centre.ts";

// The chance that one step of the search goes the wrong way. A second search, if the first is not confirmed, squares it.
const STEP_ERRORS = [0.003, 0.00001];
// However clean the rounds so far, a vote is not trusted more than this, nor less.
const [MIN_ACCURACY, MAX_ACCURACY] = [0.55, 0.85];
const MIN_ROUNDS = 10;
// The two intervals that are reported share the budget, and the second may be taken twice.
const INTERVALS = 3;

/** Measures the commits 0 (good) to `last` (bad). Values are logarithms, and higher is worse. */
export interface Probe {
  readonly last: number;
  /**
   * The `nth` round of `commits`, for one `purpose`; asked again, it gives the same. `undefined` if a commit other than
   * the ends cannot be measured.
   */
  round(purpose: string, commits: readonly number[], nth: number): Promise<readonly number[] | undefined>;
}

export interface SearchRules {
  /** With `up` for the worse. */
  readonly margin: Margin;
  readonly alpha: number;
  /** For each question. */
  readonly maxRounds: number;
}

export interface Change {
  readonly value: number;
  readonly low: number;
  readonly high: number;
  readonly rounds: number;
}

export interface Outcome {
  readonly status: BisectionStatus;
  readonly overall: Change;
  /** The last commit that seems good, the first that seems bad, and the change between them. */
  readonly step?: Change & { readonly from: number; readonly to: number };
}

export async function searchCommits(probe: Probe, rules: SearchRules): Promise<Outcome> {
  const { margin } = rules;
  const floor = margin.isBudget ? margin.up : 0;
  const ends = await compare(probe, "ends", [0, probe.last], rules, floor, margin.up);
  const overall = ends.change;
  if (ends.isWithin) return { status: "no_slowdown", overall };
  if (!(overall.low > floor)) return { status: "undecided", overall };

  // Stopping at the first sign of a slowdown overstates it, so later rounds of the ends correct its size.
  const gaps = [...ends.differences];
  let outcome: Outcome = { status: "undecided", overall };
  for (const [attempt, stepError] of STEP_ERRORS.entries()) {
    const [from, to] = await narrow(probe, gaps, stepError, rules.maxRounds);
    const size = Math.max(overall.low, robustCentre(gaps).value);
    const { change } = await compare(probe, `confirm ${attempt}`, [from, to], rules, size / 4, size / 2);
    const isShown = change.low > 0 && change.value > size / 3;
    const status = isShown
      ? to - from > 1
        ? "among_skipped"
        : "found"
      : change.high < size / 2
        ? "gradual"
        : "undecided";
    outcome = { status, overall: { ...overall, value: Math.min(size, overall.high) }, step: { ...change, from, to } };
    if (isShown) break;
  }
  return outcome;
}

/** Takes rounds until the change is shown to lie above `floor` or below `ceiling`. */
async function compare(
  probe: Probe,
  purpose: string,
  pair: readonly [number, number],
  rules: SearchRules,
  floor: number,
  ceiling: number,
): Promise<{ change: Change; differences: number[]; isWithin: boolean }> {
  const alpha = rules.alpha / INTERVALS;
  const differences: number[] = [];
  const isWithin = (): boolean =>
    showsAbove(
      differences.map((one) => -one),
      -ceiling,
      alpha / 2,
    ) &&
    // The ends are not called alike while a few slow runs move their mean.
    (purpose !== "ends" || mean(differences) <= ceiling);
  const isDecided = (): boolean =>
    differences.length >= MIN_ROUNDS && (showsAbove(differences, floor, alpha / 2) || isWithin());
  while (differences.length < rules.maxRounds && !isDecided()) {
    const values = await probe.round(purpose, pair, differences.length);
    if (!values)
      return { change: { value: 0, low: -Infinity, high: Infinity, rounds: 0 }, differences, isWithin: false };
    differences.push(at(values, 1) - at(values, 0));
  }
  const [low, high] = bettingBounds(differences, alpha);
  const value = Math.min(high, Math.max(low, robustCentre(differences).value));
  return { change: { value, low, high, rounds: differences.length }, differences, isWithin: isWithin() };
}

async function narrow(probe: Probe, gaps: number[], stepError: number, maxRounds: number): Promise<[number, number]> {
  let [good, bad] = [0, probe.last];
  const skipped = new Set<number>();
  for (;;) {
    const middle = (good + bad) / 2;
    const [commit] = Array.from({ length: bad - good - 1 }, (_, offset) => good + 1 + offset)
      .filter((index) => !skipped.has(index))
      .sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
    if (commit === undefined) return [good, bad];
    const isBad = await vote(probe, commit, gaps, stepError, maxRounds);
    if (isBad === undefined) skipped.add(commit);
    else if (isBad) bad = commit;
    else good = commit;
  }
}

/** Wald's sequential test: each vote multiplies the odds by accuracy / (1 - accuracy). */
async function vote(
  probe: Probe,
  commit: number,
  gaps: number[],
  error: number,
  maxRounds: number,
): Promise<boolean | undefined> {
  const half = robustCentre(gaps).value / 2;
  const share = gaps.filter((gap) => gap > half).length / gaps.length;
  const accuracy = Math.min(MAX_ACCURACY, Math.max(MIN_ACCURACY, share));
  const needed = Math.log(1 / error) / Math.log(accuracy / (1 - accuracy));
  let lead = 0;
  for (let nth = 0; nth < maxRounds && Math.abs(lead) < needed; nth++) {
    const values = await probe.round("search", [0, commit, probe.last], nth);
    if (!values) return undefined;
    const [good, own, bad] = [at(values, 0), at(values, 1), at(values, 2)];
    gaps.push(bad - good);
    lead += Math.sign(own - (good + bad) / 2);
  }
  return lead > 0;
}
