// Rounding noise differs between tokens by far less than this.
import { at, distinctAscending, median } from "@diag/stats";
import { formatRanges } from "@diag/terminal";
import { indexesWhere, largestOf, type Subject } from "../../analyse/faults/subject.ts";
import { profileTokens } from "../../analyse/faults/token-profile.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import type { Work } from "../../model/work.ts";

const BAD_TOKEN_RATIO = 30;

/** Fewer than half of the tokens stand far above the error of the typical one. */
export function* badTokens({ measured, floor, isWeight, matrices: [matrix] }: Subject): Work<Candidate[]> {
  // Only the likeliest reading counts: without dims, the second one's "tokens" may as well be heads.
  if (!matrix?.hasTokens) return [];
  const { squaredDiff, energy } = yield* profileTokens(matrix);
  const typicalEnergy = median(energy);
  const errors = squaredDiff.map((value, token) => relativeError(value, Math.max(at(energy, token), typicalEnergy)));
  const limit = Math.max(BAD_TOKEN_RATIO * median(errors), 4 * floor, 1e-9 * largestOf(errors));
  const tokens = indexesWhere(errors, (error) => !(error <= limit));
  if (tokens.length === 0 || 2 * tokens.length >= matrix.tokenCount) return [];
  const sumOfGood = (values: Float64Array): number =>
    values.reduce((sum, value, token) => (at(errors, token) <= limit ? sum + value : sum), 0);
  const { sequenceLength, tokenCount } = matrix;
  const positions = distinctAscending(tokens.map((token) => token % sequenceLength));
  const sequences = distinctAscending(tokens.map((token) => Math.floor(token / sequenceLength)));
  const verb = positions.length === 1 ? "is" : "are";
  const description =
    sequenceLength === tokenCount
      ? `only ${isWeight ? "row" : "token"} ${formatRanges(tokens)} of ${tokenCount} ${verb} wrong`
      : `only position ${formatRanges(positions)} of ${sequenceLength} ${verb} wrong, in sequence ${formatRanges(sequences)}`;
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
