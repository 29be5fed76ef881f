import type { Settings } from "../../model/options/settings.ts";
import type { Pair } from "../../model/pair.ts";
import type { Run } from "../../model/run.ts";
import type { Measurement } from "../numerics/measure.ts";
import { type AlignContext, createAlignContext } from "./align-bundle.ts";
import { type Bundle, type Matching, matchRuns } from "./bundles.ts";
import { inExecutionOrder } from "./execution-order.ts";
import { AUXILIARY_NAMES } from "./token-streams.ts";

/** Two runs, listed and matched. The same inputs give the same bundles in every thread and on every machine. */
export interface MatchedRuns {
  readonly settings: Settings;
  readonly runs: Pair<Run>;
  readonly matching: Matching;
  readonly context: AlignContext;
  /** In execution order. */
  readonly bundles: readonly Bundle[];
  /** The baseline against the `noiseFrom` run. */
  readonly noise:
    | { readonly context: AlignContext; readonly settings: Settings; twinOf(bundle: Bundle): Bundle | undefined }
    | undefined;
  /** What this thread measured of the bundles that failed, so that diagnosis need not do it again. */
  readonly measuredFailures: Map<Bundle, Measurement>;
  /** Frees what the last tensor needed. */
  release(): void;
}

export function pairUp(runs: Pair<Run>, noiseRun: Run | undefined, settings: Settings): MatchedRuns {
  const release = (): void => {
    for (const run of [runs.baseline, runs.target, noiseRun]) run?.release();
  };
  const matching = matchRuns(runs, settings);
  const context = createAlignContext(matching, settings);
  const compared = context.tokenPlan
    ? matching.bundles.filter(({ name }) => !AUXILIARY_NAMES.has(name))
    : matching.bundles;
  const noise = noiseRun && matchNoise({ baseline: runs.baseline, target: noiseRun }, settings);
  return {
    settings,
    runs,
    matching,
    context,
    bundles: inExecutionOrder(compared, runs),
    noise,
    measuredFailures: new Map(),
    release,
  };
}

/** The noise run is another baseline, so the baseline's rules hold for it. */
function matchNoise(runs: Pair<Run>, base: Settings): MatchedRuns["noise"] {
  const renames = base.renames
    .filter(({ side }) => side !== "target")
    .map((rule) => ({ ...rule, side: "both" as const }));
  const settings: Settings = { ...base, filter: undefined, renames, dimsFor: (name) => base.dimsFor(name, "baseline") };
  const matching = matchRuns(runs, settings);
  const byFirstFile = new Map(matching.bundles.map((bundle) => [bundle.baseline[0]?.label, bundle]));
  return {
    settings,
    context: createAlignContext(matching, settings),
    twinOf: (bundle) => byFirstFile.get(bundle.baseline[0]?.label),
  };
}
