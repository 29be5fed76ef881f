import type { Aligned } from "../analyse/align/align-bundle.ts";
import { tokenMatrices } from "../analyse/align/token-matrix.ts";
import { looksLikeRounding } from "../analyse/faults/error-texture.ts";
import { roundingFloor } from "../analyse/faults/noise-floor.ts";
import type { Subject } from "../analyse/faults/subject.ts";
import { concentrationOf, profileTokens } from "../analyse/faults/token-profile.ts";
import { type Measurement, safeScale } from "../analyse/numerics/measure.ts";
import { MAX_PROFILE_LENGTH } from "../analyse/numerics/workspace.ts";
import type { Candidate, Diagnosis, Evidence } from "../model/diagnosis.ts";
import { isParameter } from "../model/names.ts";
import { SIDES } from "../model/pair.ts";
import type { TensorResult } from "../model/tensor-result.ts";
import { settle, type Work } from "../model/work.ts";
import { emptyAddendHint } from "./diagnoses/addends.ts";
import { sparedPositionHint } from "./diagnoses/late-positions.ts";
import { lowRankHint } from "./diagnoses/low-rank.ts";
import { FACTS, SEARCHES } from "./table.ts";

export function unexplained({ message = "", relDiff }: TensorResult): Diagnosis & { kind: "unexplained" } {
  return { kind: "unexplained", description: message, errorBefore: relDiff, errorAfter: null };
}

/** Tries every kind of fault on a failed tensor, and measures what undoing each would leave. */
export function* investigate(
  aligned: Aligned,
  measured: Measurement | undefined,
  result: TensorResult,
  neighbours: Subject["neighbours"],
): Work<Evidence> {
  const { baseline: x, target: y } = aligned.views;
  const fallback = unexplained(result);

  for (const fact of FACTS) {
    const candidates = yield* settle(fact({ aligned, measured, result }));
    if (candidates.length > 0) return { candidates, fallback };
  }
  if (!measured) return { candidates: [], fallback };
  const largest = Math.max(measured.totals.x.largestMagnitude, measured.totals.y.largestMagnitude);
  // Where most tokens fail but the whole does not, undoing a fault over the whole would prove nothing.
  const isHidden = result.withinThreshold && result.status === "failed" && result.reason !== "weight_changed";
  if (isHidden || measured.relDiff === 0 || safeScale(largest) !== 1) return { candidates: [], fallback };

  const subject: Subject = {
    aligned,
    x,
    y,
    measured,
    neighbours,
    isWeight: isParameter(result.name),
    floor: roundingFloor(SIDES.map((side) => aligned.unsharded[side].dtype)),
    matrices: tokenMatrices(aligned.views, aligned.names, aligned.fitted?.sequenceLengths).filter(
      (matrix) => Math.max(matrix.tokenCount, matrix.channelCount) <= MAX_PROFILE_LENGTH,
    ),
  };
  const candidates: Candidate[] = [];
  for (const search of SEARCHES) {
    const found = yield* search(subject);
    candidates.push(...found);
    // One that leaves only rounding is sure to be chosen, so no later one is needed.
    const surely = Math.min(subject.floor, measured.relDiff / 1000);
    if (found.some(({ diagnosis }) => Number(diagnosis.errorAfter) <= surely)) return { candidates, fallback };
  }
  const [likeliest] = subject.matrices;
  const where =
    likeliest && concentrationOf(yield* profileTokens(likeliest), result.maxAt?.coord ?? [], subject.isWeight);
  const scope = where
    ? where.text
    : `those of tokens and channels were not tried, since it has over ${MAX_PROFILE_LENGTH} of either`;
  const known = result.reason === "weight_changed" ? result.message : "no known kind of fault explains it";
  const description = `${known}; ${scope}`;
  // What attention does to a position says nothing of a gradient, which flows from the last one to the first.
  const isGradient = result.name.startsWith("grad__");
  const hint =
    (yield* emptyAddendHint(subject)) ??
    (isGradient ? undefined : (lowRankHint(subject) ?? (yield* sparedPositionHint(subject))));
  return {
    candidates,
    fallback: { ...fallback, description, concentration: where?.concentration, hint },
    ...(result.status === "passed" && { looksLikeRounding: looksLikeRounding(aligned.views, measured.count) }),
  };
}
