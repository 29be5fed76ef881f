import asset from "@diag/assets/embedded/tensor-compare";
import { type Html, html, renderChart, renderPage } from "@diag/page";
import type { Comparison } from "../model/comparison.ts";
import { formatNumber } from "../model/format-number.ts";
import { SIDES } from "../model/pair.ts";
import { labeller, type TensorResult } from "../model/tensor-result.ts";
import { formatShape } from "../model/view.ts";
import { inlineSvg } from "./figures.ts";
import { rankFigure, tokenFigure } from "./overview-figures.ts";
import type { PageData } from "./page-row.ts";
import { answerOf, coverageLines, laterWarnings } from "./wording.ts";

/**
 * A comparison as one HTML file that works offline. For heatmaps, compare with `pictures: "failing"`.
 *
 * @example
 * await writeFile("report.html", renderComparison(await compareDumps(baseline, target, { pictures: "failing" })));
 */
export function renderComparison(comparison: Comparison): string {
  const { tensors, setup } = comparison;
  const { tone, sentence, evidence } = answerOf(comparison);
  const hasPictures = tensors.some(({ pictures }) => pictures);
  const rankFigures = SIDES.toReversed().flatMap((side) => rankFigure(tensors, side) ?? []);
  const body = html`<section class="answer ${tone}"><h1>${sentence}</h1>${evidence.map((line) => html`<p>${line}</p>`)}</section>
<p class="faint"><code>${setup.baseline.path}</code> against <code>${setup.target.path}</code>.${coverageLines(comparison).map((line) => html`<br>${line}`)}</p>
${laterWarnings(comparison).map(({ message }) => html`<p class="doubt">Warning: ${message}</p>`)}
<h2>Error against depth</h2>${depthChart(comparison)}
${
  hasPictures &&
  html`<h2>Error by token</h2>${inlineSvg(tokenFigure(tensors), "Relative difference by tensor and token")}
<h2>Error by rank</h2>${rankFigures.length === 0 ? html`<p class="faint">Each run has one rank.</p>` : rankFigures.map((figure) => inlineSvg(figure, "Relative difference by tensor and rank"))}`
}
<h2>Tensors</h2><section id="detail" aria-live="polite"></section>
<p><label>Name <input type="search" id="search"></label> <label><input type="checkbox" id="only-faults"> Only those that did not pass</label></p>
<div class="scroll"><table><thead><tr><th>Tensor</th><th>Status</th><th class="number">rel_diff</th><th class="number">max_abs</th><th class="number">mean_abs</th><th></th></tr></thead>
<tbody id="rows"></tbody></table></div>
<p><button type="button" id="previous">Previous</button> <button type="button" id="next">Next</button> <span id="range" class="faint"></span></p>`;
  const assets = { styles: [asset("report.css")], scripts: [asset("report.js")] };
  return renderPage({ tool: "tensor", title: "Comparison", body, ...assets, data: pageData(comparison) });
}

function depthChart({ tensors, firstDivergent }: Comparison): Html {
  const smallest = tensors.reduce(
    (least, { relDiff }) => (Number(relDiff) > 0 ? Math.min(least, Number(relDiff)) : least),
    1e-6,
  );
  const bottom = Math.max(-20, Math.floor(Math.log10(smallest)) - 1);
  const seriesOf = (status: TensorResult["status"]) => ({
    name: status,
    shape: "dots" as const,
    points: tensors.flatMap(({ relDiff, ...tensor }, index): [number, number][] =>
      tensor.status === status && relDiff !== null
        ? [[index, Math.max(bottom, Math.log10(typeof relDiff === "number" ? relDiff : 10))]]
        : [],
    ),
  });
  const chart = renderChart({
    description: "Relative difference of each tensor, in execution order",
    series: [seriesOf("passed"), seriesOf("failed")],
    xTitle: "tensor, in execution order",
    wholeX: true,
    formatY: (power) => formatNumber(10 ** power),
    marks: firstDivergent ? [{ x: firstDivergent.index, label: "first divergence", tone: "bad" }] : [],
  });
  return html`${chart}<p class="faint">Equal tensors are drawn at ${formatNumber(10 ** bottom)}, and those with a NaN or Inf at 10.</p>`;
}

function pageData({ tensors, firstDivergent }: Comparison): PageData {
  const label = labeller(tensors);
  const describeSide = (tensor: TensorResult, side: "baseline" | "target"): string[] => {
    const { dtype, shape, dims } = tensor[side] ?? {};
    return shape ? [`${side}: ${dtype} ${formatShape(shape)} ${dims ?? ""}`] : [];
  };
  const rows = tensors.map((tensor) => ({
    label: label(tensor),
    status: tensor.status,
    numbers: [tensor.relDiff, tensor.maxAbsDiff, tensor.meanAbsDiff].map((value) => formatNumber(value ?? "")),
    remark: [tensor.divergence, (tensor.reason !== "threshold" || tensor.failingTokens) && tensor.message]
      .filter(Boolean)
      .join(": "),
    sides: SIDES.flatMap((side) => describeSide(tensor, side)).join(" · "),
    maps: tensor.pictures?.maps,
  }));
  return { rows, first: firstDivergent?.index };
}
