import { toJsonNumber } from "@diag/calls";
import { count } from "@diag/terminal";
import type { Candidate, Diagnosis } from "../../model/diagnosis.ts";
import { coordinatesOf, formatShape } from "../../model/view.ts";
import type { FailedPair } from "../rule.ts";

/** `non_finite`: where the first NaN or Inf is. */
export function firstNonFinite({ aligned, measured }: FailedPair): Candidate[] {
  if (!measured?.totals.firstNonFinite) return [];
  const { totals, finiteRelDiff } = measured;
  const { index, x, y } = measured.totals.firstNonFinite;
  const side = Number.isFinite(x) ? "target" : Number.isFinite(y) ? "baseline" : "both";
  const [value, coord] = [String(side === "baseline" ? x : y), coordinatesOf(index, aligned.views.target.shape)];
  const description = `${side === "both" ? "both runs hold" : `the ${side} holds`} ${count(totals.nonFiniteCount, "NaN or Inf", "NaNs or Infs")}, first ${value} at ${formatShape(coord)}`;
  const diagnosis: Diagnosis = {
    kind: "non_finite",
    side,
    value,
    coord,
    count: totals.nonFiniteCount,
    description,
    errorBefore: toJsonNumber(NaN),
    errorAfter: finiteRelDiff,
  };
  return [{ diagnosis, certain: true }];
}
