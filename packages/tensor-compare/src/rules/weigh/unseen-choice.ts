// Many runs dump a router's scores, but neither its choice nor how many experts it picks. The scores of both runs
// still show, for each such number, which tokens would choose differently:
//
//   top 1: tokens 4        top 2: tokens 9, 31        the block's output is wrong at tokens 9, 31, so those flipped
import { isDiagError } from "@diag/calls";
import { at, median } from "@diag/stats";
import type { Aligned } from "../../analyse/align/align-bundle.ts";
import type { Bundle } from "../../analyse/align/bundles.ts";
import type { MatchedRuns } from "../../analyse/align/matched-runs.ts";
import { type Prepared, prepareBundle } from "../../analyse/align/prepare-bundle.ts";
import { errorsByRow } from "../../analyse/numerics/error-profile.ts";
import { isExactType, relativeError } from "../../analyse/numerics/measure.ts";
import { asRows, readRow } from "../../analyse/numerics/sample-rows.ts";
import { isRouter } from "../../model/names.ts";
import { indexes, sameNumbers } from "../../model/number-lists.ts";
import { mapPair, type Pair } from "../../model/pair.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { sizeOf, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { INSIDE_EXPERTS } from "./smooth-error.ts";

const [MOST_CHOSEN, MAX_EXPERTS, MAX_SCORES] = [10, 4096, 2 ** 22];
// Behind the scores may come the router's weights and its choice, and then the block's output.
const FOLLOWERS = 4;
// A token that went through another expert is off by far more than this many times the typical one.
const STANDS_OUT = 10;

/** For a router's scores: the tokens that chose other experts, if the block's output bears that out. */
export function* inferNearTies(
  matched: MatchedRuns,
  bundle: Bundle,
  { views }: Aligned,
): Work<TensorResult["nearTies"]> {
  const scores = mapPair(views, asRows);
  const [tokenCount, experts] = [sizeOf(scores.target, 0), sizeOf(scores.target, 1)];
  if (experts > MAX_EXPERTS || tokenCount * experts > MAX_SCORES) return undefined;
  const output = yield* blockOutput(matched, bundle, scores.target);
  if (!output) return undefined;
  const layout = { width: sizeOf(output.target, 1), slots: tokenCount };
  const { squaredDiff, energy } = yield* errorsByRow(output.baseline, output.target, layout);
  const errors = squaredDiff.map((diff, token) => relativeError(diff, at(energy, token)));
  const limit = STANDS_OUT * median(errors);
  // Two chosen experts that trade places leave the output as it was, but reorder the tokens inside the experts.
  const next = matched.bundles.indexOf(bundle) + 1;
  const showsInside = matched.bundles.slice(next, next + FOLLOWERS).some(({ name }) => INSIDE_EXPERTS.test(name));
  if (!showsInside && !errors.some((error) => error > limit)) return undefined;

  const readings = indexes(Math.min(MOST_CHOSEN, experts - 1)).map(() => ({
    tokens: [] as number[],
    largestGap: 0,
    unharmed: 0,
  }));
  for (const token of indexes(tokenCount)) {
    const own = mapPair(scores, (view) => readRow(view, token));
    const ranked = indexes(experts).sort((a, b) => at(own.baseline, b) - at(own.baseline, a));
    const { baseline: xs, target: ys } = mapPair(own, (row) => ranked.map((expert) => at(row, expert)));
    for (const [last, reading] of readings.entries()) {
      const gap = at(xs, last) - at(xs, last + 1);
      const lead = Math.min(...ys.slice(0, last + 1)) - Math.max(...ys.slice(last + 1));
      // Of two equal scores, either may have won.
      if (lead > 0 && gap > 0) continue;
      if (at(errors, token) > limit) {
        reading.tokens.push(token);
        reading.largestGap = Math.max(reading.largestGap, gap);
      } else if (lead < 0 && gap > 0) reading.unharmed++;
    }
    if (token % 256 === 0) yield;
  }
  const merit = ({ tokens, unharmed }: (typeof readings)[number]): number => tokens.length - unharmed;
  const [best] = readings.sort((a, b) => merit(b) - merit(a));
  if (best && merit(best) > 0) return { tokens: best.tokens, tokenCount, largestGap: best.largestGap };
  return showsInside && readings.some(({ unharmed }) => unharmed > 0)
    ? { tokens: [], tokenCount, largestGap: 0 }
    : undefined;
}

/** The first tensor behind the router with a row for each token. There is none to find if its choice was dumped. */
function* blockOutput(matched: MatchedRuns, router: Bundle, scores: View): Work<Pair<View> | undefined> {
  const later = matched.bundles.slice(matched.bundles.indexOf(router) + 1);
  const isOutside = ({ name }: Bundle): boolean => !INSIDE_EXPERTS.test(name) && !/\.input\b|shared/.test(name);
  for (const bundle of later.filter(isOutside).slice(0, FOLLOWERS)) {
    const prepared = yield* prepareIfSound(matched, bundle);
    if (prepared?.kind !== "tensors") continue;
    const rows = mapPair(prepared.aligned.views, asRows);
    if (isExactType(rows.target.dtype)) return undefined;
    const fits = sameNumbers(rows.baseline.shape, rows.target.shape) && sizeOf(rows.target, 0) === sizeOf(scores, 0);
    if (fits && !isRouter(bundle.name)) return rows;
  }
  return undefined;
}

/** Its own result reports what is wrong with a bundle. */
function* prepareIfSound({ settings, context }: MatchedRuns, bundle: Bundle): Work<Prepared | undefined> {
  try {
    return yield* prepareBundle(bundle, settings, context);
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
