import { isCompared, type VerdictOptions } from "../../model/criteria.ts";
import { keyOf } from "../../model/experiment.ts";
import { METRIC } from "../../model/metric.ts";
import type { Comparison } from "../../model/report.ts";

/**
 * A worker's typical call leaves out its stalls, so the mean of its calls is judged too. Unless the user asked for
 * that metric, each candidate keeps one of the two: the mean where it alone shows harm, and otherwise the typical call.
 */
export function withStallsFolded(comparisons: Comparison[], criteria: VerdictOptions): Comparison[] {
  if (isCompared({ name: METRIC.wallMean, compared: false }, criteria)) return comparisons;
  const sideOf = ({ benchmark, candidate }: Comparison): string => keyOf(benchmark, candidate);
  const means = new Map(
    comparisons.filter(({ metric }) => metric === METRIC.wallMean).map((one) => [sideOf(one), one]),
  );
  return comparisons.flatMap((typical): Comparison[] => {
    if (typical.metric === METRIC.wallMean) return [];
    const mean = typical.metric === METRIC.wall && typical.verdict !== "slower" && means.get(sideOf(typical));
    if (!mean) return [typical];
    const mayBeSlower = mean.verdict === "inconclusive" && mean.ratio > 1 + mean.marginPercent / 100;
    const showsHarm = mean.verdict === "slower" || (mayBeSlower && typical.verdict !== "inconclusive");
    return [showsHarm ? { ...mean, inTail: true } : typical];
  });
}
