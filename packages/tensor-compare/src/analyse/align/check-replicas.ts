import { sameNumbers } from "../../model/number-lists.ts";
import { SIDES } from "../../model/pair.ts";
import { REPLICA_TOLERANCE, type ReplicaCheck } from "../../model/tensor-result.ts";
import type { Work } from "../../model/work.ts";
import { describeDifference } from "../describe/describe.ts";
import { findMismatches } from "../numerics/exact.ts";
import { isExactType, measure } from "../numerics/measure.ts";
import { MAX_PERCENTILE_ELEMENTS, percentilesOf } from "../numerics/percentiles.ts";
import type { Aligned } from "./align-bundle.ts";

/** Compares each copy with the one that stands for it. */
export function* checkReplicas({ unsharded }: Aligned, details: boolean): Work<ReplicaCheck[]> {
  const checks: ReplicaCheck[] = [];
  for (const side of SIDES) {
    for (const { kept, copy, ...place } of unsharded[side].replicas) {
      if (!sameNumbers(kept.shape, copy.shape)) {
        checks.push({ side, ...place, passed: false });
        continue;
      }
      // A NaN in every copy is the tensor's fault, and not the copies'.
      const measured = yield* measure(kept, copy, { equalNan: true });
      const exact = isExactType(kept.dtype) ? yield* findMismatches(kept, copy, measured) : measured;
      const difference = describeDifference(exact, kept.shape);
      if (details && measured.count < MAX_PERCENTILE_ELEMENTS) {
        difference.absDiffPercentiles =
          measured.maxAbsDiff === 0 ? { 1: 0, 5: 0, 50: 0, 95: 0, 99: 0 } : (yield* percentilesOf(kept, copy)).absDiff;
      }
      checks.push({
        side,
        ...place,
        passed: exact.maxAbsDiff <= REPLICA_TOLERANCE,
        nonFiniteCount: measured.totals.nonFiniteCount || undefined,
        difference,
      });
    }
  }
  return checks;
}
