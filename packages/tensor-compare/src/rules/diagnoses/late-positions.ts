import { at, median } from "@diag/stats";
import { placesOf } from "../../analyse/align/token-matrix.ts";
import { indexesWhere, type Subject } from "../../analyse/faults/subject.ts";
import { profileTokens } from "../../analyse/faults/token-profile.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { indexes, sumOf } from "../../model/number-lists.ts";
import type { Work } from "../../model/work.ts";

// Rounding noise differs between tokens by far less than this.
const LEAP = 30;

/** `bad_tokens`: every sequence is right up to one position, and wrong from there on. */
export function* latePositions({ measured, matrices: [matrix], isWeight }: Subject): Work<Candidate[]> {
  if (!matrix?.hasTokens || isWeight) return [];
  const [{ tokenCount }, places] = [matrix, placesOf(matrix)];
  const sequenceLength = places.length;
  const profile = yield* profileTokens(matrix);
  const [diffs, energies] = [byPosition(profile.squaredDiff, places), byPosition(profile.energy, places)];
  const errors = diffs.map((diff, position) => relativeError(diff, at(energies, position)));
  let [from, before] = [1, at(errors, 0)];
  for (; from < sequenceLength && (from < 2 || at(errors, from) <= LEAP * Math.max(before, 1e-12)); from++)
    before = Math.max(before, at(errors, from));
  const isClear = from < sequenceLength && errors.subarray(from).every((error) => error > 4 * before);
  // Zeros on both sides, as where a loss leaves out the prompt, are no agreement.
  if (!isClear || sumOf(energies.subarray(0, from)) === 0 || median(errors.subarray(from)) < LEAP * before) return [];
  const diagnosis = {
    kind: "bad_tokens" as const,
    tokens: indexesWhere(profile.energy, (_, token) => at(places.positions, token) >= from),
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
  const { squaredDiff, energy } = yield* profileTokens(matrix);
  const places = placesOf(matrix);
  const energies = byPosition(energy, places);
  const errors = byPosition(squaredDiff, places).map((diff, position) => relativeError(diff, at(energies, position)));
  // Zeros on both sides are no agreement.
  const isSpared = (position: number): boolean =>
    at(energies, position) > 0 && LEAP * at(errors, position) < median(errors);
  if (isSpared(0))
    return "Position 0 agrees, so look at the attention scores: the rotary layout, base or positions, their scale, or how q and k heads pair up.";
  return isSpared(errors.length - 1) ? "Only the last position agrees: is the causal mask missing?" : undefined;
}

function byPosition(values: Float64Array, { positions, length }: ReturnType<typeof placesOf>): Float64Array {
  const sums = new Float64Array(length);
  for (const [token, position] of positions.entries()) sums[position] = at(sums, position) + at(values, token);
  return sums;
}
