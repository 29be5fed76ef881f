// rel_diff weighs each value by its square. Trained language models have a few "massive activations", thousands of
// times the rest (https://arxiv.org/abs/2402.17762), and one of them can hide any error in all other tokens. So
// each token is also measured against its own size.

import { median } from "@diag/stats";
import { count } from "@diag/terminal";
import type { Aligned } from "../../analyse/align/align-bundle.ts";
import { type TokenMatrix, tokenMatrices } from "../../analyse/align/token-matrix.ts";
import { errorsByRow, relativeErrors } from "../../analyse/numerics/error-profile.ts";
import { type Measurement, safeScale } from "../../analyse/numerics/measure.ts";
import { MAX_PROFILE_LENGTH } from "../../analyse/numerics/workspace.ts";
import { formatNumber } from "../../model/format-number.ts";
import { indexes } from "../../model/number-lists.ts";
import type { FailingTokens } from "../../model/tensor-result.ts";
import { join, merge, regroup, sizeOf, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import type { ComparedPair, Failure } from "../rule.ts";

// Where over half of the tokens fail, the chance that under a quarter of this many do is 1e-7 (Hoeffding).
const SAMPLE_TOKENS = 128;
// A token with less than this share of the mean energy is padding, or what float32 leaves of a sum that cancels.
const NEGLIGIBLE_ENERGY = 1e-13;
// Multiples of it spread evenly, and fall in step with no period of the data.
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * `threshold`, by default also: more than half of the tokens are above 0.001, each on its own, since one massive
 * activation can hide them in the whole. Without dims, the last dim holds a token's channels. Tokens that are all zeros
 * don't count. Of over 256 tokens, a sample of 128 is looked at first, and all if a quarter of those fail.
 */
export function* mostTokensFail({ aligned, measured, tokenLimit }: ComparedPair): Work<Failure | undefined> {
  const failingTokens =
    measured && tokenLimit !== undefined && (yield* findFailingTokens(aligned, measured, tokenLimit));
  if (!failingTokens) return undefined;
  const most = `${failingTokens.count} of ${count(failingTokens.of, "token")} fail on their own`;
  const whole = `the whole, which its largest values decide, has ${formatNumber(measured.relDiff)}`;
  const message = `${most}, with a median rel_diff of ${formatNumber(failingTokens.medianRelDiff)}; ${whole}`;
  return { reason: "threshold", message, failingTokens };
}

/** Defined if more than half of the tokens have a relative difference above `limit`. */
export function* findFailingTokens(
  aligned: Aligned,
  measured: Measurement,
  limit: number,
): Work<FailingTokens | undefined> {
  const rows = mayHideTokens(measured, limit) ? tokenRows(aligned) : undefined;
  if (!rows) return undefined;
  const failing = (errors: Float64Array): number => errors.filter((error) => error > limit).length;
  const tokenCount = sizeOf(rows.y, 0);
  if (tokenCount > 2 * SAMPLE_TOKENS) {
    const places = indexes(SAMPLE_TOKENS).map((index) => Math.floor(((index * GOLDEN_RATIO) % 1) * tokenCount));
    const pick = (source: View): View =>
      join(
        0,
        places.map((start) => ({ source, start, length: 1 })),
        source,
      );
    const sample = yield* errorsOfLiveRows({ x: pick(rows.x), y: pick(rows.y) }, measured);
    if (2 * sample.length > SAMPLE_TOKENS && 4 * failing(sample) < sample.length) return undefined;
  }
  const errors = yield* errorsOfLiveRows(rows, measured);
  if (2 * failing(errors) <= errors.length) return undefined;
  return { count: failing(errors), of: errors.length, medianRelDiff: median(errors) };
}

/**
 * Spares most tensors a second look. Failing tokens hold at most the share f = rel_diff / limit of the energy E.
 * If they are half of all N values, Cauchy-Schwarz bounds the sum of magnitudes by sqrt(N E / 2) (sqrt f + sqrt(1 - f)).
 */
function mayHideTokens({ relDiff, totals: { x, y } }: Measurement, limit: number): boolean {
  const share = Math.min(0.5, relDiff / limit);
  const bound =
    Math.sqrt(((x.count + y.count) * (x.energy + y.energy)) / 2) * (Math.sqrt(share) + Math.sqrt(1 - share));
  return relDiff > 0 && !(bound > 0 && x.absSum + y.absSum > bound);
}

type Rows = Pick<TokenMatrix, "x" | "y">;

/** Both sides as [tokens, channels]. Without dims, the last dim is taken for the channels. */
function tokenRows({ views, names }: Aligned): Rows | undefined {
  const last = views.target.shape.length - 1;
  const [matrix] = tokenMatrices(views, names);
  if (last < 1) return undefined;
  if (names && matrix.hasTokens) return { x: merge(matrix.x, 0, 2), y: merge(matrix.y, 0, 2) };
  return { x: regroup(views.baseline, [indexes(last), [last]]), y: regroup(views.target, [indexes(last), [last]]) };
}

/** Past `MAX_PROFILE_LENGTH` rows, neighbours count as one. */
function* errorsOfLiveRows({ x, y }: Rows, { totals, count }: Measurement): Work<Float64Array> {
  const [rows, width] = [sizeOf(y, 0), sizeOf(y, 1)];
  const slots = Math.min(rows, MAX_PROFILE_LENGTH);
  const scale = safeScale(Math.max(totals.x.largestMagnitude, totals.y.largestMagnitude));
  const sums = yield* errorsByRow(x, y, { width, slots, scale, slotOf: (row) => Math.floor((row * slots) / rows) });
  const least = scale === 1 ? (NEGLIGIBLE_ENERGY * width * (totals.x.energy + totals.y.energy)) / count : 0;
  return relativeErrors(sums).filter((_, slot) => Number(sums.energy[slot]) > least);
}
