import { fromJsonNumber, type Warning } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import { addCounts } from "../../model/counts.ts";
import type { Fault } from "../../model/fault.ts";
import type { MergedStep, RankEntry } from "../../model/merged-step.ts";
import type { Counts, Item, Phase, Plain, ValueRange } from "../../model/record.ts";
import { slotName, slotOf } from "../../model/slots.ts";

const NON_FINITE_TEXT = /^(NaN|-?Infinity)$/;

/** One number that each rank has at a step. */
export interface Measure {
  readonly key: string;
  readonly source: "number" | "array_mean" | "brightness";
  readonly ranks: number[];
  readonly values: number[];
}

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
  /** How long the step had then gone without a new record. */
  readonly quietMs: number;
  /** The media that its records name, and that is not there. */
  readonly missing: readonly Warning[];
}

/** What charts and checks need of a step. It is small, so that a whole run's fit in memory. */
export interface StepDigest extends Sighting {
  readonly phase: Phase;
  readonly step: number;
  readonly ranks: readonly number[];
  readonly worldSize: number;
  readonly dropped: number;
  readonly hasMedia: boolean;
  /** The longest wait between one rank's save and the next rank's. */
  readonly staggerMs: number;
  readonly tally: Tally;
  /** Whether a rank has a batch, and whether several ranks have pictures. */
  readonly compared: { readonly withinRank: boolean; readonly acrossRanks: boolean };
  /** Clips that were imported as they are, and never decoded. */
  readonly unseenClips: readonly string[];
  readonly leftOut: readonly string[];
  readonly ranksByKey: ReadonlyMap<string, readonly number[]>;
  /** By name. */
  readonly measures: ReadonlyMap<string, Measure>;
  readonly counts: ReadonlyMap<string, Counts>;
  readonly ranges: readonly (readonly [slot: string, range: ValueRange])[];
  readonly faults: readonly Fault[];
  readonly warnings: readonly Warning[];
}

export function digestStep(
  merged: MergedStep,
  faults: readonly Fault[],
  sighting: Sighting = { listedRanks: merged.ranks, quietMs: Infinity, missing: [] },
): StepDigest {
  const { phase, step, ranks, worldSize, dropped, leftOut } = merged;
  const keys = merged.keys.map(({ key, entries }) => ({
    key,
    entries: entries.filter(({ superseded }) => !superseded),
  }));
  const entries = keys.flatMap((one) => one.entries);
  const measures = new Map<string, Measure>();
  const ranges = new Map<string, readonly [string, ValueRange]>();
  for (const entry of entries) {
    for (const { name, source, value } of measuresOf(entry)) {
      const measure = getOrSet(measures, name, () => ({ key: entry.key, source, ranks: [], values: [] }));
      measure.ranks.push(entry.rank);
      measure.values.push(value);
    }
    for (const item of entry.items) {
      // Bytes and booleans are shown as they are, whatever floats share their key.
      if (item.type === "array" || !item.dtype.includes("float")) continue;
      const slot = slotOf(entry.key, item.path);
      ranges.set(slot + item.range, [slot, item.range]);
    }
  }
  const counted = keys.map(
    ({ key, entries: own }) => [key, addCounts(own.flatMap(({ counts }) => counts ?? []))] as const,
  );
  const saves = merged.keys.flatMap((one) => one.entries);
  const pictureCounts = keys.map((one) => one.entries.map(({ items }) => items.filter(isJudgedByLook).length));
  const times = merged.savedAtMs.toSorted((a, b) => a - b);
  return {
    ...{ phase, step, ranks, worldSize, dropped, leftOut, measures, ...sighting },
    staggerMs: times.reduce((most, time, index) => Math.max(most, time - (times[index - 1] ?? time)), 0),
    tally: tallyOf(saves),
    compared: {
      withinRank: pictureCounts.flat().some((pictures) => pictures > 1),
      acrossRanks: pictureCounts.some((byRank) => byRank.filter(Boolean).length > 1),
    },
    unseenClips: saves.flatMap(({ key, items }) =>
      items.flatMap((item) => (item.type === "array" || item.appearance ? [] : key)),
    ),
    hasMedia: entries.some(({ items }) => items.some(({ type }) => type !== "array")),
    ranksByKey: new Map(
      keys.map(({ key, entries: own }) => [key, own.length === ranks.length ? ranks : own.map(({ rank }) => rank)]),
    ),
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

interface Named {
  readonly name: string;
  readonly source: Measure["source"];
  readonly value: number;
}

function measuresOf({ key, value, items, counts, nonFinite }: RankEntry): Named[] {
  const bySlot = new Map<string, { source: Measure["source"]; values: number[] }>();
  for (const item of items) {
    const isScalar = item.type === "array" && item.shape.every((size) => size === 1);
    const source: Measure["source"] = item.type !== "array" ? "brightness" : isScalar ? "number" : "array_mean";
    // The colours of classes mean nothing.
    if (item.type !== "array" && item.classes) continue;
    const figure = item.type === "array" ? fromJsonNumber(item.mean ?? "NaN") : item.appearance?.brightness;
    if (figure === undefined) continue;
    const name = slotName(key, item.path) + { number: "", array_mean: " (mean)", brightness: " (brightness)" }[source];
    getOrSet(bySlot, name, () => ({ source, values: [] })).values.push(figure);
  }
  const mean = (values: readonly number[]): number => values.reduce((sum, one) => sum + one, 0) / values.length;
  return [
    // Categories are names, even when they are numbers.
    ...(counts ? [] : numbersIn(value ?? null, key, nonFinite !== undefined)),
    ...[...bySlot].map(([name, { source, values }]) => ({ name, source, value: mean(values) })),
  ];
}

/** A number, or those in a dict. Numbers in lists belong to samples, and are not followed from step to step. */
function numbersIn(value: Plain, name: string, hasNonFinite: boolean): Named[] {
  const isNumber =
    typeof value === "number" || (hasNonFinite && typeof value === "string" && NON_FINITE_TEXT.test(value));
  if (isNumber) return [{ name, source: "number", value: Number(value) }];
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([part, child]) => numbersIn(child, `${name}/${part}`, hasNonFinite));
}
