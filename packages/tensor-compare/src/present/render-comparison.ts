import asset from "@diag/assets/embedded/tensor-compare";
import { type Html, html, renderPage } from "@diag/page";
import { count } from "@diag/terminal";
import type { Comparison } from "../model/comparison.ts";
import { SIDES } from "../model/pair.ts";
import { depthPlot } from "./depth-plot.ts";
import { type Figure, inlineSvg } from "./figures.ts";
import { rankFigure, tokenFigure } from "./overview-figures.ts";
import { pageData } from "./page-data.ts";
import type { PageData } from "./page-row.ts";
import { answerOf, coverageLines, laterWarnings } from "./wording.ts";

/**
 * A comparison as one HTML file that works offline. For heatmaps, compare with `pictures: "all"`.
 *
 * @example
 * await writeFile("report.html", renderComparison(await compareDumps(baseline, target, { pictures: "all" })));
 */
export function renderComparison(comparison: Comparison): string {
  const { tensors, setup } = comparison;
  const { tone, sentence, evidence } = answerOf(comparison);
  const data = pageData(comparison);
  const hasPictures = tensors.some(({ pictures }) => pictures);
  const rankFigures = SIDES.toReversed().flatMap((side) => rankFigure(tensors, side) ?? []);
  const body = html`<section class="answer ${tone}"><h1>${sentence}</h1>${evidence.map((line) => html`<p>${line}</p>`)}</section>
<p class="faint"><code>${setup.baseline.path}</code> against <code>${setup.target.path}</code>.${coverageLines(comparison).map((line) => html`<br>${line}`)}</p>
${laterWarnings(comparison).map(({ message }) => html`<p class="doubt">Warning: ${message}</p>`)}
${leftOutNotice(data.leftOut)}
<h2>Error against depth</h2>${depthPlot(comparison, data)}
<h2>Tensors</h2>
<p id="filters"><label>Name <input type="search" id="search"></label> <label><input type="checkbox" id="only-faults"> Only those that did not pass</label> <span id="range" class="faint"></span></p>
<div id="rows"></div>
<section class="card"><button type="button" id="previous">Previous</button> <button type="button" id="next">Next</button> <span class="faint">in execution order</span>
<div id="detail" aria-live="polite"></div></section>
${
  hasPictures &&
  html`<h2>Error by token</h2>${scrolling(tokenFigure(tensors), "Relative difference by tensor and token")}
<h2>Error by rank</h2>${rankFigures.length === 0 ? html`<p class="faint">Each run has one rank.</p>` : rankFigures.map((figure) => scrolling(figure, "Relative difference by tensor and rank"))}`
}`;
  const assets = { styles: [asset("report.css")], scripts: [asset("report.js")] };
  return renderPage({ tool: "tensor", title: "Comparison", body, ...assets, data });
}

function leftOutNotice({ tensors, maps }: PageData["leftOut"]): Html | false {
  const parts = [
    tensors > 0 && count(tensors, "tensor"),
    maps > 0 && `the heatmaps of ${count(maps, "tensor")}`,
  ].filter(Boolean);
  return (
    parts.length > 0 &&
    html`<p class="doubt">To stay small, this page leaves out ${parts.join(" and ")}, passing ones first. The JSON has all, and <code>--filter</code> makes a page of a part.</p>`
  );
}

function scrolling(figure: Figure, description: string): Html {
  return html`<div class="scroll" tabindex="0">${inlineSvg(figure, description)}</div>`;
}
