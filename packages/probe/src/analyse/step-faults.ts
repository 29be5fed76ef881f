import { getOrSet } from "@diag/stats";
import { count, formatRanges } from "@diag/terminal";
import type { MergedKey, RankEntry } from "../model/merged-step.ts";
import type { Appearance, MediaItem } from "../model/record.ts";
import type { FindingKind } from "../model/results.ts";
import { slotName } from "../model/slots.ts";

// Pictures are the same sample if they differ, on average, by this share of their own contrast.
const ALIKE_SHARE = 0.1;
// A sample of pixels with less contrast than this, as of a sparse mask, says nothing about likeness.
const MIN_CONTRAST_LEVELS = 8;
// Values have exploded if they lie beyond their range by this many of its widths, on average. The most that counts as
// a slight overshoot is 0.1, and unit noise in [-1, 1] gives 0.08.
const EXPLODED_OVERSHOOT = 0.25;
const SATURATED_SHARE = 0.95;

/** Something wrong at one step. `some_blank` and `earlier_save` are only worth a warning. */
export interface Fault {
  readonly kind: FindingKind | "some_blank" | "earlier_save";
  readonly key: string | null;
  readonly ranks: readonly number[];
  readonly message: string;
}

type Slot = Map<number, Appearance[]>;

/** What can be seen to be wrong with one key from one step alone. */
export function stepFaults({ key, entries }: MergedKey): Fault[] {
  const inPictures = (some: readonly RankEntry[]): Fault[] =>
    [...slotsOf(key, some)].flatMap(([name, slot]) => pictureFaults(key, name, slot));
  const inEarlierSaves = entries
    .filter(({ superseded }) => superseded)
    .flatMap((entry) => inPictures([entry]))
    .map(
      (fault): Fault => ({ ...fault, kind: "earlier_save", message: `${fault.message} in a save that was repeated` }),
    );
  const faults = [
    nonFinite(key, entries),
    outOfRange(key, entries),
    ...inPictures(entries.filter(({ superseded }) => !superseded)),
    ...inEarlierSaves,
  ];
  return faults.filter(({ ranks }) => ranks.length > 0);
}

function slotsOf(key: string, entries: readonly RankEntry[]): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  for (const { rank, items } of entries) {
    for (const item of items) {
      // Masks are often empty, or the same everywhere.
      if (item.type === "array" || !item.appearance || item.dtype === "bool") continue;
      const slot = getOrSet(slots, slotName(key, item.path), () => new Map());
      // Class masks are mostly background, so a sample of their pixels makes them look alike.
      getOrSet(slot, rank, () => []).push(item.classes ? { ...item.appearance, sample: "" } : item.appearance);
    }
  }
  return slots;
}

export function onRanks(ranks: readonly number[]): string {
  return `${ranks.length === 1 ? "rank" : "ranks"} ${formatRanges(ranks)}`;
}

/** An attempt that was later repeated counts too: it is often why the job was restarted. */
function nonFinite(key: string, entries: readonly RankEntry[]): Fault {
  const countOf = (entry: RankEntry): number =>
    entry.items.reduce((total, { nan, inf }) => total + nan + inf, entry.nonFinite ?? 0);
  const ranks = [...new Set(entries.filter((entry) => countOf(entry) > 0).map(({ rank }) => rank))];
  const total = entries.reduce((sum, entry) => sum + countOf(entry), 0);
  return {
    kind: "non_finite",
    key,
    ranks,
    message: `"${key}" has ${count(total, "NaN or Inf value")} on ${onRanks(ranks)}`,
  };
}

/** As with NaN, an attempt that was later repeated counts too. */
function outOfRange(key: string, entries: readonly RankEntry[]): Fault {
  const exploded = entries.flatMap(({ rank, items }) =>
    items.flatMap((item) => (item.type !== "array" && hasExploded(item) ? { rank, range: item.range } : [])),
  );
  const ranks = [...new Set(exploded.map(({ rank }) => rank))];
  const message = `"${key}" has values far outside its range of [${exploded[0]?.range.join(", ")}] on ${onRanks(ranks)}`;
  return { kind: "out_of_range", key, ranks, message };
}

function hasExploded({ overshoot, clipped, width, height, frames, appearance }: MediaItem): boolean {
  if (overshoot !== undefined) return overshoot > EXPLODED_OVERSHOOT;
  // Records of the first release say only how many values were clipped: there, nearly all must be.
  if (clipped === 0 || clipped < SATURATED_SHARE * width * height * frames) return false;
  const levels = Buffer.from(appearance?.sample ?? "", "base64");
  return levels.filter((level) => level === 0 || level === 255).length >= SATURATED_SHARE * levels.length;
}

function pictureFaults(key: string, name: string, slot: Slot): Fault[] {
  const fault = (kind: Fault["kind"], ranks: number[], what: string): Fault => ({
    kind,
    key,
    ranks,
    message: `"${name}" ${what} ${onRanks(ranks)}`,
  });
  const ranksWhere = (test: (pictures: Appearance[]) => boolean): number[] =>
    [...slot].filter(([, own]) => test(own)).map(([rank]) => rank);
  const isBlank = ({ blank }: Appearance): boolean => blank;
  const isCollapsed = (own: Appearance[]): boolean =>
    own.length > 1 && !own.some(isBlank) && own.slice(1).every((one) => areAlike(one, own[0] ?? one));

  const ranksByHash = new Map<string, Set<number>>();
  for (const [rank, own] of slot) {
    for (const { hash } of own.filter((one) => !one.blank)) getOrSet(ranksByHash, hash, () => new Set()).add(rank);
  }
  const twins = new Set([...ranksByHash.values()].filter(({ size }) => size > 1).flatMap((ranks) => [...ranks]));
  return [
    fault(
      "blank",
      ranksWhere((own) => own.every(isBlank)),
      "is one flat colour on",
    ),
    fault(
      "some_blank",
      ranksWhere((own) => own.some(isBlank) && !own.every(isBlank)),
      "has some items of one flat colour on",
    ),
    fault("collapsed", ranksWhere(isCollapsed), "is the same picture for the whole batch on"),
    fault(
      "identical_ranks",
      [...twins].sort((a, b) => a - b),
      "has identical samples on",
    ),
  ];
}

function areAlike(a: Appearance, b: Appearance): boolean {
  if (a.hash === b.hash) return true;
  if (a.sample === "") return false;
  const [first, second] = [Buffer.from(a.sample, "base64"), Buffer.from(b.sample, "base64")];
  const meanOf = (level: (value: number, index: number) => number): number =>
    first.reduce((sum, value, index) => sum + level(value, index), 0) / first.length;
  const centre = meanOf((value) => value);
  const contrast = meanOf((value) => Math.abs(value - centre));
  return (
    contrast >= MIN_CONTRAST_LEVELS &&
    meanOf((value, index) => Math.abs(value - (second[index] ?? 0))) < ALIKE_SHARE * contrast
  );
}
