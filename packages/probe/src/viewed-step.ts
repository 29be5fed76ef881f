import { groupBy } from "@diag/stats";
import type { Fault } from "./model/fault.ts";
import type { MergedKey, MergedStep, RankEntry } from "./model/merged-step.ts";
import type { Item } from "./model/record.ts";
import { slotName } from "./model/slots.ts";
import type { ViewedStep } from "./model/viewer-data.ts";
import { faultsOf } from "./rules/judge-step.ts";

/** A step, with the items that show each of its faults. The rules themselves are asked, so the page agrees with `check`. */
export function viewedStep(merged: MergedStep): ViewedStep {
  const culprits = merged.keys.flatMap((key) =>
    [...groupBy(faultsOf(key), ({ kind }) => kind)].map(([kind, faults]) => {
      const ranks = new Set(faults.flatMap((fault) => fault.ranks));
      const entries = key.entries.filter(({ rank }) => ranks.has(rank));
      const items =
        kind === "identical_ranks" ? sharedItems(entries) : entries.flatMap((one) => ownItems(key, one, kind));
      return { key: key.key, kind, files: items.map(({ file }) => file) };
    }),
  );
  return { ...merged, culprits };
}

/** Those that have the fault by themselves, or for the faults of a batch, together with their slot. */
function ownItems(key: MergedKey, entry: RankEntry, kind: Fault["kind"]): Item[] {
  const isOfBatch = kind === "blank" || kind === "collapsed";
  const parts = groupBy(entry.items, ({ path, file }) => (isOfBatch ? slotName(key.key, path) : file));
  const hasFault = (items: Item[]): boolean =>
    faultsOf({ ...key, entries: [{ ...entry, nonFinite: 0, items }] }).some((fault) => fault.kind === kind);
  return [...parts.values()].filter(hasFault).flat();
}

function sharedItems(entries: readonly RankEntry[]): Item[] {
  const pictures = entries.flatMap(({ key, rank, items, superseded }) =>
    items.flatMap((item) =>
      superseded || item.type === "array" || !item.appearance || item.appearance.blank
        ? []
        : { rank, item, look: slotName(key, item.path) + item.appearance.hash },
    ),
  );
  return [...groupBy(pictures, ({ look }) => look).values()]
    .filter((same) => same.some(({ rank }) => rank !== same[0].rank))
    .flatMap((same) => same.map(({ item }) => item));
}
