import type { JSX } from "preact";
import { stopsOf } from "../src/model/colormaps.ts";
import type { RankEntry } from "../src/model/merged-step.ts";
import type { ArrayItem, Colormap, Item, MediaItem, ValueRange } from "../src/model/record.ts";
import { inRows } from "../src/model/slots.ts";
import { mediaUrl } from "../src/model/viewer-data.ts";
import { Layers } from "./layers.tsx";
import { layersOf, type Scene, shortNumber } from "./scene.ts";
import { itemId } from "./view-state.ts";

const MAX_TILE_STRETCH = 3;

interface GridProps {
  readonly scene: Scene;
  readonly entries: readonly RankEntry[];
  /** Only the items whose label holds this are shown. */
  readonly labelSearch: string;
}

/** A key's pictures and clips, by rank and item. */
export function RankGrid({ scene, entries, labelSearch }: GridProps): JSX.Element {
  return (
    <div class="ranks">
      {entries.map((entry, nth) => {
        const shown = entry.items.filter(
          (item): item is MediaItem => item.type !== "array" && hasLabel(item, labelSearch),
        );
        // Rows of one picture each are a batch, and read best side by side.
        const rows = inRows(shown).every((row) => row.length === 1) ? [shown] : inRows(shown);
        return (
          shown.length > 0 && (
            <div class="rank" key={nth}>
              <h3>{rankName(entry, scene)}</h3>
              {rows.map((row, rowNumber) => (
                <div class="row" key={rowNumber}>
                  {row.map((item, column) => (
                    <Tile key={column} scene={scene} entry={entry} item={item} />
                  ))}
                </div>
              ))}
            </div>
          )
        );
      })}
    </div>
  );
}

function Tile({ scene, entry, item }: { scene: Scene; entry: RankEntry; item: MediaItem }): JSX.Element {
  const index = entry.items.indexOf(item);
  const layers = layersOf(scene, entry, item, index);
  const enlarge = (): void => scene.change({ zoom: itemId(entry.key, entry.rank, index) });
  return (
    <figure class="tile">
      <button type="button" disabled={entry.superseded} onClick={enlarge}>
        <Layers {...layers} scale={tileScale(scene.tileSize, item)} />
      </button>
      <figcaption>
        {item.colormap && <Legend colormap={item.colormap} range={item.range} />}
        {item.nan + item.inf > 0 && <div class="bad">{nonFiniteText(item)}</div>}
        {layers.other === null && <div class="faint">Nothing to compare with</div>}
        {item.label ?? namedPath(item)}
      </figcaption>
    </figure>
  );
}

/** A key's plain values and arrays, a line for each rank. */
export function RankValues({ scene, entries }: Pick<GridProps, "scene" | "entries">): JSX.Element {
  return (
    <table class="values">
      {entries.map((entry, nth) => (
        <tr key={nth}>
          <th>{rankName(entry, scene)}</th>
          <td class={entry.nonFinite ? "bad" : ""}>
            {entry.value !== undefined && (
              <div>{typeof entry.value === "object" ? JSON.stringify(entry.value) : shortNumber(entry.value)}</div>
            )}
            {entry.items.map((item) => item.type === "array" && <ArrayLine key={item.file} item={item} />)}
          </td>
        </tr>
      ))}
    </table>
  );
}

function Sound({ item }: { item: ArrayItem }): JSX.Element {
  return (
    // biome-ignore lint/a11y/useMediaCaption: what a model says has no transcript but its label
    <audio class="sound" controls preload="metadata" src={mediaUrl(0, item.file)} aria-label={item.label ?? "Sound"} />
  );
}

function ArrayLine({ item }: { item: ArrayItem }): JSX.Element {
  return (
    <div>
      {item.sampleRate && <Sound item={item} />}
      <a href={mediaUrl(0, item.file)} download>
        {[item.label ?? item.path.join("/"), item.dtype, `[${item.shape.join(", ")}]`].filter(Boolean).join(" ")}
      </a>
      {` min ${shortNumber(item.min)}, mean ${shortNumber(item.mean)}, max ${shortNumber(item.max)} `}
      {item.nan + item.inf > 0 && <span class="bad">{nonFiniteText(item)}</span>}
    </div>
  );
}

/** Tiles have about the same area, so that a strip of pictures is not a sliver, and a long one still fits. */
function tileScale(tileSize: number, { width, height }: MediaItem): number {
  return tileSize / Math.max(Math.sqrt(width * height), Math.max(width, height) / MAX_TILE_STRETCH, 1);
}

export function hasLabel(item: Item, search: string): boolean {
  return (item.label ?? "").toLowerCase().includes(search);
}

function rankName({ rank, superseded, savedAtMs = Infinity }: RankEntry, { step: { step }, abandoned }: Scene): string {
  const isAbandoned = abandoned.some(
    ({ firstStep, lastStep, endedAtMs }) => step >= firstStep && step <= lastStep && savedAtMs <= endedAtMs,
  );
  return `rank ${rank}${isAbandoned ? ", an abandoned attempt" : superseded ? ", an earlier save" : ""}`;
}

function Legend({ colormap, range }: { colormap: Colormap; range: ValueRange }): JSX.Element {
  const colours = stopsOf(colormap).map((hex) => `#${hex}`);
  return (
    <div class="legend" style={{ borderImageSource: `linear-gradient(to right, ${colours.join()})` }}>
      <span>{shortNumber(range[0])}</span>
      <span>{shortNumber(range[1])}</span>
    </div>
  );
}

function namedPath({ path }: Item): string {
  return path.filter((part) => typeof part === "string").join("/");
}

function nonFiniteText({ nan, inf }: Item): string {
  return [nan > 0 && `${nan} NaN`, inf > 0 && `${inf} Inf`].filter(Boolean).join(", ");
}
