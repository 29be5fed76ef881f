import { type Html, html, renderPage } from "@diag/page";
import { count, shorten } from "@diag/terminal";
import { keyOf } from "../model/page-data.ts";
import { type Report, spanOf } from "../model/report.ts";
import { isUnread } from "../model/run.ts";
import { briefVerdict } from "./format-report.ts";
import { contentOf } from "./page/page-content.ts";
import { keepLargest, renderWarnings } from "./page/parts.ts";
import { pageAssets, renderRun } from "./page/run-section.ts";

const MAX_RUNS = 200;

/**
 * A report as one HTML page that works offline. Make the report with `pictures: true`, or the page has no wave
 * timeline and no source text.
 *
 * @example
 * await writeFile("report.html", renderReport(await reportTrace("capture", { pictures: true })));
 */
export function renderReport({ runs, warnings }: Report): string {
  const contents = contentOf(keepLargest(runs, MAX_RUNS, spanOf));
  const [first, another] = contents;
  const folds = (): Html[] =>
    contents.map((content) => {
      const { name, kernels, demangledKernels = kernels, verdict } = content.run;
      return html`<details class="card" id="${keyOf("run", content.index)}"><summary><b>${name}</b> ${shorten(demangledKernels[0] ?? "", 80)}: ${briefVerdict(verdict)}</summary>${renderRun(content, "h2")}</details>`;
    });
  const cut = runs.length > MAX_RUNS && `The page leaves out the ${count(runs.length - MAX_RUNS, "shortest run")}. `;
  const body =
    first && !another
      ? renderRun(first, "h1")
      : html`<h1>${count(runs.length, "run")}</h1><p class="faint">${cut}A page of one run (--kernel, --dispatch or --run) has room for more of it.</p>${folds()}`;
  return renderPage({
    ...pageAssets(contents),
    title: first?.run.kernels[0] ?? first?.run.name ?? "Report",
    body: html`${warnings.some(isUnread) && html`<p class="doubt">Incomplete: part of the input could not be read. See the warnings at the end.</p>`}${body}${renderWarnings(warnings)}`,
  });
}
