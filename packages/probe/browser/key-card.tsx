import type { JSX } from "preact";
import { CardFrame, type CardProps, SideHeading } from "./card-parts.tsx";
import { ShareCurves } from "./curves.tsx";
import { KeyValues } from "./key-values.tsx";
import { RankGrid } from "./rank-grid.tsx";
import { isMedia, shownRange } from "./sample.ts";
import { isWiped, type Scene } from "./scene.ts";
import type { Save, Side } from "./side.ts";

/** A key's pictures, clips, arrays and texts, in a column for each side. A wipe's pictures span both. */
export function KeyCard({ labelSearch, ...props }: CardProps & { labelSearch: string }): JSX.Element {
  const { scene, card, isMarked } = props;
  const [left, right] = scene.sides;
  const wipes = isWiped(scene) && left && right && coversAll(left, right, card.key);
  const gridOf = (side: Side, other?: Side): JSX.Element | undefined => {
    const save = side.saves.get(card.key);
    return save && card.hasMedia ? <RankGrid {...{ scene, side, other, save, labelSearch, isMarked }} /> : undefined;
  };
  return (
    <CardFrame {...props}>
      <div class="sides">
        {scene.sides.map((side, nth) => {
          const save = side.saves.get(card.key);
          return (
            <div class="side" key={nth}>
              <SideHeading scene={scene} side={side} subject={card} />
              {save && <Captions scene={scene} save={save} />}
              {!wipes && gridOf(side)}
              {save && <KeyValues {...{ scene, side, save, isMarked }} namesMissing={!card.hasMedia} />}
            </div>
          );
        })}
      </div>
      {wipes && gridOf(left, right)}
      <ShareCurves scene={scene} card={card} />
    </CardFrame>
  );
}

/** A wipe has the left side's tiles, so it would hide what only the right side has. */
function coversAll(left: Side, right: Side, key: string): boolean {
  const sizes = new Map(left.saves.get(key)?.entries.map(({ rank, items }) => [rank, items.length]));
  const others = right.saves.get(key)?.entries ?? [];
  return others.every(({ rank, items }) => items.length <= (sizes.get(left.rank ?? rank) ?? 0));
}

function Captions({ scene, save }: { scene: Scene; save: Save }): JSX.Element {
  const distinct = (field: "caption" | "problem"): string[] => [
    ...new Set(save.entries.flatMap((one) => one[field] ?? [])),
  ];
  const ranges = rangesOf(scene, save);
  return (
    <>
      {ranges.length > 0 && <p class="ranges faint">{ranges.join(" · ")}</p>}
      {distinct("caption").length > 0 && <p class="caption">{distinct("caption").join(" · ")}</p>}
      {distinct("problem").map((problem) => (
        <p class="doubt" key={problem}>
          {problem}.
        </p>
      ))}
    </>
  );
}

/** Says what black and white stand for, so that no contrast is changed unseen. */
function rangesOf(scene: Scene, { key, entries }: Save): string[] {
  const texts = entries
    .flatMap(({ items }) => items.filter(isMedia))
    .map((item) => {
      if (item.classes) return `${item.dtype} classes`;
      if (item.colormap) return `${item.dtype} in ${item.colormap}`;
      const range = shownRange(scene, key, item).join(", ");
      return `${item.dtype} in [${range}]${item.clipped > 0 ? ", clipped" : ""}${item.masked ? ", under classes" : ""}`;
    });
  return [...new Set(texts)];
}
