import { getOrSet } from "@diag/stats";
import { digestStep, type Sighting, type StepDigest } from "../analyse/steps/digest.ts";
import type { Fault } from "../model/fault.ts";
import type { MergedKey, MergedStep, RankEntry } from "../model/merged-step.ts";
import type { Appearance } from "../model/record.ts";
import { slotName } from "../model/slots.ts";
import type { Slot } from "./rule.ts";
import { RULES } from "./table.ts";

/** A step's digest, with all that can be seen to be wrong from that step alone. */
export function judgeStep(merged: MergedStep, sighting?: Sighting): StepDigest {
  return digestStep(merged, merged.keys.flatMap(faultsOf), sighting);
}

function faultsOf(merged: MergedKey): Fault[] {
  const { key, entries } = merged;
  const inPictures = (some: readonly RankEntry[]): Fault[] =>
    slotsOf(key, some).flatMap((slot) => RULES.flatMap((rule) => rule.inSlot?.(slot) ?? []));
  const inEarlierSaves = entries
    .filter(({ superseded }) => superseded)
    .flatMap((entry) => inPictures([entry]))
    .map(
      (fault): Fault => ({ ...fault, kind: "earlier_save", message: `${fault.message} in a save that was repeated` }),
    );
  const faults = [
    ...RULES.flatMap((rule) => rule.inKey?.(merged) ?? []),
    ...inPictures(entries.filter(({ superseded }) => !superseded)),
    ...inEarlierSaves,
  ];
  return faults.filter(({ ranks }) => ranks.length > 0);
}

function slotsOf(key: string, entries: readonly RankEntry[]): Slot[] {
  const slots = new Map<string, Map<number, Appearance[]>>();
  for (const { rank, items } of entries) {
    for (const item of items) {
      // Masks are often empty, or the same everywhere.
      if (item.type === "array" || !item.appearance || item.dtype === "bool") continue;
      const slot = getOrSet(slots, slotName(key, item.path), () => new Map());
      // Class masks are mostly background, so a sample of their pixels makes them look alike.
      getOrSet(slot, rank, () => []).push(item.classes ? { ...item.appearance, sample: "" } : item.appearance);
    }
  }
  return [...slots].map(([name, byRank]) => ({ key, name, byRank }));
}
