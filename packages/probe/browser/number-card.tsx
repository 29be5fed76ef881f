import { minBy } from "@diag/stats";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { numbersOfEntry } from "../src/analyse/steps/readings.ts";
import { onRanks } from "../src/model/fault.ts";
import type { RankEntry } from "../src/model/merged-step.ts";
import { isModuleKey } from "../src/model/module-key.ts";
import { slotName } from "../src/model/slots.ts";
import { CardFrame, type CardProps, missingText, SideHeading } from "./card-parts.tsx";
import { NumberCurve } from "./curves.tsx";
import { RankTable } from "./rank-table.tsx";
import { missingRanks } from "./scene.ts";
import { shortNumber } from "./short-number.ts";
import type { Side } from "./side.ts";

interface RankValue {
  readonly rank: number;
  readonly value: number;
}

/** One number: its value on each side, and its curve. Its height does not depend on the step. */
export function NumberCard(props: CardProps): JSX.Element {
  return (
    <CardFrame {...props}>
      {props.scene.sides.map((side, nth) => (
        <SideNumber key={nth} {...props} side={side} />
      ))}
      {isModuleKey(props.card.key) && (
        <p class="faint">A rank saves this only while a module's output is not finite, and one 0 when that ends.</p>
      )}
      <NumberCurve scene={props.scene} card={props.card} />
    </CardFrame>
  );
}

function SideNumber({ scene, card, isMarked, side }: CardProps & { side: Side }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const save = side.saves.get(card.key);
  const values = (save?.entries ?? [])
    .filter(({ superseded }) => !superseded)
    .flatMap((entry) => valuesIn(entry, card.name).map((value) => ({ rank: entry.rank, value })));
  const finite = values.filter(({ value }) => Number.isFinite(value));
  const bad = values.filter(({ value }) => !Number.isFinite(value));
  const missing = save ? missingRanks(scene, side, save) : [];
  const marked = values.find(({ rank }) => isMarked && String(rank) === scene.view.rank);
  const headline = finite.length > 0 ? meanOf(finite.map(({ value }) => value)) : bad[0]?.value;
  return (
    <div class="side">
      <SideHeading scene={scene} side={side} subject={card}>
        <b class="value">{headline === undefined ? "no value" : shortNumber(headline)}</b>
      </SideHeading>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          {marked && <b>{`rank ${marked.rank}: ${shortNumber(marked.value)}`}</b>}
          {bad.length > 0 && <span class="bad">NaN or Inf on {onRanks(bad.map(({ rank }) => rank))}</span>}
          {missing.length > 0 && <span class="missing">{missingText(missing)}</span>}
          <span>{values.length > 0 ? spreadText(finite) : "not saved"}</span>
        </summary>
        {isOpen && save && (
          <RankTable {...{ scene, side, save, isMarked }} entries={save.entries}>
            {(entry) => valuesIn(entry, card.name).join()}
          </RankTable>
        )}
      </details>
    </div>
  );
}

/** One value, or none. A curve of arrays follows their mean. */
function valuesIn(entry: RankEntry, name: string): number[] {
  const plain = numbersOfEntry(entry).find(([column]) => column.name === name);
  const means = entry.items.flatMap((item) =>
    item.type === "array" && slotName(entry.key, item.path) === name.replace(/ \(mean\)$/, "")
      ? Number(item.mean ?? Number.NaN)
      : [],
  );
  return plain ? [plain[1]] : means.length > 0 ? [meanOf(means)] : [];
}

/** Equal values give that very value, so that a count stays whole. */
function meanOf(values: readonly number[]): number {
  return values.reduce((mean, value, index) => mean + (value - mean) / (index + 1));
}

function spreadText(finite: readonly RankValue[]): string {
  const [least, greatest] = [minBy(finite, ({ value }) => value), minBy(finite, ({ value }) => -value)];
  if (!least || !greatest) return "no finite value";
  if (least.value === greatest.value) return `on ${onRanks(finite.map(({ rank }) => rank))}`;
  const ends = [least, greatest].map(({ rank, value }) => `${shortNumber(value)} (rank ${rank})`);
  return `mean of ${finite.length}, ${ends.join(" to ")}`;
}
