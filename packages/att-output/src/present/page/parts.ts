import type { Warning } from "@diag/calls";
import { type Html, html } from "@diag/page";
import type { TextTable } from "../hotspot-tables.ts";

const MAX_WARNINGS = 30;

/** Rows that lead to a line of code become links into the listing of their run. */
export function renderTable({ title, columns, rows, lines }: TextTable): Html | false {
  const alignOf = (column: number): string => (columns[column]?.align === "right" ? "number" : "text");
  const body = rows.map((cells, row) => {
    const line = lines?.[row];
    const link = line !== undefined && line !== null && html` data-goto="${line}" tabindex="0"`;
    return html`<tr${link}>${cells.map((cell, column) => html`<td class="${alignOf(column)}">${cell}</td>`)}</tr>`;
  });
  const heading = columns.map((column, index) => html`<th class="${alignOf(index)}">${column.title}</th>`);
  return (
    rows.length > 0 &&
    html`<div class="scroll"><h3>${title}</h3><table class="hotspots"><tr>${heading}</tr>${body}</table></div>`
  );
}

export function renderWarnings(warnings: readonly Warning[]): Html {
  const more = warnings.length - MAX_WARNINGS;
  return html`${warnings.slice(0, MAX_WARNINGS).map(({ message }) => html`<p class="doubt warning">${message}</p>`)}${
    more > 0 && html`<p class="doubt warning">And ${more} more warnings.</p>`
  }`;
}

/** A `style` value that tints an element. The root spreads out the many small values under the few large ones. */
export function heat(amount: number, most: number): string {
  return amount > 0 && most > 0 ? `--heat:${Math.sqrt(amount / most).toFixed(2)}` : "";
}

export function largest(amounts: readonly number[]): number {
  return amounts.reduce((most, amount) => Math.max(most, amount), 0);
}
