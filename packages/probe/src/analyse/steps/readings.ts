import { fromJsonNumber } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import type { LayoutBook } from "../../model/layout-book.ts";
import type { Entry, Item, Phase, Plain, ProbeRecord } from "../../model/record.ts";
import { type Column, numberColumn, type Reading } from "../../model/save.ts";
import { slotName } from "../../model/slots.ts";
import { contrastOf, distanceOf, levelsOf } from "../pixels/appearance.ts";

const NON_FINITE_TEXT = /^(NaN|-?Infinity)$/;
const SUFFIXES: Readonly<Record<Column["source"], string>> = {
  number: "",
  array_mean: " (mean)",
  peak: " (peak)",
  brightness: " (brightness)",
  contrast: " (contrast)",
  variety: " (variety)",
  fingerprint: " (content)",
};

type Figure = [source: Column["source"], value: number];

/** The figures of a record that are followed from step to step. */
export function readingOf(
  { phase, step }: { phase: Phase; step: number },
  record: ProbeRecord,
  book: LayoutBook,
): Reading {
  const { rank, writtenAtMs, writer, unscheduled, outOfOrder, entries } = record;
  const figures = entries.flatMap((entry) => [...numbersOfEntry(entry), ...figuresOfItems(entry)]);
  const layout = book.layoutOf(
    entries.map(({ key }) => key),
    figures.map(([column]) => column),
  );
  return {
    phase,
    step,
    rank,
    writtenAtMs,
    writer,
    unscheduled,
    outOfOrder,
    layout,
    values: figures.map(([, value]) => value),
  };
}

/** A number, or those in a dict. Numbers in lists belong to samples, and categories are names. */
export function numbersOfEntry({ key, value, counts, nonFinite }: Entry): [Column, number][] {
  const numbersIn = (node: Plain | undefined, path: readonly string[]): [Column, number][] => {
    const isNonFinite = nonFinite !== undefined && typeof node === "string" && NON_FINITE_TEXT.test(node);
    if (typeof node === "number" || isNonFinite) return [[numberColumn(key, path), Number(node)]];
    if (typeof node !== "object" || node === null || Array.isArray(node)) return [];
    return Object.entries(node).flatMap(([name, child]) => numbersIn(child, [...path, name]));
  };
  return counts ? [] : numbersIn(value, []);
}

/** Each is the mean over the items of a slot. NaN in an item is found from the item itself. */
function figuresOfItems({ key, items }: Entry): [Column, number][] {
  const bySlot = new Map<string, { column: Column; values: number[] }>();
  const earlier = new Map<string, Item>();
  for (const item of items) {
    const slot = slotName(key, item.path);
    const figures = [...figuresOf(item), ...looksOf(item, earlier.get(slot))];
    earlier.set(slot, item);
    for (const [source, value] of figures.filter(([, figure]) => Number.isFinite(figure))) {
      const name = slot + SUFFIXES[source];
      getOrSet(bySlot, name, () => ({ column: { key, name, source }, values: [] })).values.push(value);
    }
  }
  return [...bySlot.values()].map(({ column, values }) => [
    column,
    values.reduce((sum, one) => sum + one / values.length, 0),
  ]);
}

/** A picture's contrast, and how unlike the one before it in the batch it is. */
function looksOf(item: Item, neighbour: Item | undefined): Figure[] {
  const [own, other] = [item, neighbour].map((one) =>
    one && one.type !== "array" && one.appearance && !one.classes && one.dtype !== "bool"
      ? levelsOf(one.appearance.sample)
      : undefined,
  );
  if (!own) return [];
  const contrast = contrastOf(own);
  const variety = other ? (2 * distanceOf(own, other)) / (contrast + contrastOf(other)) : Number.NaN;
  return [
    ["contrast", contrast],
    ["variety", variety],
  ];
}

function figuresOf(item: Item): Figure[] {
  if (item.type === "array") {
    const [min = 0, mean = 0, max = 0] = [item.min, item.mean, item.max].map((one) => fromJsonNumber(one ?? "NaN"));
    if (item.shape.every((size) => size === 1)) return [["number", mean]];
    // Integers are labels or counts, which may well settle, or be of any size.
    if (!item.dtype.includes("float")) return [["array_mean", mean]];
    return [
      ["array_mean", mean],
      ["peak", Math.max(-min, max)],
      ["fingerprint", min + Math.PI * mean + max],
    ];
  }
  const { appearance, classes, masked, colormap, dtype, range } = item;
  // The colours of classes mean nothing, and a sound model's masks may stop changing.
  if (!appearance || classes || masked) return [];
  const figures: Figure[] = [["brightness", appearance.brightness]];
  if (!appearance.blank && dtype !== "bool")
    figures.push(["fingerprint", Number.parseInt(appearance.hash.slice(0, 10), 16)]);
  if (colormap) figures.push(["peak", Math.max(-range[0], range[1])]);
  return figures;
}
