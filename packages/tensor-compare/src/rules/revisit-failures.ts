import { isDiagError } from "@diag/calls";
import type { Bundle } from "../analyse/align/bundles.ts";
import type { MatchedRuns } from "../analyse/align/matched-runs.ts";
import { measureAligned, prepareBundle } from "../analyse/align/prepare-bundle.ts";
import { addPercentiles, dueForPercentiles } from "../analyse/describe/add-percentiles.ts";
import { neighboursOf } from "../analyse/faults/neighbours.ts";
import type { Evidence } from "../model/diagnosis.ts";
import type { TensorResult } from "../model/tensor-result.ts";
import type { Work } from "../model/work.ts";
import { investigate } from "./investigate.ts";
import type { Findings } from "./weigh/weigh-errors.ts";

/** Reads the first failures again: for their percentiles, and the suspects for evidence of what happened to them. */
export function* revisitFailures(
  matched: MatchedRuns,
  bundles: readonly Bundle[],
  results: readonly TensorResult[],
  suspects: readonly number[],
): Work<Findings> {
  const due = new Set(dueForPercentiles(results));
  const findings = new Map<number, Evidence>();
  for (const [index, result] of results.entries()) {
    const bundle = bundles[index];
    if (!bundle || (!suspects.includes(index) && !due.has(result))) continue;
    try {
      const prepared = yield* prepareBundle(bundle, matched.settings, matched.context);
      if (prepared.kind !== "tensors") continue;
      if (due.has(result)) yield* addPercentiles(result, prepared.aligned);
      if (!suspects.includes(index)) continue;
      const measured =
        matched.measuredFailures.get(bundle) ?? (yield* measureAligned(prepared.aligned, matched.settings.equalNan));
      const neighbours = () => neighboursOf(matched, bundle, prepared.aligned.views.target);
      findings.set(index, yield* investigate(prepared.aligned, measured, result, neighbours));
    } catch (error) {
      // A file that cannot be read has its verdict already.
      if (!isDiagError(error)) throw error;
    } finally {
      matched.release();
    }
  }
  return findings;
}
