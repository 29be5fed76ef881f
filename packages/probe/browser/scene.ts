import type { RankEntry } from "../src/model/merged-step.ts";
import { isModuleKey } from "../src/model/module-key.ts";
import { type Schedule, savesAt } from "../src/model/schedule.ts";
import type { Outline, PhaseOutline, ViewerPage } from "../src/model/viewer-data.ts";
import type { Save, Side } from "./side.ts";
import type { View } from "./view-state.ts";

/** What the parts of the page draw from. */
export interface Scene {
  readonly page: ViewerPage;
  readonly view: View;
  /** As they were loaded. While the next step is on its way, these are still of the last, and say so. */
  readonly sides: readonly Side[];
  /** By run. Empty until they have arrived. */
  readonly outlines: readonly Outline[];
}

export function outlineOf({ outlines }: Scene, { run, phase }: Side): PhaseOutline | undefined {
  return outlines[run]?.phases[phase];
}

/** A key's saves before and after the one that is shown, of those that the page can open. */
export function savesAround(
  scene: Scene,
  side: Side,
  key: string,
): { previous: number | undefined; next: number | undefined } {
  const [steps, schedules] = [scene.page.runs[side.run]?.steps[side.phase] ?? [], schedulesOf(scene, side, key)];
  const shown = side.saves.get(key)?.step ?? side.step;
  return {
    previous: steps.findLast((step) => step < shown && savesAt(schedules, step)),
    next: steps.find((step) => step > side.step && savesAt(schedules, step)),
  };
}

function schedulesOf(scene: Scene, side: Side, key: string): Schedule[] {
  return outlineOf(scene, side)?.schedules.filter(({ keys }) => keys.includes(key)) ?? [];
}

/** The ranks that save this key at other steps or were found silent, and have not saved it here. */
export function missingRanks(scene: Scene, side: Side, { key, step, entries }: Save): number[] {
  const writers =
    side.rank === undefined ? outlineOf(scene, side)?.keys.find((one) => one.key === key)?.ranks : [side.rank];
  const usual = isModuleKey(key) ? [] : (writers ?? []);
  const silent = (scene.outlines[side.run]?.verdict.findings ?? [])
    .filter(({ kind, phase, steps }) => kind === "silent_rank" && phase === side.phase && steps.includes(step))
    .flatMap(({ ranks }) => ranks);
  const expected = new Set([...usual, ...silent.filter((rank) => rank === (side.rank ?? rank))]);
  const present = new Set(entries.map(({ rank }) => rank));
  return [...expected].filter((rank) => !present.has(rank)).sort((a, b) => a - b);
}

export function isAbandoned({ outlines }: Scene, { run }: Side, { step }: Save, entry: RankEntry): boolean {
  return (outlines[run]?.verdict.abandoned ?? []).some(
    ({ firstStep, lastStep, endedAtMs }) =>
      step >= firstStep && step <= lastStep && (entry.savedAtMs ?? Infinity) <= endedAtMs,
  );
}

export function rankName(scene: Scene, side: Side, save: Save, entry: RankEntry): string {
  if (isAbandoned(scene, side, save, entry)) return `rank ${entry.rank}, an abandoned attempt`;
  return `rank ${entry.rank}${entry.superseded ? ", an earlier save" : ""}`;
}

export function isWiped({ sides, view }: Scene): boolean {
  return sides.length > 1 && view.layout !== "beside";
}
