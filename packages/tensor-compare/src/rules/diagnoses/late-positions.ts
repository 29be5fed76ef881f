import { at, median } from "@diag/stats";
import { indexesWhere, type Subject } from "../../analyse/faults/subject.ts";
import { profileTokens } from "../../analyse/faults/token-profile.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { indexes, sumOf } from "../../model/number-lists.ts";
import type { Work } from "../../model/work.ts";

// Rounding noise differs between tokens by far less than this.
const LEAP = 30;

/** Every sequence is right up to one position, and wrong from there on. */
export function* latePositions({ measured, matrices: [matrix], isWeight }: Subject): Work<Candidate[]> {
  if (!matrix?.hasTokens || isWeight) return [];
  const { sequenceLength, tokenCount } = matrix;
  const profile = yield* profileTokens(matrix);
  const [diffs, energies] = [
    byPosition(profile.squaredDiff, sequenceLength),
    byPosition(profile.energy, sequenceLength),
  ];
  const errors = diffs.map((diff, position) => relativeError(diff, at(energies, position)));
  let [from, before] = [1, at(errors, 0)];
  for (; from < sequenceLength && (from < 2 || at(errors, from) <= LEAP * Math.max(before, 1e-12)); from++)
    before = Math.max(before, at(errors, from));
  const isClear = from < sequenceLength && errors.subarray(from).every((error) => error > 4 * before);
  if (!isClear || median(errors.subarray(from)) < LEAP * before) return [];
  const diagnosis = {
    kind: "bad_tokens" as const,
    tokens: indexesWhere(profile.energy, (_, token) => token % sequenceLength >= from),
    tokenCount,
    positions: indexes(sequenceLength).slice(from),
    description: `only the positions from ${from} on, of ${sequenceLength}, are wrong`,
    hint: "Usual causes: a sliding window, a cache, or the positions given to decode steps.",
    errorBefore: measured.relDiff,
    errorAfter: relativeError(sumOf(diffs.subarray(0, from)), sumOf(energies.subarray(0, from))),
  };
  return [{ diagnosis }];
}

/** In causal attention, the first token sees only itself, and the last sees all. What spares either says much. */
export function* sparedPositionHint({ matrices: [matrix], isWeight }: Subject): Work<string | undefined> {
  if (!matrix?.hasTokens || isWeight || matrix.sequenceLength < 4) return undefined;
  const errors = byPosition((yield* profileTokens(matrix)).squaredDiff, matrix.sequenceLength);
  const isSpared = (position: number): boolean => LEAP * at(errors, position) < median(errors);
  if (isSpared(0))
    return "Position 0 agrees, so look at the attention scores: the rotary layout, base or positions, their scale, or how q and k heads pair up.";
  return isSpared(errors.length - 1) ? "Only the last position agrees: is the causal mask missing?" : undefined;
}

function byPosition(values: Float64Array, length: number): Float64Array {
  const sums = new Float64Array(length);
  for (const [token, value] of values.entries()) sums[token % length] = at(sums, token % length) + value;
  return sums;
}
