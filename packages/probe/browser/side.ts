import { at, distinctAscending } from "@diag/stats";
import type { MergedKey } from "../src/model/merged-step.ts";
import type { Phase } from "../src/model/record.ts";
import { lastSave, savesAt } from "../src/model/schedule.ts";
import { dataName, type Outline, type ViewedStep, type ViewerPage } from "../src/model/viewer-data.ts";
import { loadData } from "./load.ts";
import { nearestIndex, type Position } from "./position.ts";
import { numberIn, type View } from "./view-state.ts";

// Keys that were last saved at still other steps get a button that leads there.
const MAX_LOADED_STEPS = 8;

/** A run at a step. A comparison has two. */
export interface Viewpoint {
  /** What tells it from the other side. */
  readonly name: string;
  readonly run: number;
  readonly phase: Phase;
  readonly step: number;
  /** Where ranks are compared, the one that it shows. */
  readonly rank?: number;
}

/** A key as it was saved at `step`. */
export interface Save extends MergedKey, Pick<ViewedStep, "step" | "culprits"> {}

export interface Side extends Viewpoint {
  /** Each key's last save up to the step, so that pictures stay while numbers go on. */
  readonly saves: ReadonlyMap<string, Save>;
  /** What could not be read of those saves. */
  readonly doubts: readonly string[];
}

export function viewpointsOf({ runs }: ViewerPage, { phase, step, steps }: Position, view: View): Viewpoint[] {
  const here = { name: "", run: 0, phase, step };
  if (view.against === "run") return runs.map(({ name }, run) => ({ ...here, run, name: runName(runs, name, run) }));
  if (view.against === "rank") {
    const ranks = [numberIn(view.leftRank, 0), numberIn(view.rightRank, 1)];
    return ranks.map((rank) => ({ ...here, rank, name: `rank ${rank}` }));
  }
  if (!view.against) return [here];
  const other = at(steps, nearestIndex(steps, numberIn(view.against, step)));
  return [step, other].map((one) => ({ ...here, step: one, name: `step ${one}` }));
}

/** Two runs are often folders of the same name. */
export function runName(runs: ViewerPage["runs"], name: string, run: number): string {
  return runs[0]?.name === runs[1]?.name ? `${name} (${run + 1})` : name;
}

/** The steps that hold the keys' last saves, ascending. */
export function stepsToLoad(page: ViewerPage, outline: Outline | undefined, { run, phase, step }: Viewpoint): number[] {
  const {
    steps: { [phase]: steps = [] },
    start,
  } = at(page.runs, run);
  const newest = steps.findLast((one) => one <= step);
  const schedules = outline?.phases[phase]?.schedules ?? [];
  const lastByKey = new Map<string, number>();
  for (const schedule of schedules) {
    // An export may lack the very last one.
    const saved = lastSave([schedule], step);
    const last = saved === undefined ? undefined : steps.findLast((one) => one <= saved && savesAt([schedule], one));
    if (last === undefined) continue;
    for (const key of schedule.keys) lastByKey.set(key, Math.max(last, lastByKey.get(key) ?? -1));
  }
  // The newest pictures are known before the outline is.
  const pictures = start?.phase === phase && start.step <= step ? [start.step] : [];
  const earlier = distinctAscending(lastByKey.values());
  // Another run's nearest step may be of an attempt that it abandoned.
  const own = newest === step || (newest !== undefined && !outline) ? [newest] : [];
  return distinctAscending([...earlier.slice(-MAX_LOADED_STEPS), ...pictures, ...own]);
}

export async function loadSide(page: ViewerPage, viewpoint: Viewpoint, steps: readonly number[]): Promise<Side> {
  const { run, phase, rank } = viewpoint;
  const loaded = await Promise.all(
    steps.map((step) => loadData<ViewedStep>(page, run, dataName.step(run, phase, step))),
  );
  const saves = loaded.flatMap(({ step, keys, culprits }) =>
    keys.map((merged) => {
      const entries = merged.entries.filter((entry) => rank === undefined || entry.rank === rank);
      return [merged.key, { ...merged, entries, step, culprits }] as const;
    }),
  );
  const doubts = loaded.flatMap(({ step, dropped, warnings }) => [
    ...(dropped > 0 ? [`The writers dropped ${dropped} values at or before step ${step}.`] : []),
    ...warnings.map(({ message }) => message),
  ]);
  return { ...viewpoint, saves: new Map(saves), doubts };
}
