// The list of tensors, and the pictures of the chosen one. Nothing else is drawn until asked for.
import { LongTable, onSelection, type Pick, pageData, select, selection } from "@diag/page/browser";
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
    { title: "Status", width: "6em" },
    { title: "Tensor", width: "32em" },
    ...["rel_diff", "max_abs", "mean_abs"].map((title) => ({ title, width: "7.5em", isNumber: true })),
    { title: "Remark", width: "28em" },
  ],
  row(position) {
    const { label, status, numbers, remark } = listed[position] as PageRow;
    return { cells: [html`<span class="${TONES[status]}">${status}</span>`, label, ...numbers, remark] };
  },
  onChoose: (position, how) => choose(listed[position]?.index, how),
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

function choose(tensor: number | undefined, how: "jump" | "step" = "jump"): void {
  select({ tensor }, how);
  reveal();
}

/** Leaves the page still where the chosen row and the start of its details are in sight already. */
function reveal(): void {
  const isHidden = (part: Element): boolean => {
    const { top, bottom } = part.getBoundingClientRect();
    return top < 0 || bottom > innerHeight;
  };
  if ([...document.querySelectorAll("#rows [aria-selected=true], #detail > :is(h3, p)")].some(isHidden))
    element("filters", HTMLElement).scrollIntoView();
}

function step(by: number): void {
  choose(rows[(chosen ? rows.indexOf(chosen) : -1) + by]?.index);
}

onSelection((parts) => {
  const index = Number(parts.get("tensor") ?? first ?? rows[0]?.index);
  const before = chosen;
  chosen = rows.find((row) => row.index === index);
  if (chosen !== before) element("detail", HTMLElement).innerHTML = chosen ? detailOf(chosen).markup : "";
  [previous.disabled, next.disabled] = [!chosen || chosen === rows[0], chosen === rows.at(-1)];
  [search.value, onlyFaults.checked] = [parts.get("name") ?? "", parts.has("faults")];
  showList();
});
if (selection().has("tensor")) reveal();
previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
element("filters", HTMLElement).addEventListener("input", () =>
  select({ name: search.value || undefined, faults: onlyFaults.checked ? 1 : undefined }, "step"),
);
addEventListener("pick", (event) => choose((event as CustomEvent<Pick>).detail.x));
