import type { Statistics } from "../../analyse/numerics/measure.ts";
import type { ComparedPair, Failure } from "../rule.ts";

/**
 * `non_finite`: a NaN, or an infinity without its equal on the other side. `--equal-nan` lets NaNs in the same places
 * agree.
 */
export function nonFiniteValues({ measured, withinThreshold }: ComparedPair): Failure | undefined {
  if (!measured || withinThreshold || measured.totals.nonFiniteCount === 0) return undefined;
  const { x, y } = measured;
  const counts = ({ nanCount, infCount }: Statistics): string => `${nanCount} NaN and ${infCount} Inf`;
  const advice = x.nanCount > 0 && x.nanCount === y.nanCount ? "; --equal-nan lets NaNs in the same places agree" : "";
  return { reason: "non_finite", message: `the baseline has ${counts(x)}, the target ${counts(y)}${advice}` };
}
