import { type AlignContext, createAlignContext } from "../align/align-bundle.ts";
import { type Bundle, type Matching, matchRuns } from "../align/bundles.ts";
import { inExecutionOrder } from "../align/execution-order.ts";
import { AUXILIARY_NAMES } from "../align/token-streams.ts";
import type { Pair } from "../model/pair.ts";
import type { Run } from "../model/run.ts";
import type { Measurement } from "../numerics/measure.ts";
import type { Config } from "../options/compare-options.ts";
import { compileSettings, type Settings } from "../options/settings.ts";
import { type RunInput, readRun } from "../read/read-run.ts";
import { areCheckpoints } from "./lone-tensor.ts";

/** Two runs, listed and matched. The same inputs give the same bundles in every thread and on every machine. */
export interface MatchedRuns {
  readonly settings: Settings;
  readonly runs: Pair<Run>;
  readonly matching: Matching;
  readonly context: AlignContext;
  readonly areCheckpoints: boolean;
  /** In execution order. */
  readonly bundles: readonly Bundle[];
  /** The baseline against the `noiseFrom` run. */
  readonly noise:
    | { readonly context: AlignContext; readonly settings: Settings; twinOf(bundle: Bundle): Bundle | undefined }
    | undefined;
  /** What this thread measured of the bundles that failed, so that diagnosis need not do it again. */
  readonly measuredFailures: Map<Bundle, Measurement>;
  /** Closes the files that are open. */
  release(): void;
}

export async function openMatchedRuns(inputs: Pair<RunInput>, config: Config): Promise<MatchedRuns> {
  const settings = await compileSettings(config);
  const runs = { baseline: await readRun(inputs.baseline, "baseline"), target: await readRun(inputs.target, "target") };
  const noiseRun = config.noiseFrom === undefined ? undefined : await readRun(config.noiseFrom, "noise run");
  const release = (): void => {
    for (const run of [runs.baseline, runs.target, noiseRun]) run?.release();
  };
  try {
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
      areCheckpoints: areCheckpoints(runs),
      bundles: inExecutionOrder(compared, runs),
      noise,
      measuredFailures: new Map(),
      release,
    };
  } finally {
    release();
  }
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
