import asset from "@diag/assets/embedded/att-output";
import { type Html, html, renderPlot } from "@diag/page";
import { percent, whole } from "../../model/number-text.ts";
import { type AlignedRow, lineAddress, type PageData } from "../../model/page-data.ts";
import type { RunReport } from "../../model/report.ts";
import { CAUSE_NAMES } from "../../model/report.ts";
import { blameTable } from "../blame-table.ts";
import { describeKernels } from "../format-report.ts";
import { hotspotTable, numberColumn, type TextTable, unmatchedTable } from "../hotspot-tables.ts";
import { shapeFacts } from "../shape-facts.ts";
import { renderCodeView, renderWaveView } from "./explorers.ts";
import type { RunContent } from "./page-content.ts";
import { renderTable, renderWarnings } from "./parts.ts";

const TOP = 10;

/** What every att page passes to `renderPage`. The script fills the n-th run's section from the n-th data. */
export function pageAssets(contents: readonly RunContent[], aligned: readonly AlignedRow[] = []) {
  const data: PageData = { runs: contents.map(({ data }) => data), ...(aligned.length > 0 && { aligned }) };
  return { tool: "att", styles: [asset("page.css")], scripts: [asset("page.js")], data };
}

export function renderRun(content: RunContent, heading: "h1" | "h2"): Html {
  const { run, index, data, leftOut } = content;
  const linked = (table: TextTable): Html | false =>
    renderTable(table, (line) => (data.code && line !== undefined ? lineAddress(line, index) : undefined));
  const { verdict } = run;
  const tag = { markup: heading };
  return html`<section class="run">
<div class="answer${(verdict.bound === "undecided" || Boolean(verdict.gaps?.length)) && " doubt"}">
<${tag}>${verdict.sentence}</${tag}>
${verdict.ceiling && html`<p>${verdict.ceiling.sentence}</p>`}
<p>${describeKernels(run)}. ${verdict.coverage}</p>
${verdict.advice.map((advice) => html`<p><b>Try:</b> ${advice}</p>`)}
</div>
${renderWarnings(run.warnings)}
${run.rankedBy === "exposed" && html`<p class="faint">A cycle is exposed when a wave spends it and no other work of the SIMD hides it.</p>`}
<div class="tables">${linked(blameTable(run, 5))}${renderCauses(run)}${renderTable(unmatchedTable(run))}</div>
${leftOut.length > 0 && html`<p class="faint left-out">Of this run, the page leaves out ${leftOut.join(" and ")}.</p>`}
${renderCodeView(content)}
${renderWaveView(content)}
${renderShape(run)}
${run.instructions.length > 0 && html`<h2>Hotspots</h2>`}
<div class="tables">${(["instruction", "source", "loop", "category"] as const).map((by) => linked(hotspotTable(run, by, TOP)))}${linked(branchTable(run))}</div>
</section>`;
}

function renderCauses({ verdict, rankedBy, shape }: RunReport): Html | false {
  const idle = verdict.matrixIdle?.map((entry) => ({ ...entry, maxSaving: entry.share * (1 - shape.pipes.matrix) }));
  return renderTable({
    title: idle ? "The matrix pipe's idle time, by cause" : "By cause",
    columns: [
      numberColumn(idle ? "cycles" : rankedBy),
      numberColumn("share"),
      numberColumn(idle ? "of the span" : "saves at most"),
      { title: "cause" },
    ],
    rows: (idle ?? verdict.causes).map(({ cause, amount, share, maxSaving }) => [
      whole(amount),
      percent(share),
      maxSaving === undefined ? "" : percent(maxSaving),
      CAUSE_NAMES[cause],
    ]),
  });
}

function branchTable({ shape }: RunReport): TextTable {
  const shown = shape.branches.toSorted((a, b) => b.hits - a.hits).slice(0, TOP);
  return {
    title: "Busiest branches",
    columns: ["line", "hits", "taken"].map(numberColumn),
    rows: shown.map(({ line, hits, takenShare }) => [String(line), whole(hits), percent(takenShare)]),
    lines: shown.map(({ line }) => line),
  };
}

function renderShape(run: RunReport): Html | false {
  const { begin, end, waves } = run.shape.occupancy;
  if (waves.length === 0) return false;
  const points = waves.map(
    (resident, step) => [Math.round(begin + ((step + 0.5) * (end - begin)) / waves.length), resident] as const,
  );
  const chart = renderPlot({
    description: "Resident waves on the traced shader engines, over time",
    series: [{ name: "resident waves", points: [...new Map([[begin, 0], ...points, [end, 0]])], shape: "line" }],
    x: { title: "cycle", whole: true },
    y: { title: "resident waves" },
  });
  const facts = shapeFacts(run).map(([label, text]) => html`<tr><th>${label}</th><td>${text}</td></tr>`);
  return html`<h2>Occupancy</h2>
<div class="shape">${chart}<table>${facts}</table></div>`;
}
