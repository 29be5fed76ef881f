import { formatNumber } from "../../model/format-number.ts";
import type { ComparedPair, Failure } from "../rule.ts";

/** `threshold`: the whole tensor's difference is above the threshold. */
export function aboveThreshold({ measured, withinThreshold, predicate }: ComparedPair): Failure | undefined {
  if (!measured || withinThreshold) return undefined;
  return {
    reason: "threshold",
    message: `rel_diff is ${formatNumber(measured.relDiff)}, and ${predicate.text} does not hold`,
  };
}
