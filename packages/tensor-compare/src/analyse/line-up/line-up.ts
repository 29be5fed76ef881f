import { once } from "../../model/once.ts";
import type { Settings } from "../../model/options/settings.ts";
import { mapPair, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import type { Run } from "../../model/run.ts";
import type { Bundle, Matching } from "../align/bundles.ts";
import { loadSide } from "../align/load-side.ts";
import { type LineUp, sideWithChannelsLast } from "./fit-shapes.ts";
import { mergeCalls, planSteps } from "./join-steps.ts";
import { masksOf } from "./masks.ts";
import { pairNames } from "./pair-names.ts";
import { firstView } from "./unit.ts";
import { mixesConv1d } from "./weight-layouts.ts";

// A network's layout shows within its first layers.
const LAYOUT_SAMPLE = 64;

/** Whether anything may be inferred. Two runs from SGLang's dumper are compared as its comparator would. */
export function isOpenToInference(runs: Pair<Run>, { asSglang }: Settings): boolean {
  const isSglang = ({ layout, entries }: Run): boolean =>
    layout === "forward_hook" || loadSide(entries.slice(0, 4), undefined).files.some(({ meta }) => meta.framework);
  return !asSglang && !SIDES.every((side) => isSglang(runs[side]));
}

/** Pairs what has different names, and finds out how the two runs lay out their tokens. */
export function lineUpRuns(
  runs: Pair<Run>,
  { bundles: given, entries }: Matching,
  settings: Settings,
): { bundles: readonly Bundle[]; lineUp: LineUp | undefined } {
  const keepsSteps = settings.tokenAligner !== undefined || settings.skipKeys.has("step");
  const steps = keepsSteps ? undefined : planSteps(entries);
  const bundles = pairNames(steps ? mergeCalls(given) : given, runs, settings.map);
  const channelsLast = once(() => bundles.slice(0, LAYOUT_SAMPLE).map(layoutOf).find(Boolean));
  const masksAt = masksOf(entries, steps !== undefined);
  return {
    bundles,
    lineUp: keepsSteps ? undefined : { steps, masksAt, channelsLast, mixesConv1d: once(() => mixesConv1d(bundles)) },
  };
}

function layoutOf(bundle: Bundle): SideName | undefined {
  const { baseline, target } = mapPair(bundle, (_, side) => firstView(bundle, side));
  return baseline && target && sideWithChannelsLast({ baseline, target });
}
