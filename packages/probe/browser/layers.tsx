import type { JSX } from "preact";
import type { MediaItem, ValueRange } from "../src/model/record.ts";
import { mediaUrl } from "../src/model/viewer-data.ts";

/** An item of one of the page's runs. */
export interface Shown {
  readonly run: number;
  readonly item: MediaItem;
}

export interface LayersProps {
  readonly main: Shown;
  /** Shown right of the wipe. `null` when a wipe is on but has no such item. */
  readonly other: Shown | null | undefined;
  readonly wipePercent: number;
  /** The range in which all steps of this slot are shown. */
  readonly range: ValueRange | undefined;
  readonly scale: number;
  /** Load it only once it is scrolled to. */
  readonly isLazy: boolean;
  readonly description: string;
}

/** A picture or a clip, with its marks for NaN and Inf, and the other side of a wipe over it. */
export function Layers({ main, other, wipePercent, range, scale, isLazy, description }: LayersProps): JSX.Element {
  const size = { width: `${main.item.width * scale}px`, height: `${main.item.height * scale}px` };
  return (
    <span class={scale >= 2 ? "layers magnified" : "layers"} style={size}>
      <Media shown={main} range={range} isLazy={isLazy} description={description} />
      {other && (
        <span class="layers" style={{ clipPath: `inset(0 0 0 ${wipePercent}%)` }}>
          <Media shown={other} range={range} isLazy={isLazy} description={`${description}, compared`} />
        </span>
      )}
      {other && <span class="wipe-line" style={{ left: `${wipePercent}%` }} />}
    </span>
  );
}

function Media({
  shown: { run, item },
  range,
  isLazy,
  description,
}: { shown: Shown } & Pick<LayersProps, "range" | "isLazy" | "description">): JSX.Element {
  const [src, style] = [mediaUrl(run, item.file), { filter: rangeFilter(item, range) }];
  return (
    <>
      {item.type === "clip" ? (
        <video src={src} style={style} muted loop playsInline aria-label={description} />
      ) : (
        <img src={src} style={style} alt={description} loading={isLazy ? "lazy" : "eager"} />
      )}
      {item.overlay && <img class="overlay" src={mediaUrl(run, item.overlay)} alt="NaN in magenta, Inf in cyan" />}
    </>
  );
}

/** The range in which an item appears: its slot's, if it holds floats. */
export function shownRange(item: MediaItem, range: ValueRange | undefined): ValueRange {
  return range && !item.colormap && item.dtype.includes("float") ? range : item.range;
}

/** Shows pixels that were saved in one range as they would look in a wider one. */
function rangeFilter(item: MediaItem, range: ValueRange | undefined): string {
  const [[low, high], [shownLow, shownHigh]] = [item.range, shownRange(item, range)];
  const [slope, offset] = [(high - low) / (shownHigh - shownLow), (low - shownLow) / (shownHigh - shownLow)];
  if (slope >= 1) return "none";
  // contrast(c) gives c x + (1 - c) / 2, and brightness(k) multiplies by k.
  const brightness = slope + 2 * offset;
  return `contrast(${slope / brightness}) brightness(${brightness})`;
}
