import { type Html, html, renderPage, renderPlot } from "@diag/page";
import { at } from "@diag/stats";
import { count } from "@diag/terminal";
import type { BenchHistory, HistoryPoint, HistoryTrack } from "../model/history.ts";
import { TONE_OF } from "./answer.ts";
import { answerOf, changedFirst, sizeOf } from "./history-answer.ts";
import { formatChange, formatValue, plotUnit } from "./quantities.ts";
import { warningList } from "./render-report.ts";

/**
 * A history as one HTML page: a table of its changes, and a plot for each benchmark.
 *
 * @example
 * await writeFile("history.html", renderHistory(await followHistory(["results/"])));
 */
export function renderHistory(history: BenchHistory): string {
  const { text, tone } = answerOf(history);
  const tracks = changedFirst(history.tracks);
  const body = html`<h1 class="answer ${tone}">${text}</h1>${warningList(history.warnings)}${changesTable(tracks)}
<div class="charts">${tracks.map(trackPlot)}</div>`;
  return renderPage({ tool: "bench", title: text, body });
}

/** Slowdowns first, the largest ahead. */
function changesTable(tracks: readonly HistoryTrack[]): Html | false {
  const rows = tracks
    .flatMap((track, place) => track.changes.map((change) => ({ track, place, ...change })))
    .sort(
      (a, b) => Number(b.verdict === "slower") - Number(a.verdict === "slower") || sizeOf(b.ratio) - sizeOf(a.ratio),
    )
    .map(({ track: { name, metric, unit, points }, place, index, ratio, verdict }) => {
      const side = (point: HistoryPoint): Html => html`<td>${nameOf(point)}: ${formatValue(point.value, unit)}</td>`;
      return html`<tr><td>${wrapping(html`<a href="#track-${place}">${name}</a> <span class="faint">${metric}</span>`)}</td><td class="${TONE_OF[verdict]}">${formatChange(ratio)}, ${verdict}</td>${side(at(points, index - 1))}${side(at(points, index))}</tr>`;
    });
  const headings = ["Benchmark", "Change of level", "Last result before", "First result after"];
  return (
    rows.length > 0 &&
    html`<h2>Changes</h2><div class="scroll" tabindex="0"><table id="changes"><tr>${headings.map((text) => html`<th scope="col">${text}</th>`)}</tr>${rows}</table></div>`
  );
}

function trackPlot(
  { name, metric, unit: stored, points, changes, detectablePercent }: HistoryTrack,
  place: number,
): Html {
  const { unit, factor } = plotUnit(stored);
  const notes = points.map(({ commit, file, spike }) =>
    [commit && `commit ${commit}`, file, spike && "a spike"].filter(Boolean).join(", "),
  );
  const noise =
    detectablePercent !== undefined &&
    html`<p class="doubt">These results could show a step of ${formatChange(1 + detectablePercent / 100)}. Noise could hide a smaller one.</p>`;
  return html`<div id="track-${place}"><h2>${name} <span class="faint">${metric}</span></h2>${renderPlot({
    description: `${metric} of ${name} over ${count(points.length, "result")}`,
    series: [
      {
        name: metric,
        shape: "line-and-dots",
        points: points.map(({ value }, index) => [index, factor * value]),
        notes,
      },
    ],
    x: { title: "oldest to newest", labels: points.map(({ label }) => label) },
    y: { unit },
    marks: changes.map(({ index, label, ratio, verdict }) => {
      return { x: index - 0.5, label: `${formatChange(ratio)} at ${label}`, tone: TONE_OF[verdict] };
    }),
  })}${noise}</div>`;
}

function nameOf({ commit, label }: HistoryPoint): Html {
  return commit ? html`<code>${label}</code>` : wrapping(html`${label}`);
}

/** A long name would push the last columns off a narrow screen. */
function wrapping(name: Html): Html {
  return html`<span style="overflow-wrap: anywhere">${name}</span>`;
}
