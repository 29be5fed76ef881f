// The list of tensors, a page at a time, and the pictures of the chosen one. Nothing else is drawn until asked for.
import { pageData } from "@diag/page/browser";
import { html } from "@diag/page/html";
import { inlineSvg, tensorFigure } from "../src/present/figures.ts";
import type { PageData } from "../src/present/page-row.ts";

const PAGE_ROWS = 50;
const { rows, first } = pageData<PageData>();
const [search, onlyFaults] = [element("search", HTMLInputElement), element("only-faults", HTMLInputElement)];
const [previous, next] = [element("previous", HTMLButtonElement), element("next", HTMLButtonElement)];
const [list, detail] = [element("rows", HTMLElement), element("detail", HTMLElement)];
let start = 0;

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page lacks #${id}`);
}

function showList(from: number): void {
  const wanted = search.value.toLowerCase();
  const matching = [...rows.entries()].filter(
    ([, row]) => row.label.toLowerCase().includes(wanted) && !(onlyFaults.checked && row.status === "passed"),
  );
  start = from;
  const shown = matching.slice(start, start + PAGE_ROWS).map(
    ([
      index,
      { label, status, numbers, remark },
    ]) => html`<tr><td><button type="button" value="${index}">${label}</button></td>
<td class="${status}">${status}</td>${numbers.map((value) => html`<td class="number">${value}</td>`)}<td>${remark}</td></tr>`,
  );
  list.innerHTML = html`${shown}`.markup;
  element("range", HTMLElement).textContent =
    `${Math.min(start + 1, matching.length)} to ${start + shown.length} of ${matching.length}`;
  previous.disabled = start === 0;
  next.disabled = start + PAGE_ROWS >= matching.length;
}

function showDetail(index: number): void {
  const row = rows[index];
  if (!row) return;
  const figure = row.maps
    ? inlineSvg(tensorFigure(row.maps), `Heatmaps and histograms of ${row.label}`)
    : html`<p class="faint">Only failing tensors with values to compare have heatmaps.</p>`;
  detail.innerHTML =
    html`<div class="card"><h3>${row.label}: ${row.status}</h3><p class="faint">${row.sides}</p>${figure}</div>`.markup;
}

list.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  showDetail(Number(target.value));
  detail.scrollIntoView({ block: "nearest" });
});
for (const input of [search, onlyFaults]) input.addEventListener("input", () => showList(0));
previous.addEventListener("click", () => showList(start - PAGE_ROWS));
next.addEventListener("click", () => showList(start + PAGE_ROWS));
onlyFaults.checked = first !== undefined;
showList(0);
showDetail(first ?? -1);
