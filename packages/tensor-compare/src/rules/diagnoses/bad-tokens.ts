import { at, distinctAscending, median } from "@diag/stats";
import { formatRanges } from "@diag/terminal";
import { placesOf } from "../../analyse/align/token-matrix.ts";
import { indexesWhere, largestOf, type Subject } from "../../analyse/faults/subject.ts";
import { profileTokens } from "../../analyse/faults/token-profile.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import type { Work } from "../../model/work.ts";

// Rounding noise differs between tokens by far less than this.
const BAD_TOKEN_RATIO = 30;

/** `bad_tokens`: fewer than half of the tokens stand far above the error of the typical one. */
export function* badTokens({ measured, floor, isWeight, matrices: [matrix] }: Subject): Work<Candidate[]> {
  // Only the likeliest reading counts: without dims, the second one's "tokens" may as well be heads.
  if (!matrix?.hasTokens) return [];
  const { squaredDiff, energy } = yield* profileTokens(matrix);
  // Tokens that are zeros on both sides say nothing of what is typical.
  const live = (values: Float64Array): Float64Array => values.filter((_, token) => at(energy, token) > 0);
  const typicalEnergy = median(live(energy));
  const errors = squaredDiff.map((value, token) => relativeError(value, Math.max(at(energy, token), typicalEnergy)));
  const limit = Math.max(BAD_TOKEN_RATIO * median(live(errors)), 4 * floor, 1e-9 * largestOf(errors));
  const tokens = indexesWhere(errors, (error) => !(error <= limit));
  if (tokens.length === 0 || 2 * tokens.length >= live(energy).length) return [];
  const sumOfGood = (values: Float64Array): number =>
    values.reduce((sum, value, token) => (at(errors, token) <= limit ? sum + value : sum), 0);
  const [{ tokenCount }, places] = [matrix, placesOf(matrix)];
  const positions = distinctAscending(tokens.map((token) => at(places.positions, token)));
  const sequences = distinctAscending(tokens.map((token) => at(places.sequences, token)));
  const verb = positions.length === 1 ? "is" : "are";
  const description =
    places.length === tokenCount
      ? `only ${isWeight ? "row" : "token"} ${formatRanges(tokens)} of ${tokenCount} ${verb} wrong`
      : `only position ${formatRanges(positions)} of ${places.length} ${verb} wrong, in sequence ${formatRanges(sequences)}`;
  const errorAfter = relativeError(sumOfGood(squaredDiff), sumOfGood(energy));
  return [
    {
      diagnosis: {
        kind: "bad_tokens",
        tokens,
        tokenCount,
        positions,
        description,
        errorBefore: measured.relDiff,
        errorAfter,
      },
    },
  ];
}
