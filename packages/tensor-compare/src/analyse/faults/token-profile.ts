import { count, formatRanges } from "@diag/terminal";
import type { Work } from "../../model/work.ts";
import type { TokenMatrix } from "../align/token-matrix.ts";
import { errorsByRow, type RowErrors } from "../numerics/error-profile.ts";
import { indexesWhere, largestOf, toRanges } from "./subject.ts";

// The "nine tenths" of the description. The last tenth is where rounding noise would add every other token.
const CONCENTRATED_SHARE = 0.9;

export interface TokenProfile extends RowErrors {
  readonly matrix: TokenMatrix;
  readonly channelErrors: Float64Array;
  /** The token and the channel with the most error. */
  readonly worst: { readonly token: number; readonly channel: number };
}

// Several searches need it, and each is a pass over the tensor.
const profiles = new WeakMap<TokenMatrix, TokenProfile>();

export function* profileTokens(matrix: TokenMatrix): Work<TokenProfile> {
  const profile = profiles.get(matrix) ?? (yield* profileAnew(matrix));
  profiles.set(matrix, profile);
  return profile;
}

function* profileAnew(matrix: TokenMatrix): Work<TokenProfile> {
  const channelErrors = new Float64Array(matrix.channelCount);
  const rows = yield* errorsByRow(matrix.x, matrix.y, {
    width: matrix.channelCount,
    slots: matrix.tokenCount,
    columns: channelErrors,
  });
  const worstOf = (errors: Float64Array): number => Math.max(0, errors.indexOf(largestOf(errors)));
  return {
    ...rows,
    matrix,
    channelErrors,
    worst: { token: worstOf(rows.squaredDiff), channel: worstOf(channelErrors) },
  };
}

/** Where the error concentrates, for a tensor that no kind explains. */
export function concentrationOf(
  { matrix, squaredDiff, channelErrors }: TokenProfile,
  coord: number[],
  isWeight: boolean,
) {
  const [tokens, channels] = [heaviest(squaredDiff), heaviest(channelErrors)];
  const { tokenCount, channelCount } = matrix;
  const describe = (found: number[], total: number, noun: string): string =>
    `${found.length} of ${count(total, noun)}${2 * found.length <= total ? ` (${formatRanges(found, 6)})` : ""}`;
  return {
    concentration: { tokens: toRanges(tokens), tokenCount, channels: toRanges(channels), channelCount, coord },
    text: `nine tenths of the error lie in ${describe(tokens, tokenCount, matrix.hasTokens && !isWeight ? "token" : "row")} and ${describe(channels, channelCount, isWeight ? "column" : "channel")}`,
  };
}

function heaviest(errors: Float64Array): number[] {
  let missing = CONCENTRATED_SHARE * errors.reduce((sum, error) => sum + error, 0);
  const lightest = errors.toSorted().findLast((error) => {
    missing -= error;
    return missing <= 0;
  });
  return indexesWhere(errors, (error) => error > 0 && error >= (lightest ?? 0));
}
