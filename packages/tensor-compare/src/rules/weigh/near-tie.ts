// A router picks the experts with the highest scores. Where two scores lie closer together than the runs do, either
// may win, and that token then goes through another expert with no bug anywhere.
import { at } from "@diag/stats";
import type { Aligned } from "../../analyse/align/align-bundle.ts";
import type { Bundle } from "../../analyse/align/bundles.ts";
import type { MatchedRuns } from "../../analyse/align/matched-runs.ts";
import { prepareBundle } from "../../analyse/align/prepare-bundle.ts";
import { isExactType, roundingError } from "../../analyse/numerics/measure.ts";
import { readNumbers } from "../../analyse/numerics/read-view.ts";
import { asRows, readRow } from "../../analyse/numerics/sample-rows.ts";
import { indexes, sameNumbers } from "../../model/number-lists.ts";
import { mapPair, SIDES } from "../../model/pair.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { sizeOf } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";

const ROUTER = /rout|gate|expert|topk|moe/i;
// A router dumps its scores, its weights and its choice, in some order.
const NEARBY = [-1, -2, -3, 1, 2];
const [MAX_CHOICES, MAX_EXPERTS] = [2 ** 20, 4096];

/** Defined if every choice that differs is one that the scores' own difference accounts for. */
export function* findNearTies(
  matched: MatchedRuns,
  bundle: Bundle,
  { views }: Aligned,
): Work<TensorResult["nearTies"]> {
  const choices = mapPair(views, asRows);
  const [tokenCount, k] = [sizeOf(choices.target, 0), sizeOf(choices.target, 1)];
  if (!ROUTER.test(bundle.name) || tokenCount * k > MAX_CHOICES) return undefined;
  const picked = mapPair(choices, (view) => readNumbers(view));
  const picksOf = (token: number) => mapPair(picked, (all) => [...all.subarray(token * k, (token + 1) * k)]);
  const flipped = indexes(tokenCount).filter((token) => !sameNumbers(picksOf(token).baseline, picksOf(token).target));
  for (const offset of NEARBY) {
    const nearby = matched.bundles[matched.bundles.indexOf(bundle) + offset];
    const prepared = nearby && (yield* prepareBundle(nearby, matched.settings, matched.context));
    if (prepared?.kind !== "tensors") continue;
    const scores = mapPair(prepared.aligned.views, asRows);
    const experts = sizeOf(scores.target, 1);
    const fits = SIDES.every(
      (side) => sameNumbers(scores[side].shape, [tokenCount, experts]) && !isExactType(scores[side].dtype),
    );
    if (!fits || experts <= k || experts > MAX_EXPERTS) continue;
    // The scores pass through a softmax before the choice, which may round two of them to one.
    const step = 16 * Math.sqrt(Math.max(...SIDES.map((side) => roundingError(scores[side].dtype))));
    const gaps = flipped.map((token) => {
      const [{ baseline, target }, picks] = [mapPair(scores, (view) => readRow(view, token)), picksOf(token)];
      const noise = Math.max(...baseline.map((score, expert) => Math.abs(score - at(target, expert))));
      const sorted = mapPair(picks, (own) => own.map((expert) => baseline[expert] ?? NaN).sort((a, b) => b - a));
      const gap = Math.max(...sorted.baseline.map((score, place) => Math.abs(score - at(sorted.target, place))));
      return gap <= 2 * noise + step * Math.abs(at(sorted.baseline, 0)) ? gap : NaN;
    });
    if (!gaps.some(Number.isNaN))
      return { tokens: flipped, tokenCount, largestGap: gaps.reduce((a, b) => Math.max(a, b), 0) };
  }
  return undefined;
}
