import { formatNumber } from "../../model/format-number.ts";
import type { ComparedPair, Failure } from "../rule.ts";

/**
 * `replica_differs`: one run's copies of a tensor differ. Only the first is compared with the other run, so the rest
 * must equal it.
 */
export function copiesDiffer({ replicaChecks }: ComparedPair): Failure | undefined {
  const check = replicaChecks.find(({ passed }) => !passed);
  if (!check) return undefined;
  const how = check.difference ? `by up to ${formatNumber(check.difference.maxAbsDiff)}` : "in shape";
  return {
    reason: "replica_differs",
    message: `the ${check.side}'s copy on ${check.axis} rank ${check.axisRank} differs from the first ${how}`,
  };
}
