// The places that the page's script fills: a run's code, and its waves.
import { type Html, html } from "@diag/page";
import { count } from "@diag/terminal";
import { whole } from "../../model/number-text.ts";
import { keyOf } from "../../model/page-data.ts";
import type { RunContent } from "./page-content.ts";

export function renderCodeView({ index, data: { code } }: RunContent): Html | undefined {
  const hasSource = Boolean(code?.places.length);
  return (
    code &&
    html`<h2>Source and instructions</h2>
<p class="faint">A wait's cycles are charged to what it waits for, and arrows lead there. ${
      hasSource ? "Choose a source line to go to its hottest instruction." : "The code has no source lines."
    } Back undoes a jump.</p>
<div class="code-view">
${hasSource && html`<div class="pane source" id="${keyOf("text", index)}"></div>`}
<div class="pane isa" id="${keyOf("code", index)}"></div>
</div>
<div class="detail of-line" role="status"></div>`
  );
}

export function renderWaveView({ run, index, data: { timeline } }: RunContent): Html | undefined {
  if (!timeline) return undefined;
  const waves = timeline.lanes.flatMap((lane) => lane.waves);
  const detailed = waves.filter(({ steps }) => steps).length;
  const stragglers = waves.filter(({ begin, end }) => end - begin >= (timeline.stragglerLife ?? Infinity)).length;
  const untraced = run.shape.stragglers.length - stragglers;
  const notes = [
    untraced > 0 &&
      `Of ${count(run.shape.stragglers.length, "straggler")}, ${whole(untraced)} ran where no instructions were traced.`,
    waves.length < run.totals.waves &&
      `The page lists ${whole(waves.length)} of ${count(run.totals.waves, "traced wave")}.`,
    detailed < waves.length &&
      `The page has the instructions of ${whole(detailed)} of ${count(waves.length, "wave")}: the longest-lived and a sample. --perfetto has more.`,
    !run.pictures?.timeline.isExact && "States are summed up in short slices.",
  ];
  return html`<h2>Waves</h2>
<p class="faint">A lane is a wave slot. Click a wave, or choose it in the list. Drag or press ← → to move; Ctrl and the wheel, or + − 0, zoom. ${notes.filter(Boolean).join(" ")}</p>
<div class="timeline lanes" id="${keyOf("lanes", index)}">${renderControls(["idle", "exec", "wait", "stall"])}
<canvas tabindex="0" role="img" aria-label="The states of the traced waves over time. The list of waves has the same."></canvas>
</div>
<div id="${keyOf("wave", index)}" tabindex="-1">
<h3 class="wave-title"></h3>
<div class="timeline steps">${renderControls(["exec", "wait", "stall"])}
<div class="tracks"><div class="track-names"></div><canvas tabindex="0" role="img" aria-label="The chosen wave's instructions over time. Its list of instructions has the same."></canvas></div>
</div>
<div class="detail of-step" role="status"></div>
<div class="code-view"><div class="pane wave-list"></div><div class="pane step-list"></div></div>
</div>`;
}

function renderControls(states: readonly string[]): Html {
  return html`<div class="controls">
<button type="button" data-key="+">Zoom in</button><button type="button" data-key="-">Zoom out</button><button type="button" data-key="0">Show all</button>
${states.map((state) => html`<span><i style="background: var(--${state})"></i>${state}</span>`)}<output></output>
</div>`;
}
