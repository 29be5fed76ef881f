import type { Warning } from "@diag/calls";
import { addCounts } from "../../model/counts.ts";
import type { Fault } from "../../model/fault.ts";
import type { MergedStep, RankEntry } from "../../model/merged-step.ts";
import type { Omissions } from "../../model/omissions.ts";
import type { Counts, Item, Phase, Plain, ValueRange } from "../../model/record.ts";
import type { Reading } from "../../model/save.ts";
import { slotOf } from "../../model/slots.ts";

/** How many values the checks looked at. Clips count as pictures. */
export interface Tally {
  numbers: number;
  arrays: number;
  pictures: number;
}

/** How a step was found in the store. */
export interface Sighting {
  /** The ranks that have a record, readable or not. */
  readonly listedRanks: readonly number[];
  /** The media that its records name, and that is not there. */
  readonly missing: readonly Warning[];
}

/** What charts and checks need of a step's records. It is small, so that a whole run's fit in memory. */
export interface StepDigest extends Sighting, Omissions {
  readonly phase: Phase;
  readonly ranks: readonly number[];
  readonly worldSize: number;
  readonly hasMedia: boolean;
  readonly tally: Tally;
  /** Whether a rank has a batch, and whether several ranks have pictures. */
  readonly compared: { readonly withinRank: boolean; readonly acrossRanks: boolean };
  readonly readings: readonly Reading[];
  readonly counts: ReadonlyMap<string, Counts>;
  readonly ranges: readonly (readonly [slot: string, range: ValueRange])[];
  readonly faults: readonly Fault[];
}

export function digestStep(
  merged: MergedStep,
  faults: readonly Fault[],
  readings: readonly Reading[],
  sighting: Sighting = { listedRanks: merged.ranks, missing: [] },
): StepDigest {
  const { phase, step, ranks, worldSize, dropped, leftOut } = merged;
  const keys = merged.keys.map(({ key, entries }) => ({
    key,
    entries: entries.filter(({ superseded }) => !superseded),
  }));
  const entries = keys.flatMap((one) => one.entries);
  const ranges = new Map<string, readonly [string, ValueRange]>();
  for (const entry of entries) {
    for (const item of entry.items) {
      // Bytes and booleans are shown as they are, whatever floats share their key.
      if (item.type === "array" || item.colormap || !item.dtype.includes("float")) continue;
      const slot = slotOf(entry.key, item.path);
      ranges.set(slot + item.range, [slot, item.range]);
    }
  }
  const counted = keys.map(
    ({ key, entries: own }) => [key, addCounts(own.flatMap(({ counts }) => counts ?? []))] as const,
  );
  const saves = merged.keys.flatMap((one) => one.entries);
  const pictureCounts = keys.map((one) => one.entries.map(({ items }) => items.filter(isJudgedByLook).length));
  return {
    ...{ phase, step, ranks, worldSize, dropped, leftOut, readings, ...sighting },
    tally: tallyOf(saves),
    compared: {
      withinRank: pictureCounts.flat().some((pictures) => pictures > 1),
      acrossRanks: pictureCounts.some((byRank) => byRank.filter(Boolean).length > 1),
    },
    unseenClips: saves.flatMap(({ key, items }) =>
      items.flatMap((item) => (item.type === "array" || item.appearance ? [] : key)),
    ),
    hasMedia: entries.some(({ items }) => items.some(({ type }) => type !== "array")),
    counts: new Map(counted.filter(([, counts]) => counts.length > 0)),
    ranges: [...ranges.values()],
    faults,
    warnings: [
      ...merged.warnings,
      ...saves.flatMap(({ problem }) => (problem ? { code: "not_encoded", message: `${problem}.` } : [])),
    ],
  };
}

function isJudgedByLook(item: Item): boolean {
  return item.type !== "array" && item.appearance !== undefined && item.dtype !== "bool";
}

function tallyOf(entries: readonly RankEntry[]): Tally {
  const numbersOf = (value: Plain | undefined): number =>
    typeof value === "object" && value !== null
      ? Object.values(value).reduce((sum: number, child) => sum + numbersOf(child), 0)
      : Number(typeof value === "number");
  const items = entries.flatMap((entry) => entry.items);
  return {
    numbers: entries.reduce(
      (sum, { value, nonFinite = 0, problem }) => sum + numbersOf(value) + (problem ? 0 : nonFinite),
      0,
    ),
    arrays: items.filter(({ type }) => type === "array").length,
    pictures: items.filter((item) => item.type !== "array" && item.appearance).length,
  };
}
