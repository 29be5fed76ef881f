import { toJsonNumber } from "@diag/calls";
import { count } from "@diag/terminal";
import type { Aligned } from "../align/align-bundle.ts";
import { type TokenMatrix, tokenMatrices } from "../align/token-matrix.ts";
import { roundingFloor } from "../analyse/noise-floor.ts";

import type { Candidate, Diagnosis, Evidence } from "../model/diagnosis.ts";
import { SIDES } from "../model/pair.ts";
import type { TensorResult } from "../model/tensor-result.ts";
import { coordinatesOf, formatShape } from "../model/view.ts";
import type { Work } from "../model/work.ts";
import { MAX_PROFILE_LENGTH } from "../numerics/error-profile.ts";
import { type Measurement, safeScale } from "../numerics/measure.ts";
import { addendCandidates, emptyAddendHint } from "./addends.ts";
import { affineCandidates } from "./affine.ts";
import { channelCandidates } from "./channels.ts";
import { type ShardCandidates, shardCandidates } from "./shards.ts";
import type { Subject } from "./subject.ts";
import { badTokenCandidates, concentrationOf, profileTokens, shiftCandidates, type TokenProfile } from "./tokens.ts";
import { transposedCandidates } from "./transposed.ts";
import { residueOfSum, zeroedCandidates } from "./zeroed.ts";

export function unexplained({ message = "", relDiff }: TensorResult): Diagnosis & { kind: "unexplained" } {
  return { kind: "unexplained", description: message, errorBefore: relDiff, errorAfter: null };
}

/** Tries every kind of fault on a failed tensor, and measures what undoing each would leave. */
export function* investigate(
  aligned: Aligned,
  measured: Measurement | undefined,
  result: TensorResult,
): Work<Evidence> {
  const { baseline: x, target: y } = aligned.views;
  const fallback = unexplained(result);

  const certain = (measured && nonFinite(measured, y.shape)) ?? replicaFault(result);
  if (certain) return { candidates: [{ diagnosis: certain, certain: true }], fallback };
  if (!measured) return { candidates: yield* transposedCandidates(x, y, null), fallback };
  const largest = Math.max(measured.totals.x.largestMagnitude, measured.totals.y.largestMagnitude);
  if (result.withinThreshold || measured.relDiff === 0 || safeScale(largest) !== 1) return { candidates: [], fallback };

  const subject: Subject = {
    aligned,
    x,
    y,
    measured,
    floor: roundingFloor(SIDES.map((side) => aligned.unsharded[side].dtype)),
  };
  const matrices = tokenMatrices(aligned.views, aligned.names).filter(
    (matrix) => Math.max(matrix.tokenCount, matrix.channelCount) <= MAX_PROFILE_LENGTH,
  );
  const profiles: TokenProfile[] = [];
  const candidates: Candidate[] = [];
  for (const search of searches(subject, matrices, profiles)) {
    const found = yield* search;
    candidates.push(...found);
    // One that leaves only rounding is sure to be chosen, so no later one is needed.
    const surely = Math.min(subject.floor, measured.relDiff / 1000);
    if (found.some(({ diagnosis }) => Number(diagnosis.errorAfter) <= surely)) return { candidates, fallback };
  }
  const where = profiles[0] && concentrationOf(profiles[0], result.maxAt?.coord ?? []);
  const scope = where
    ? where.text
    : `those of tokens and channels were not tried, since it has over ${MAX_PROFILE_LENGTH} of either`;
  const description = `no known kind of fault explains it; ${scope}`;
  return {
    candidates,
    fallback: { ...fallback, description, concentration: where?.concentration, hint: yield* emptyAddendHint(subject) },
  };
}

/** The searches in order of precedence. Each starts once those before it have run, and may use what they left. */
function* searches(
  subject: Subject,
  matrices: readonly TokenMatrix[],
  profiles: TokenProfile[],
): Generator<Work<Candidate[]>> {
  const { x, y, measured } = subject;
  const shards: ShardCandidates = { swapped: [], bad: [], lastResort: [] };
  function* wholeShards(): Work<Candidate[]> {
    for (const side of SIDES.toReversed()) yield* shardCandidates(subject, side, shards);
    return [...shards.swapped, ...shards.bad];
  }
  function* shifts(matrix: TokenMatrix): Work<Candidate[]> {
    const profile = yield* profileTokens(matrix);
    profiles.push(profile);
    return yield* shiftCandidates(subject, profile);
  }
  function* localFaults(): Work<Candidate[]> {
    yield;
    // Without dims, the second reading's "tokens" may as well be heads.
    const badTokens = profiles[0] ? badTokenCandidates(subject, profiles[0]) : [];
    return [...badTokens, ...shards.lastResort];
  }
  yield wholeShards();
  yield addendCandidates(subject);
  for (const matrix of matrices) yield zeroedCandidates(subject, matrix);
  yield affineCandidates(subject);
  // After scale, since a tiny factor also leaves values near 0.
  if (y.computed) for (const matrix of matrices) yield zeroedCandidates(subject, matrix, residueOfSum(subject));
  yield transposedCandidates(x, y, measured.relDiff, measured.maxAt?.index);
  for (const matrix of matrices) yield shifts(matrix);
  for (const profile of profiles) yield channelCandidates(subject, profile);
  yield localFaults();
}

function nonFinite({ totals, finiteRelDiff }: Measurement, shape: readonly number[]): Diagnosis | undefined {
  if (!totals.firstNonFinite) return undefined;
  const { index, x, y } = totals.firstNonFinite;
  const side = Number.isFinite(x) ? "target" : Number.isFinite(y) ? "baseline" : "both";
  const [value, coord] = [String(side === "baseline" ? x : y), coordinatesOf(index, shape)];
  const description = `${side === "both" ? "both runs hold" : `the ${side} holds`} ${count(totals.nonFiniteCount, "NaN or Inf", "NaNs or Infs")}, first ${value} at ${formatShape(coord)}`;
  return {
    kind: "non_finite",
    side,
    value,
    coord,
    count: totals.nonFiniteCount,
    description,
    errorBefore: toJsonNumber(NaN),
    errorAfter: finiteRelDiff,
  };
}

/** Copies that differ are a fact, whatever the rest of the error is. */
function replicaFault({ replicaChecks = [], relDiff }: TensorResult): Diagnosis | undefined {
  const failed = replicaChecks.filter(({ passed }) => !passed);
  const poisoned = failed.find(({ difference }) => difference?.relDiff === "NaN");
  const check = poisoned ?? failed[0];
  if (!check) return undefined;
  const { side, axis, axisRank, difference } = check;
  const found = {
    side,
    coord: difference?.maxAt?.coord ?? [],
    errorBefore: difference?.relDiff ?? null,
    errorAfter: relDiff,
  };
  const copy = `the ${side}'s copy on ${axis} rank ${axisRank}`;
  if (poisoned) {
    const value = String(difference?.maxAt?.target);
    return {
      kind: "non_finite",
      ...found,
      value,
      count: check.nonFiniteCount ?? 1,
      description: `${copy} holds ${value} at ${formatShape(found.coord)}`,
    };
  }
  const description = `${copy} differs from the first copy${difference ? `, most at ${formatShape(found.coord)}` : " in shape"}`;
  return { kind: "replica_differs", ...found, axis, axisRank, description };
}
