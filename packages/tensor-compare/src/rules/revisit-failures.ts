import { isDiagError } from "@diag/calls";
import type { Bundle } from "../analyse/align/bundles.ts";
import type { MatchedRuns } from "../analyse/align/matched-runs.ts";
import { measureAligned, prepareBundle } from "../analyse/align/prepare-bundle.ts";
import { addPercentiles, dueForPercentiles } from "../analyse/describe/add-percentiles.ts";
import type { Evidence } from "../model/diagnosis.ts";
import type { TensorResult } from "../model/tensor-result.ts";
import type { Work } from "../model/work.ts";
import { investigate, unexplained } from "./investigate.ts";

/** Reads the first failures again: for their percentiles, and the very first for evidence of what happened to it. */
export function* revisitFailures(
  matched: MatchedRuns,
  bundles: readonly Bundle[],
  results: readonly TensorResult[],
): Work<Evidence | undefined> {
  const first = matched.settings.diagnose ? results.find(({ status }) => status === "failed") : undefined;
  const due = new Set(dueForPercentiles(results));
  let evidence: Evidence | undefined = first && { candidates: [], fallback: unexplained(first) };
  for (const [index, result] of results.entries()) {
    const bundle = bundles[index];
    if (!bundle || (result !== first && !due.has(result))) continue;
    try {
      const prepared = yield* prepareBundle(bundle, matched.settings, matched.context);
      if (prepared.kind !== "tensors") continue;
      if (due.has(result)) yield* addPercentiles(result, prepared.aligned);
      if (result !== first) continue;
      const measured =
        matched.measuredFailures.get(bundle) ?? (yield* measureAligned(prepared.aligned, matched.settings.equalNan));
      evidence = yield* investigate(prepared.aligned, measured, result);
    } catch (error) {
      // A file that cannot be read has its verdict already.
      if (!isDiagError(error)) throw error;
    } finally {
      matched.release();
    }
  }
  return evidence;
}
