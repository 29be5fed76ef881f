import { MAX_LISTED_STEPS } from "../src/model/episode.ts";
import type { Finding } from "../src/model/results.ts";
import { zoomsLifted } from "./curve-zoom.ts";
import type { Scene } from "./scene.ts";
import type { Save, Side } from "./side.ts";
import { changeView, NO_MARK, type View } from "./view-state.ts";

/** A key, or with `layer` one number of its dict. */
export interface Subject {
  readonly key: string;
  readonly layer?: string | undefined;
  readonly isNumber?: boolean;
}

/** A finding cut up at its relapses, so that each part has its own first step, ranks and layer. */
export function spellsOf(finding: Finding): Finding[] {
  const { relapses = [] } = finding;
  return [finding, ...relapses].map(({ firstStep, ranks, layer }, nth) => {
    const next = relapses[nth];
    return { ...finding, firstStep, ranks, layer, lastStep: next ? next.goodSince - 1 : finding.lastStep };
  });
}

/** At any step, with each relapse by itself. */
export function findingsOn({ outlines }: Scene, side: Side, { key, layer, isNumber }: Subject): Finding[] {
  return (outlines[side.run]?.verdict.findings ?? [])
    .filter((one) => one.phase === side.phase && one.key === key)
    .flatMap(spellsOf)
    .filter((one) => !isNumber || (one.layer ?? undefined) === layer);
}

/** Those that hold at the save. A finding names only the ranks of its first step. */
export function findingsAt(scene: Scene, side: Side, subject: Subject, { step }: Save): Finding[] {
  return findingsOn(scene, side, subject).filter(({ firstStep, lastStep = firstStep, steps, ranks }) => {
    const isPastList = steps.length >= MAX_LISTED_STEPS && step > Number(steps.at(-1));
    const isWithin = step >= firstStep && step <= lastStep;
    return isWithin && (isPastList || steps.includes(step)) && (side.rank === undefined || ranks.includes(side.rank));
  });
}

/** The kinds of finding that each item of a save shows, by its file. */
export function faultyFiles(scene: Scene, side: Side, save: Save): Map<string, string[]> {
  const kinds = new Map<string, string[]>();
  const { rank: _, ...onAnyRank } = side;
  for (const { kind, firstStep, ranks } of findingsAt(scene, onAnyRank, save, save)) {
    // What is found over time, such as a frozen picture, is of all that its ranks saved.
    const ofRanks = save.entries.filter(({ rank }) => save.step === firstStep && ranks.includes(rank));
    const files =
      save.culprits.find((one) => one.key === save.key && one.kind === kind)?.files ??
      ofRanks.flatMap(({ items }) => items.map(({ file }) => file));
    for (const file of files) kinds.set(file, [...(kinds.get(file) ?? []), kind]);
  }
  return kinds;
}

/** On either side, so that both show the same ranks. */
export function faultyRanks(scene: Scene, key: string): Set<number> {
  const ranks = scene.sides.flatMap((side) => {
    const save = side.saves.get(key);
    const files = save && faultyFiles(scene, side, save);
    return save?.entries.flatMap(({ rank, items }) => (items.some(({ file }) => files?.has(file)) ? rank : [])) ?? [];
  });
  return new Set(ranks);
}

export function isChosen({ phase, key, kind }: Finding, view: View): boolean {
  return view.finding === kind && view.phase === phase && view.key === (key ?? undefined);
}

/** Goes to its first step, marks it, and lifts whatever would hide it. */
export function goToFinding({ phase, firstStep, key, layer, ranks, kind }: Finding, view: View): void {
  const mark = { key: key ?? undefined, number: layer ? `${key}/${layer}` : undefined, rank: ranks[0], finding: kind };
  const against = view.against === "rank" ? undefined : view.against;
  changeView(
    {
      phase,
      step: firstStep,
      ...NO_MARK,
      ...mark,
      ...zoomsLifted(view, phase, firstStep),
      search: undefined,
      zoom: undefined,
      against,
      layout: against && "beside",
    },
    "jump",
  );
}
