import { groupBy } from "@diag/stats";
import { numbersOfEntry } from "../src/analyse/steps/readings.ts";
import type { Item, Plain } from "../src/model/record.ts";
import type { Subject } from "./findings.ts";
import { missingRanks, outlineOf, type Scene } from "./scene.ts";
import type { Save } from "./side.ts";
import type { View } from "./view-state.ts";

/** One number with its curve, or all else that a key holds. */
export interface Card extends Subject {
  readonly name: string;
  readonly isNumber: boolean;
  readonly hasMedia: boolean;
}

export interface Group {
  readonly name: string;
  readonly cards: readonly Card[];
}

const [MEDIA, NUMBERS, OTHERS] = ["Pictures and clips", "Numbers", "Other values"];
const { compare } = new Intl.Collator("en", { numeric: true });

/** So that a key keeps its group at the steps before its first save. */
const keysWithMedia = new Set<string>();

/** The groups of the cards that the search finds. */
export function groupsIn(scene: Scene): Group[] {
  return groupsOf(cardsOf(scene).filter((card) => matchOf(scene, card)));
}

function cardsOf(scene: Scene): Card[] {
  const numbers = new Map<string, Card>();
  const addNumber = ({ key, name, layer }: Pick<Card, "key" | "name" | "layer">): unknown =>
    numbers.set(name, { key, name, layer, isNumber: true, hasMedia: false });
  const [keys, withMore] = [new Set<string>(), new Set<string>()];
  for (const side of scene.sides) {
    const outline = outlineOf(scene, side);
    for (const curve of outline?.curves ?? []) addNumber(curve);
    for (const { key } of [...(outline?.keys ?? []), ...side.saves.values()]) keys.add(key);
    for (const save of side.saves.values()) {
      for (const [column] of save.entries.slice(0, 1).flatMap(numbersOfEntry)) addNumber(column);
      if (holdsMoreThanNumbers(save)) withMore.add(save.key);
      if (save.entries.some(({ items }) => items.some(({ type }) => type !== "array"))) keysWithMedia.add(save.key);
    }
  }
  const withNumbers = new Set([...numbers.values()].map(({ key }) => key));
  const others = [...keys]
    .filter((key) => withMore.has(key) || !withNumbers.has(key))
    .map((key): Card => ({ key, name: key, isNumber: false, hasMedia: keysWithMedia.has(key) }));
  return [...others, ...numbers.values()].sort((a, b) => compare(a.name, b.name));
}

function holdsMoreThanNumbers({ entries }: Save): boolean {
  const leavesIn = (value: Plain | undefined): number =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.values(value).reduce((sum: number, child) => sum + leavesIn(child), 0)
      : Number(value !== undefined);
  return entries.some(
    (one) => one.items.length > 0 || one.problem || one.caption || leavesIn(one.value) > numbersOfEntry(one).length,
  );
}

/** Names that share their start up to a slash are a group, and so is each dict. Dicts come late, since they are long. */
function groupsOf(cards: readonly Card[]): Group[] {
  const groups = groupBy(cards, ({ name, isNumber, hasMedia }) =>
    hasMedia ? MEDIA : (/^(.+?)\//s.exec(name)?.[1] ?? (isNumber ? NUMBERS : OTHERS)),
  );
  const place = ({ name, cards: [first] }: Group): number =>
    name === MEDIA ? 0 : name === NUMBERS ? 1 : name === OTHERS ? 4 : name === first?.key ? 3 : 2;
  return [...groups].map(([name, own]) => ({ name, cards: own })).sort((a, b) => place(a) - place(b));
}

/** The card to which the last jump led. A silent rank has no key, so that is the first card that lacks it. */
export function markedCard(scene: Scene, groups: readonly Group[]): Card | undefined {
  const cards = groups.flatMap((group) => group.cards);
  const { key, number, rank, finding } = scene.view;
  if (key !== undefined)
    return cards.find((one) => one.isNumber && one.name === number) ?? cards.find((one) => one.key === key);
  const [side] = scene.sides;
  if (finding === undefined || !side) return undefined;
  return cards.find((card) => {
    const save = side.saves.get(card.key);
    return save?.step === side.step && missingRanks(scene, side, save).includes(Number(rank));
  });
}

/** Whether a card is found as a whole, by its name or its text, or only for the labels of some of its items. */
export function matchOf({ sides, view }: Scene, card: Card): "whole" | "labels" | undefined {
  const search = searchOf(view);
  if (card.name.toLowerCase().includes(search)) return "whole";
  const entries = card.isNumber ? [] : sides.flatMap(({ saves }) => saves.get(card.key)?.entries ?? []);
  const texts = entries.flatMap(({ caption = "", value = "" }) => [caption, JSON.stringify(value)]);
  if (texts.some((text) => text.toLowerCase().includes(search))) return "whole";
  return entries.some(({ items }) => items.some((item) => hasLabel(item, search))) ? "labels" : undefined;
}

export function searchOf({ search = "" }: View): string {
  return search.trim().toLowerCase();
}

export function hasLabel(item: Item, search: string): boolean {
  return (item.label ?? "").toLowerCase().includes(search);
}
