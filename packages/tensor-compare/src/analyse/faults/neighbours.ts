import { isDiagError } from "@diag/calls";
import { elementCount } from "@diag/tensor-files";
import { labeller } from "../../model/tensor-result.ts";
import type { View } from "../../model/view.ts";
import { unshardSide } from "../align/align-bundle.ts";
import type { Bundle } from "../align/bundles.ts";
import { loadSide } from "../align/load-side.ts";
import type { MatchedRuns } from "../align/matched-runs.ts";
import { tensorSide } from "../align/prepare-bundle.ts";

// On either side. It spans several layers, and bounds the headers that a diagnosis reads.
const REACH = 128;

/** The baseline's tensors around `bundle` that are of the size of `like`, the nearest first. */
export function* neighboursOf(
  matched: MatchedRuns,
  bundle: Bundle,
  like: View,
): Generator<{ name: string; view: View }> {
  const { bundles, context, settings } = matched;
  const place = bundles.indexOf(bundle);
  for (let step = 1; step <= 2 * REACH; step++) {
    const other = bundles[place + (step % 2 === 1 ? step + 1 : -step) / 2];
    if (!other?.baseline[0] || other.baseline === bundle.baseline) continue;
    try {
      const loaded = loadSide(other.baseline, settings.dimsFor(other.name, "baseline"));
      const view = unshardSide(tensorSide(loaded), "baseline", context).steps[0]?.view;
      if (!view || view.shape.at(-1) !== like.shape.at(-1) || elementCount(view.shape) !== elementCount(like.shape))
        continue;
      yield { name: labeller([bundle, other])({ name: other.baseline[0].name, tags: other.tags }), view };
    } catch (error) {
      // Its own bundle reports it.
      if (!isDiagError(error)) throw error;
    }
  }
}
