// The list of tensors, and the pictures of the chosen one. Nothing else is drawn until asked for.
import { LongTable, onSelection, type Pick, pageData, select } from "@diag/page/browser";
import { type Html, html } from "@diag/page/html";
import { inlineSvg, tensorPanels } from "../src/present/figures.ts";
import type { PageData, PageRow } from "../src/present/page-row.ts";

const TONES: Readonly<Record<string, string>> = { failed: "bad", errored: "bad", skipped: "doubt" };
const { rows, first } = pageData<PageData>();
const [search, onlyFaults] = [element("search", HTMLInputElement), element("only-faults", HTMLInputElement)];
const [previous, next] = [element("previous", HTMLButtonElement), element("next", HTMLButtonElement)];
let [listed, chosen]: [readonly PageRow[], PageRow | undefined] = [[], undefined];

const table = new LongTable(element("rows", HTMLElement), {
  label: "Tensors",
  columns: [
    { title: "Tensor", width: "32em" },
    { title: "Status", width: "6em" },
    ...["rel_diff", "max_abs", "mean_abs"].map((title) => ({ title, width: "7.5em", isNumber: true })),
    { title: "Remark", width: "28em" },
  ],
  row(position) {
    const { label, status, numbers, remark } = listed[position] as PageRow;
    return { cells: [label, html`<span class="${TONES[status]}">${status}</span>`, ...numbers, remark] };
  },
  onChoose: (position, how) => select({ tensor: listed[position]?.index }, how),
});

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page lacks #${id}`);
}

/** The chosen tensor stays in the list, whatever the filter. */
function showList(): void {
  const wanted = search.value.toLowerCase();
  const matches = (row: PageRow): boolean =>
    row.label.toLowerCase().includes(wanted) && !(onlyFaults.checked && row.status === "passed");
  listed = rows.filter((row) => row === chosen || matches(row));
  table.show(listed.length, chosen ? listed.indexOf(chosen) : -1);
  const extra = chosen && !matches(chosen);
  element("range", HTMLElement).textContent =
    `${listed.length - (extra ? 1 : 0)} of ${rows.length}${extra ? ", and the chosen one" : ""}`;
}

function detailOf({ label, status, numbers: [relDiff], remark, sides: [baseline, target], maps }: PageRow): Html {
  const panels = maps && tensorPanels(maps).map(([title, figure]) => inlineSvg(figure, `${title}: ${label}`));
  return html`<h3>${label}: ${status}</h3><p>${relDiff && `rel_diff ${relDiff}. `}${remark}</p>
<p class="faint">${baseline && html`baseline: ${baseline}<br>`}${target && `target: ${target}`}</p>
${panels ? html`<div class="panels">${panels}</div>` : html`<p class="faint">The page has no heatmaps of this one.</p>`}`;
}

function step(by: number): void {
  select({ tensor: rows[(chosen ? rows.indexOf(chosen) : -1) + by]?.index }, "step");
}

onSelection((selection) => {
  const index = Number(selection.get("tensor") ?? first ?? rows[0]?.index);
  chosen = rows.find((row) => row.index === index);
  element("detail", HTMLElement).innerHTML = chosen ? detailOf(chosen).markup : "";
  [previous.disabled, next.disabled] = [!chosen || chosen === rows[0], chosen === rows.at(-1)];
  showList();
});
previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
for (const input of [search, onlyFaults]) input.addEventListener("input", showList);
addEventListener("pick", (event) => {
  select({ tensor: (event as CustomEvent<Pick>).detail.x });
  element("detail", HTMLElement).scrollIntoView({ block: "nearest" });
});
