import asset from "@diag/assets/embedded/att-output";
import { type Html, html, renderChart } from "@diag/page";
import { percent, whole } from "../../model/number-text.ts";
import type { RunReport } from "../../model/report.ts";
import { CAUSE_NAMES } from "../../model/report.ts";
import type { TimelineData } from "../../model/timeline-data.ts";
import { blameTable } from "../blame-table.ts";
import { describeKernels } from "../format-report.ts";
import { hotspotTable, numberColumn, unmatchedTable } from "../hotspot-tables.ts";
import { shapeFacts } from "../shape-facts.ts";
import { renderCodeView } from "./code-view.ts";
import { renderTable, renderWarnings } from "./parts.ts";

const TOP = 10;

/** What every att page passes to `renderPage`. The script draws the n-th timeline into the n-th run's section. */
export function pageAssets(runs: readonly RunReport[]) {
  const data = runs.map(
    ({ pictures, shape }): TimelineData => ({ lanes: pictures?.timeline.lanes ?? [], occupancy: shape.occupancy }),
  );
  return { tool: "att", styles: [asset("page.css")], scripts: [asset("page.js")], data };
}

export function renderRun(run: RunReport, heading: "h1" | "h2"): Html {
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
<div class="tables">${renderTable(blameTable(run, 5))}${renderCauses(run)}${renderTable(unmatchedTable(run))}</div>
${renderCodeView(run)}
${renderShape(run)}
${run.instructions.length > 0 && html`<h2>Hotspots</h2>`}
<div class="tables">${(["instruction", "source", "loop", "category"] as const).map((by) => renderTable(hotspotTable(run, by, TOP)))}${renderBranches(run)}</div>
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

function renderBranches({ shape }: RunReport): Html | false {
  const shown = shape.branches.toSorted((a, b) => b.hits - a.hits).slice(0, TOP);
  return renderTable({
    title: "Busiest branches",
    columns: ["line", "hits", "taken"].map(numberColumn),
    rows: shown.map(({ line, hits, takenShare }) => [String(line), whole(hits), percent(takenShare)]),
    lines: shown.map(({ line }) => line),
  });
}

function renderShape(run: RunReport): Html | false {
  const { begin, end, waves } = run.shape.occupancy;
  if (waves.length === 0) return false;
  const points = waves.map(
    (resident, step) => [begin + ((step + 0.5) * (end - begin)) / waves.length, resident] as const,
  );
  const chart = renderChart({
    description: "Resident waves over time",
    series: [{ name: "resident waves", points: [[begin, 0], ...points, [end, 0]], shape: "line" }],
    xTitle: "resident waves on the traced shader engines, by cycle",
    formatX: whole,
  });
  const facts = shapeFacts(run).map(([label, text]) => html`<tr><th>${label}</th><td>${text}</td></tr>`);
  return html`<h2>Occupancy and waves</h2>
<div class="shape">${chart}<table>${facts}</table></div>
${renderTimeline(run)}`;
}

function renderTimeline({ pictures }: RunReport): Html | false {
  if (!pictures || pictures.timeline.lanes.length === 0) return false;
  const legend = ["idle", "exec", "wait", "stall"].map(
    (state) => html`<span><i style="background: var(--${state})"></i>${state}</span>`,
  );
  return html`<div class="timeline">
<div class="controls">
<button type="button" data-key="+">Zoom in</button><button type="button" data-key="-">Zoom out</button><button type="button" data-key="0">Show all</button>
${legend}<output></output>
</div>
<canvas tabindex="0" role="img" aria-label="The states of the traced waves over time, a lane for each wave slot"></canvas>
<p class="faint">A lane is a wave slot. Drag or press ← → to move; Ctrl and the wheel, a double click, or + − 0 zoom.${
    !pictures.timeline.isExact &&
    " This trace is large, so states are summed up in short slices; --perfetto has every one."
  }</p>
</div>`;
}
