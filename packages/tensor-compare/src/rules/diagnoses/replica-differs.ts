import type { Candidate, Diagnosis } from "../../model/diagnosis.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { formatShape } from "../../model/view.ts";
import type { FailedPair } from "../rule.ts";

/** `replica_differs`: which copy differs. That is a fact, whatever the rest of the error is. */
export function replicaFault({ result }: FailedPair): Candidate[] {
  const diagnosis = diagnoseCopies(result);
  return diagnosis ? [{ diagnosis, certain: true }] : [];
}

function diagnoseCopies({ replicaChecks = [], relDiff }: TensorResult): Diagnosis | undefined {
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
