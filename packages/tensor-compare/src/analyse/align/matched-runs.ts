import { isParameter } from "../../model/names.ts";
import type { Settings } from "../../model/options/settings.ts";
import { mapPair, type Pair } from "../../model/pair.ts";
import type { Entry, Run } from "../../model/run.ts";
import { isOpenToInference, lineUpRuns } from "../line-up/line-up.ts";
import { withScalesApplied } from "../line-up/scaled-weights.ts";
import type { Measurement } from "../numerics/measure.ts";
import { type AlignContext, createAlignContext } from "./align-bundle.ts";
import { areBareTensors, type Bundle, type Matching, matchRuns } from "./bundles.ts";
import { inExecutionOrder } from "./execution-order.ts";
import { AUXILIARY_NAMES } from "./token-streams.ts";

/** Two runs, listed and matched. The same inputs give the same bundles in every thread and on every machine. */
export interface MatchedRuns {
  readonly settings: Settings;
  readonly runs: Pair<Run>;
  readonly matching: Matching;
  readonly context: AlignContext;
  /** Whether the runs are sets of weights, and not records of a pass through a model. */
  readonly areCheckpoints: boolean;
  readonly areBareTensors: boolean;
  /** Whether an error is judged by what explains it, since the user has set no limit. */
  readonly weighsErrors: boolean;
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

export function pairUp(given: Pair<Run>, noiseRun: Run | undefined, settings: Settings): MatchedRuns {
  const isOpen = isOpenToInference(given, settings);
  const runs = isOpen ? mapPair(given, withScalesApplied) : given;
  const release = (): void => {
    for (const run of [runs.baseline, runs.target, noiseRun]) run?.release();
  };
  const matching = matchRuns(runs, settings);
  const { bundles, lineUp } =
    isOpen || settings.map ? lineUpRuns(runs, matching, settings) : { ...matching, lineUp: undefined };
  const context = { ...createAlignContext(matching, settings), lineUp };
  const areCheckpoints = holdWeights(runs);
  release();
  const compared = context.tokenPlan ? bundles.filter(({ name }) => !AUXILIARY_NAMES.has(name)) : bundles;
  const noise = noiseRun && matchNoise({ baseline: runs.baseline, target: noiseRun }, settings);
  return {
    settings,
    runs,
    matching,
    context,
    bundles: inExecutionOrder(compared, runs),
    noise,
    measuredFailures: new Map(),
    areCheckpoints,
    areBareTensors: areBareTensors(runs),
    weighsErrors: isOpen && settings.threshold === undefined && settings.judgeTokens !== false && !noiseRun,
    release,
  };
}

const WEIGHTS_FILE = /^(model|pytorch_model|consolidated|checkpoint|ckpt)([-.]|_?\d)/i;

function holdWeights({ baseline, target }: Pair<Run>): boolean {
  const isWeight = ({ name, label }: Entry): boolean => isParameter(name) || WEIGHTS_FILE.test(label);
  return (
    [baseline, target].every(({ layout }) => layout !== "dumper" && layout !== "forward_hook") &&
    [baseline, target].some(({ entries }) => entries.some(isWeight))
  );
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
