import { type HtmlValue, html } from "../src/html.ts";

export interface LongTableOptions {
  readonly label: string;
  /** Each `width` is a CSS length. Columns without one share the rest. */
  readonly columns: readonly { title: string; width?: string; isNumber?: boolean }[];
  /** `tone` is a class for the whole row. Text that does not fit is cut. */
  row(index: number): { cells: readonly HtmlValue[]; tone?: string | undefined };
  /** A click is a `jump`, and an arrow key a `step`. */
  onChoose(index: number, how: "jump" | "step"): void;
}

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;

/** A table of any length, of which only the rows in sight exist. One row can be chosen, by mouse or keyboard. */
export class LongTable {
  private readonly pane: HTMLElement;
  private readonly body: HTMLElement;
  private readonly options: LongTableOptions;
  private length = 0;
  private chosen = -1;
  private drawn = "";

  constructor(pane: HTMLElement, options: LongTableOptions) {
    [this.pane, this.options] = [pane, options];
    const headings = options.columns.map(({ title, width = "auto", isNumber }) => {
      return html`<th scope="col" style="width: ${width}"${isNumber && html` class="number"`}>${title}</th>`;
    });
    pane.innerHTML =
      html`<table role="grid" aria-label="${options.label}"><thead><tr>${headings}</tr></thead></table>`.markup;
    pane.classList.add("long-table");
    pane.tabIndex = 0;
    this.body = (pane.firstElementChild as HTMLTableElement).createTBody();
    pane.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(pane);
    pane.addEventListener("keydown", (event) => this.press(event));
    pane.addEventListener("click", ({ target }) => {
      const row = target instanceof Element ? target.closest<HTMLElement>("[data-row]") : null;
      if (row) options.onChoose(Number(row.dataset.row), "jump");
    });
  }

  /** Draws the rows anew, and brings the chosen one into sight. -1 chooses none. */
  show(length: number, chosen: number): void {
    [this.length, this.chosen, this.drawn] = [length, chosen, ""];
    this.draw();
    const { scrollTop, clientHeight } = this.pane;
    const top = chosen * ROW_HEIGHT;
    if (chosen >= 0 && (top < scrollTop || top + 2 * ROW_HEIGHT > scrollTop + clientHeight))
      this.pane.scrollTop = top - clientHeight / 2 + ROW_HEIGHT;
    this.draw();
  }

  private draw(): void {
    const { length, pane } = this;
    const inSight = Math.ceil(innerHeight / ROW_HEIGHT);
    const from = Math.max(0, Math.min(Math.floor(pane.scrollTop / ROW_HEIGHT), length - inSight) - SPARE_ROWS);
    const to = Math.min(length, from + inSight + 2 * SPARE_ROWS);
    if (this.drawn === `${from} ${to}`) return;
    this.drawn = `${from} ${to}`;
    const gap = (rows: number): HtmlValue =>
      rows > 0 && html`<tr aria-hidden="true" style="height: ${rows * ROW_HEIGHT}px"></tr>`;
    const rows = Array.from({ length: to - from }, (_, offset) => this.rowAt(from + offset));
    this.body.innerHTML = html`${gap(from)}${rows}${gap(length - to)}`.markup;
  }

  private rowAt(index: number): HtmlValue {
    const { cells, tone = "" } = this.options.row(index);
    const drawn = cells.map(
      (cell, column) => html`<td${this.options.columns[column]?.isNumber && html` class="number"`}>${cell}</td>`,
    );
    return html`<tr data-row="${index}" class="${tone}" aria-selected="${String(index === this.chosen)}" style="height: ${ROW_HEIGHT}px">${drawn}</tr>`;
  }

  private press(event: KeyboardEvent): void {
    const page = Math.floor(this.pane.clientHeight / ROW_HEIGHT) - 1;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[
      event.key
    ];
    if (step === undefined || this.length === 0) return;
    event.preventDefault();
    this.options.onChoose(Math.max(0, Math.min(this.length - 1, this.chosen + step)), "step");
  }
}
