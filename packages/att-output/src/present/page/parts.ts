import type { Warning } from "@diag/calls";
import { type Html, type HtmlValue, html } from "@diag/page";
import type { TextTable } from "../hotspot-tables.ts";

const MAX_WARNINGS = 30;

const LINK_COLUMNS = [/instruction/, /^lines?$/, /^source$/];

/** With `addressOf`, rows become links. It takes the line of code that a row leads to, and the row's index. */
export function renderTable(
  { title, columns, rows, lines }: TextTable,
  addressOf?: (line: number | undefined, row: number) => string | undefined,
): Html | false {
  const alignOf = (column: number): string => (columns[column]?.align === "right" ? "number" : "text");
  const linked = LINK_COLUMNS.map((pattern) => columns.findIndex(({ title }) => pattern.test(title))).find(
    (at) => at >= 0,
  );
  const used = [...columns.keys()].filter((column) => rows.some((cells) => cells[column]));
  const body = rows.map((cells, row) => {
    const address = addressOf?.(lines?.[row] ?? undefined, row);
    const contentOf = (column: number): HtmlValue =>
      address && column === linked ? html`<a href="${address}">${cells[column] || "(no text)"}</a>` : cells[column];
    return html`<tr>${used.map((column) => html`<td class="${alignOf(column)}">${contentOf(column)}</td>`)}</tr>`;
  });
  const heading = used.map((column) => html`<th class="${alignOf(column)}">${columns[column]?.title}</th>`);
  return (
    rows.length > 0 &&
    html`<div><h3>${title}</h3><div class="scroll" tabindex="0"><table class="hotspots"><tr>${heading}</tr>${body}</table></div></div>`
  );
}

export function renderWarnings(warnings: readonly Warning[]): Html {
  const more = warnings.length - MAX_WARNINGS;
  return html`${warnings.slice(0, MAX_WARNINGS).map(({ message }) => html`<p class="doubt warning">${message}</p>`)}${
    more > 0 && html`<p class="doubt warning">And ${more} more warnings.</p>`
  }`;
}

/** At most so many of the items, in their order. */
export function keepLargest<T>(items: readonly T[], most: number, sizeOf: (item: T) => number): readonly T[] {
  if (items.length <= most) return items;
  const kept = new Set(items.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, most));
  return items.filter((item) => kept.has(item));
}
