import { groupBy, minBy } from "@diag/stats";
import { count, formatRanges } from "@diag/terminal";
import type { TokenMatrix } from "../align/token-matrix.ts";
import type { Candidate } from "../model/diagnosis.ts";
import { indexes } from "../model/number-lists.ts";
import { join, slice } from "../model/view.ts";
import type { Work } from "../model/work.ts";
import { errorsByRow, type RowErrors } from "../numerics/error-profile.ts";
import { relativeError } from "../numerics/measure.ts";
import {
  errorBetween,
  indexesWhere,
  largestOf,
  SAMPLE_GAIN,
  type Subject,
  sampleBox,
  sampleError,
  toRanges,
} from "./subject.ts";

const SHIFT_SAMPLE = { tokens: 4096, channels: 16, probes: 12 };
// Rounding noise differs between tokens by far less than this.
const BAD_TOKEN_RATIO = 30;
const CONCENTRATED_SHARE = 0.9;

export interface TokenProfile extends RowErrors {
  readonly matrix: TokenMatrix;
  readonly channelErrors: Float64Array;
  /** The token and the channel with the most error. */
  readonly worst: { readonly token: number; readonly channel: number };
}

export function* profileTokens(matrix: TokenMatrix): Work<TokenProfile> {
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

/** Tokens moved along the sequence: rolled, or with anything at the edge that they left. */
export function* shiftCandidates({ measured }: Subject, { matrix, worst }: TokenProfile): Work<Candidate[]> {
  const { x, y, sequenceLength } = matrix;
  if (!matrix.hasTokens || sequenceLength < 2) return [];
  const { xs, ys, rows, width } = sampleBox(matrix, worst, SHIFT_SAMPLE.tokens, SHIFT_SAMPLE.channels);
  const overlapError = (shift: number): number =>
    sampleError(
      xs.subarray(Math.max(0, -shift) * width),
      ys.subarray(Math.max(0, shift) * width, (rows + Math.min(0, shift)) * width),
    );
  // Each probe votes for the distance to the baseline token that it is most like.
  const votes = indexes(Math.min(rows, SHIFT_SAMPLE.probes)).map((probe, _, all) => {
    const row = Math.floor((probe * rows) / all.length);
    return row - nearestRow(xs, ys.subarray(row * width, (row + 1) * width));
  });
  const shortest = (shift: number): number => shift - sequenceLength * Math.ceil(shift / sequenceLength - 0.5);
  const shifts = [...groupBy([1, -1, ...votes], shortest).keys()].filter(
    (shift) => shift !== 0 && Math.abs(shift) < rows,
  );
  const shift = minBy(shifts, overlapError);
  if (shift === undefined || overlapError(shift) * SAMPLE_GAIN > overlapError(0)) return [];

  const description = `its tokens lie ${count(Math.abs(shift), "position")} too ${shift > 0 ? "late" : "early"} in the target`;
  const found = { kind: "token_shift" as const, shift, errorBefore: measured.relDiff };
  const cut = (sequenceLength - shift) % sequenceLength;
  const rolled = join(
    1,
    [
      { source: x, start: cut, length: sequenceLength - cut },
      { source: x, start: 0, length: cut },
    ],
    x,
  );
  const candidates: Candidate[] = [
    {
      diagnosis: {
        ...found,
        wraps: true,
        description: `${description}, wrapping around`,
        errorAfter: yield* errorBetween(rolled, y),
      },
    },
  ];
  // Without wrapping, the edge is not checked, so it must be small.
  if (Math.abs(shift) > Math.max(sequenceLength / 3, sequenceLength > 2 ? 1 : 0)) return candidates;
  const overlap = sequenceLength - Math.abs(shift);
  const errorAfter = yield* errorBetween(
    slice(x, 1, Math.max(0, -shift), overlap),
    slice(y, 1, Math.max(0, shift), overlap),
  );
  return [...candidates, { diagnosis: { ...found, wraps: false, description, errorAfter } }];
}

function nearestRow(rows: Float64Array, wanted: Float64Array): number {
  let [nearest, least] = [0, Infinity];
  for (let start = 0; start < rows.length; start += wanted.length) {
    let distance = 0;
    for (let at = 0; at < wanted.length && distance < least; at++)
      distance += ((rows[start + at] ?? 0) - (wanted[at] ?? 0)) ** 2;
    if (distance < least) [nearest, least] = [start / wanted.length, distance];
  }
  return nearest;
}

/** Fewer than half of the tokens stand far above the error of the typical one. */
export function badTokenCandidates(
  { measured, floor }: Subject,
  { matrix, squaredDiff, energy }: TokenProfile,
): Candidate[] {
  if (!matrix.hasTokens) return [];
  const medianOf = (values: Float64Array): number => values.toSorted()[Math.floor((values.length - 1) / 2)] ?? 0;
  const typicalEnergy = medianOf(energy);
  const errors = squaredDiff.map((value, token) => relativeError(value, Math.max(energy[token] ?? 0, typicalEnergy)));
  const limit = Math.max(BAD_TOKEN_RATIO * medianOf(errors), 4 * floor, 1e-9 * largestOf(errors));
  const tokens = indexesWhere(errors, (error) => !(error <= limit));
  if (tokens.length === 0 || 2 * tokens.length >= matrix.tokenCount) return [];
  const sumOfGood = (values: Float64Array): number =>
    values.reduce((sum, value, token) => ((errors[token] ?? 0) <= limit ? sum + value : sum), 0);
  const description = `only token ${formatRanges(tokens)} of ${matrix.tokenCount} ${tokens.length === 1 ? "is" : "are"} wrong`;
  const errorAfter = relativeError(sumOfGood(squaredDiff), sumOfGood(energy));
  return [
    {
      diagnosis: {
        kind: "bad_tokens",
        tokens,
        tokenCount: matrix.tokenCount,
        description,
        errorBefore: measured.relDiff,
        errorAfter,
      },
    },
  ];
}

/** Where the error concentrates, for a tensor that no kind explains. */
export function concentrationOf({ matrix, squaredDiff, channelErrors }: TokenProfile, coord: number[]) {
  const [tokens, channels] = [heaviest(squaredDiff), heaviest(channelErrors)];
  const { tokenCount, channelCount } = matrix;
  const describe = (found: number[], total: number, noun: string): string =>
    `${found.length} of ${count(total, noun)}${2 * found.length <= total ? ` (${formatRanges(found, 6)})` : ""}`;
  return {
    concentration: { tokens: toRanges(tokens), tokenCount, channels: toRanges(channels), channelCount, coord },
    text: `nine tenths of the error lie in ${describe(tokens, tokenCount, matrix.hasTokens ? "token" : "row")} and ${describe(channels, channelCount, "channel")}`,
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
