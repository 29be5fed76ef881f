import { getOrSet } from "@diag/stats";
import type { Fault } from "../model/fault.ts";
import type { MergedKey, RankEntry } from "../model/merged-step.ts";
import type { Appearance } from "../model/record.ts";
import { slotName } from "../model/slots.ts";
import type { Slot } from "./rule.ts";
import { RULES } from "./table.ts";

/** All that can be seen to be wrong with a key from one step alone. */
export function faultsOf({ key, entries }: MergedKey): Fault[] {
  const inPictures = (some: readonly RankEntry[]): Fault[] =>
    slotsOf(key, some).flatMap((slot) => RULES.flatMap((rule) => rule.inSlot?.(slot) ?? []));
  const inValues = (some: readonly RankEntry[]): Fault[] => RULES.flatMap((rule) => rule.inKey?.(key, some) ?? []);
  const dated = (faults: readonly Fault[], some: readonly RankEntry[]): Fault[] =>
    faults
      .filter(({ ranks }) => ranks.length > 0)
      .map((fault) => ({ ...fault, savedAtMs: some.find(({ rank }) => rank === fault.ranks[0])?.savedAtMs }));
  const current = entries.filter(({ superseded }) => !superseded);
  const inEarlierSaves = entries
    .filter(({ superseded }) => superseded)
    .flatMap((entry) => dated([...inValues([entry]), ...inPictures([entry]).map(asEarlierSave)], [entry]));
  return [...dated([...inValues(current), ...inPictures(current)], current), ...inEarlierSaves];
}

function asEarlierSave(fault: Fault): Fault {
  return { ...fault, kind: "earlier_save", message: `${fault.message} in a save that was repeated` };
}

function slotsOf(key: string, entries: readonly RankEntry[]): Slot[] {
  const slots = new Map<string, Map<number, Appearance[]>>();
  const ofClasses = new Set<string>();
  for (const { rank, items } of entries) {
    for (const item of items) {
      // Masks are often empty, or the same everywhere.
      if (item.type === "array" || !item.appearance || item.dtype === "bool") continue;
      const slot = getOrSet(slots, slotName(key, item.path), () => new Map());
      if (item.classes) ofClasses.add(slotName(key, item.path));
      // Class masks are mostly background, so a sample of their pixels makes them look alike.
      getOrSet(slot, rank, () => []).push(item.classes ? { ...item.appearance, sample: "" } : item.appearance);
    }
  }
  return [...slots].map(([name, byRank]) => ({ key, name, byRank, isOfClasses: ofClasses.has(name) }));
}
