import type { MergedStep, RankEntry } from "../src/model/merged-step.ts";
import type { MediaItem } from "../src/model/record.ts";
import type { AbandonedAttempt } from "../src/model/results.ts";
import { slotOf } from "../src/model/slots.ts";
import type { PhaseOverview } from "../src/model/viewer-data.ts";
import type { LayersProps } from "./layers.tsx";
import type { ChangeView } from "./view-state.ts";

const MAX_EAGER_RANKS = 8;

/** What the parts of the page draw from. */
export interface Scene {
  readonly live: boolean;
  readonly step: MergedStep;
  readonly overview: PhaseOverview | undefined;
  readonly abandoned: readonly AbandonedAttempt[];
  /** The other side of the wipe, if one is on. Its step is absent where that run lacks it. */
  readonly against: { run: number; step: MergedStep | undefined } | undefined;
  readonly wipePercent: number;
  /** A square picture's side in the grid, in pixels. */
  readonly tileSize: number;
  readonly change: ChangeView;
}

/** How to draw the `index`-th item of an entry. */
export function layersOf(scene: Scene, entry: RankEntry, item: MediaItem, index: number): Omit<LayersProps, "scale"> {
  const { against, overview, wipePercent } = scene;
  const otherEntry = against?.step?.keys
    .find(({ key }) => key === entry.key)
    ?.entries.findLast(({ rank }) => rank === entry.rank);
  const otherItem = otherEntry?.items[index];
  return {
    main: { run: 0, item },
    other: against && (otherItem && otherItem.type !== "array" ? { run: against.run, item: otherItem } : null),
    wipePercent,
    isLazy: scene.step.ranks.length > MAX_EAGER_RANKS,
    range: overview?.ranges.find(([slot]) => slot === slotOf(entry.key, item.path))?.[1],
    description: [entry.key, `rank ${entry.rank}`, `item ${index}`, item.label].filter(Boolean).join(", "),
  };
}

export function shortNumber(value: number | string | boolean | null): string {
  return typeof value === "number" && !Number.isInteger(value)
    ? String(Number(value.toPrecision(5)))
    : String(value ?? "none");
}
