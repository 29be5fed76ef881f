import type { JSX } from "preact";
import { stopsOf } from "../src/model/colormaps.ts";
import type { RankEntry } from "../src/model/merged-step.ts";
import type { MediaItem } from "../src/model/record.ts";
import { FrameLine } from "./clip-controls.tsx";
import { Media } from "./media.tsx";
import { nonFiniteText, type Sample, sampleAt, sampleOf } from "./sample.ts";
import type { Scene } from "./scene.ts";
import { shortNumber } from "./short-number.ts";
import type { Side } from "./side.ts";
import { changeView, zoomId } from "./view-state.ts";
import { Wipe } from "./wipe.tsx";

/** A square picture's side, in pixels. */
export const TILE_SIZES = { small: 104, medium: 212, large: 448 } as const;
const MAX_STRETCH = 3;

interface TileProps {
  readonly scene: Scene;
  readonly side: Side;
  readonly other: Side | undefined;
  readonly entry: RankEntry;
  readonly item: MediaItem;
  /** For each side, the kinds of finding by file. */
  readonly faults: readonly Map<string, string[]>[];
  readonly size: number;
  /** It only holds the place of a rank that has saved nothing. */
  readonly isEmpty: boolean;
}

export function Tile({ scene, side, other, entry, item, faults, size, isEmpty }: TileProps): JSX.Element {
  const place = { key: entry.key, rank: entry.rank, index: entry.items.indexOf(item) };
  const own = sampleOf(scene, side, entry, item, place.index);
  const samples = other ? [own, sampleAt(scene, other, place)] : [own];
  const kinds = samples.map((sample, nth) => (sample && !isEmpty && faults[nth]?.get(sample.item.file)) || []);
  const [left, right] = samples.map((sample) => sample && !isEmpty && <Media sample={sample} />);
  const [width, height] = [Math.max(1, item.width), Math.max(1, item.height)];
  // Tiles have about the same area, so that a strip of pictures is not a sliver, and a long one still fits.
  const stretch = width / Math.max(Math.sqrt(width * height), Math.max(width, height) / MAX_STRETCH);
  const classes = ["tile", kinds.flat().length > 0 && "faulty", size * stretch >= 2 * width && "magnified"];
  return (
    <figure class={classes.filter(Boolean).join(" ")} style={{ width: `${size * stretch}px` }}>
      <button
        type="button"
        style={{ aspectRatio: `${width} / ${height}` }}
        disabled={entry.superseded || isEmpty}
        onClick={() => changeView({ zoom: zoomId(place), spot: undefined }, "jump")}
      >
        {other ? <Wipe scene={scene} left={left} right={right} /> : left}
      </button>
      <figcaption>
        {samples.map((sample, nth) => (
          <Caption
            key={nth}
            sample={sample}
            name={other && [`left: ${side.name}`, `right: ${other.name}`][nth]}
            kinds={kinds[nth] ?? []}
          />
        ))}
      </figcaption>
    </figure>
  );
}

interface CaptionProps {
  readonly sample: Sample | undefined;
  readonly name: string | undefined;
  readonly kinds: readonly string[];
}

/** Its lines are there at every step, so that a fault or a long label moves nothing. The zoom has the whole text. */
function Caption({ sample, name, kinds }: CaptionProps): JSX.Element {
  const item = sample?.item;
  const label = item && (item.label ?? item.path.filter((part) => typeof part === "string").join("/"));
  return (
    <div class="tile-facts">
      {name && <b class="half-title">{item ? name : `${name} (none)`}</b>}
      {item?.colormap && <Legend item={item} />}
      <div class="line bad">{item && faultText(item, kinds)}</div>
      {item?.type === "clip" && <FrameLine item={item} />}
      {label && (
        <div class="label" title={label}>
          {label}
        </div>
      )}
    </div>
  );
}

export function faultText(item: MediaItem, kinds: readonly string[]): string {
  return [nonFiniteText(item), ...kinds.filter((kind) => kind !== "non_finite")].filter(Boolean).join(", ");
}

function Legend({ item: { colormap = "gray", range } }: { item: MediaItem }): JSX.Element {
  const colours = stopsOf(colormap).map((hex) => `#${hex}`);
  return (
    <div class="legend" style={{ borderImageSource: `linear-gradient(to right, ${colours.join()})` }}>
      <span>{shortNumber(range[0])}</span>
      <span>{shortNumber(range[1])}</span>
    </div>
  );
}
