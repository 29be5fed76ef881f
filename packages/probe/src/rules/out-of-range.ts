import { levelsOf } from "../analyse/pixels/appearance.ts";
import { type Fault, onRanks } from "../model/fault.ts";
import type { RankEntry } from "../model/merged-step.ts";
import type { MediaItem } from "../model/record.ts";
import type { Rule } from "./rule.ts";
import { excuseUntrained } from "./untrained.ts";

// Values have exploded if they lie beyond their range by this many of its widths, on average. The most that counts as
// a slight overshoot is 0.1, and unit noise in [-1, 1] gives 0.08.
const EXPLODED_OVERSHOOT = 0.25;
// Bright or dark pictures clip too, but never nearly everywhere.
const SATURATED_SHARE = 0.95;

/** `out_of_range`: an item's values lie beyond its key's range by over a quarter of that range, on average. */
export const OUT_OF_RANGE: Rule = {
  kind: "out_of_range",
  isTestable: ({ tally }) => tally.pictures > 0,
  excuse: excuseUntrained,
  inKey: (key, entries) => [outOfRange(key, entries)],
};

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
  const levels = levelsOf(appearance?.sample ?? "");
  return levels.filter((level) => level === 0 || level === 255).length >= SATURATED_SHARE * levels.length;
}
