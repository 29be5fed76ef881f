import { html, renderPage } from "@diag/page";
import type { Report } from "../model/report.ts";
import { briefVerdict } from "./format-report.ts";
import { renderWarnings } from "./page/parts.ts";
import { pageAssets, renderRun } from "./page/run-section.ts";

/**
 * A report as one HTML page that works offline. Make the report with `pictures: true`, or the page has no wave
 * timeline and no source text.
 *
 * @example
 * await writeFile("report.html", renderReport(await reportTrace("capture", { pictures: true })));
 */
export function renderReport({ runs, warnings }: Report): string {
  const [first, another] = runs;
  const body =
    first && !another
      ? renderRun(first, "h1")
      : html`<h1>${runs.length} runs</h1>${runs.map(
          (run) =>
            html`<details class="card"><summary><b>${run.name}</b> ${run.kernels[0]}: ${briefVerdict(run.verdict)}</summary>${renderRun(run, "h2")}</details>`,
        )}`;
  return renderPage({
    ...pageAssets(runs),
    title: first?.kernels[0] ?? first?.name ?? "Report",
    body: html`${renderWarnings(warnings)}${body}`,
  });
}
