import { type LongTableOptions, onSelection, select } from "@diag/page/browser";
import { type Html, html } from "@diag/page/html";
import { keyOf } from "../src/model/page-data.ts";

type Parts = Readonly<Record<string, string | number | undefined>>;

export function find<T extends HTMLElement = HTMLElement>(parent: ParentNode, selector: string): T {
  const found = parent.querySelector<T>(selector);
  if (!found) throw new Error(`the page lacks ${selector}`);
  return found;
}

export function grouped(amount: number): string {
  return Math.round(amount).toLocaleString("en");
}

export function largest(amounts: readonly number[]): number {
  return amounts.reduce((most, amount) => Math.max(most, amount), 0);
}

/** Wide enough for its title and its largest number, since a table cuts what does not fit. */
export function numberColumn(title: string, most: number): LongTableOptions["columns"][number] {
  return { title, width: `calc(${Math.max(title.length, grouped(most).length)}ch + 18px)`, isNumber: true };
}

/** A tinted number. The root spreads out the many small values under the few large ones. */
export function heat(amount: number, most: number, kind = ""): Html | false {
  const strength = Math.min(Math.sqrt(amount / most), 1).toFixed(2);
  return amount > 0 && html`<span class="heat ${kind}" style="--heat:${strength}">${grouped(amount)}</span>`;
}

/** One run's part of the address. `element` is the one that a link to this selection scrolls to. */
export function selectIn(run: number, element: string, parts: Parts, how: "jump" | "step"): void {
  const own = Object.entries(parts).map(([name, value]) => [keyOf(name, run), value]);
  select({ ...Object.fromEntries(own), in: keyOf(element, run) }, how);
}

/** Calls `show` now, and when any of these parts changes. */
export function watch(run: number, names: readonly string[], show: (...values: (string | undefined)[]) => void): void {
  let shown: string | undefined;
  onSelection((selection) => {
    const values = names.map((name) => selection.get(keyOf(name, run)) || undefined);
    if (shown === JSON.stringify(values)) return;
    shown = JSON.stringify(values);
    show(...values);
  });
}
