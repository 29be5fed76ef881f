import type { RankEntry } from "../src/model/merged-step.ts";
import type { Item, MediaItem, ValueRange } from "../src/model/record.ts";
import { slotOf } from "../src/model/slots.ts";
import { outlineOf, type Scene } from "./scene.ts";
import type { Side } from "./side.ts";
import type { Place } from "./view-state.ts";

/** A picture or clip of one side. */
export interface Sample {
  readonly side: Side;
  readonly item: MediaItem;
  /** What black and white stand for. Floats have one range for all steps, and for both sides. */
  readonly range: ValueRange;
  readonly description: string;
}

export function sampleOf(scene: Scene, side: Side, entry: RankEntry, item: MediaItem, index: number): Sample {
  const description = [side.name, entry.key, `rank ${entry.rank}`, `item ${index}`, item.label].filter(Boolean);
  return { side, item, range: shownRange(scene, entry.key, item), description: description.join(", ") };
}

/** What a side has in this place. Where ranks are compared, each side has its own rank. */
export function sampleAt(scene: Scene, side: Side, { key, rank, index }: Place): Sample | undefined {
  const entry = side.saves.get(key)?.entries.findLast((one) => one.rank === (side.rank ?? rank));
  const item = entry?.items[index];
  return entry && item && isMedia(item) ? sampleOf(scene, side, entry, item, index) : undefined;
}

export function isMedia(item: Item): item is MediaItem {
  return item.type !== "array";
}

export function shownRange(scene: Scene, key: string, item: MediaItem): ValueRange {
  if (item.colormap || !item.dtype.includes("float")) return item.range;
  const slot = slotOf(key, item.path);
  const ranges = scene.sides.map(
    (side) => outlineOf(scene, side)?.ranges.find(([one]) => one === slot)?.[1] ?? item.range,
  );
  return ranges.reduce(([low, high], other) => [Math.min(low, other[0]), Math.max(high, other[1])], item.range);
}

export function nonFiniteText({ nan, inf }: Pick<Item, "nan" | "inf">): string {
  return [nan > 0 && `${nan} NaN`, inf > 0 && `${inf} Inf`].filter(Boolean).join(", ");
}
