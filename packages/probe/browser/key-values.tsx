import type { JSX } from "preact";
import type { MergedKey, RankEntry } from "../src/model/merged-step.ts";
import type { ArrayItem } from "../src/model/record.ts";
import { mediaUrl } from "../src/model/viewer-data.ts";
import { missingText } from "./card-parts.tsx";
import { usePaged } from "./paged.tsx";
import { RankTable } from "./rank-table.tsx";
import { isMedia, nonFiniteText } from "./sample.ts";
import { missingRanks, type Scene } from "./scene.ts";
import { shortNumber } from "./short-number.ts";
import type { Save, Side } from "./side.ts";

const CATEGORIES_PER_PAGE = 20;

interface ValuesProps {
  readonly scene: Scene;
  readonly side: Side;
  readonly save: Save;
  readonly isMarked: boolean;
  /** False where the grid of pictures does. */
  readonly namesMissing: boolean;
}

/** A key's categories, plain values and arrays, in a box that scrolls, so that a long text moves nothing else. */
export function KeyValues({ scene, side, save, isMarked, namesMissing }: ValuesProps): JSX.Element | null {
  const entries = save.entries.filter(({ value, items }) => value !== undefined || !items.every(isMedia));
  const missing = namesMissing ? missingRanks(scene, side, save) : [];
  if (entries.length + save.categories.length + missing.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach it to scroll it
    <div class="values-box" tabIndex={0}>
      {save.categories.length > 0 && <Categories categories={save.categories} />}
      <RankTable {...{ scene, side, save, entries, isMarked }}>
        {(entry) => <Value run={side.run} entry={entry} />}
      </RankTable>
      {missing.length > 0 && <p class="missing">{missingText(missing)}</p>}
    </div>
  );
}

function Value({ run, entry: { value, nonFinite, items } }: { run: number; entry: RankEntry }): JSX.Element {
  return (
    <>
      {value !== undefined && (
        <div class={nonFinite ? "bad" : ""}>
          {typeof value === "object" ? JSON.stringify(value) : shortNumber(value)}
        </div>
      )}
      {items.map((item) => item.type === "array" && <ArrayLine key={item.file} run={run} item={item} />)}
    </>
  );
}

function ArrayLine({ run, item }: { run: number; item: ArrayItem }): JSX.Element {
  const url = mediaUrl(run, item.file);
  return (
    <div>
      {item.sampleRate && (
        // biome-ignore lint/a11y/useMediaCaption: what a model says has no transcript but its label
        <audio class="sound" controls preload="metadata" src={url} aria-label={item.label ?? "Sound"} />
      )}
      <a href={url} download>
        {[item.label ?? item.path.join("/"), item.dtype, `[${item.shape.join(", ")}]`].filter(Boolean).join(" ")}
      </a>
      {` min ${shortNumber(item.min)}, mean ${shortNumber(item.mean)}, max ${shortNumber(item.max)} `}
      <span class="bad">{nonFiniteText(item)}</span>
    </div>
  );
}

function Categories({ categories }: Pick<MergedKey, "categories">): JSX.Element {
  const [shown, more] = usePaged(categories, CATEGORIES_PER_PAGE, "categories");
  return (
    <>
      <table class="values">
        <caption class="faint">On all ranks, since the start</caption>
        {shown.map(({ category, count, share }) => (
          <tr key={category}>
            <td>{category}</td>
            <td class="number">{count}</td>
            <td class="number">{(100 * share).toFixed(1)}%</td>
            <td class="share">
              <span style={{ width: `${100 * share}%` }} />
            </td>
          </tr>
        ))}
      </table>
      {more}
    </>
  );
}
