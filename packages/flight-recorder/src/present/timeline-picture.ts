import { type Html, html, seriesColor } from "@diag/page";
import { count, shorten } from "@diag/terminal";
import type { Analysis } from "../model/analysis-schema.ts";
import { nameDuration } from "../model/wording.ts";

const LABEL_WIDTH = 150;
const PLOT_WIDTH = 760;
// Unfinished operations run on into this margin, where they are named.
const STUCK_WIDTH = 270;
const ROW_HEIGHT = 24;
const AXIS_HEIGHT = 22;
const TICKS = 4;

/** The last operations of the ranks that matter most, on each rank's own clock. */
export function timelinePicture({ timeline, culpritRanks, suspectRanks, worldSize }: Analysis): Html {
  const all = timeline.flatMap(({ operations }) => operations);
  if (all.length === 0) return html`<p class="faint">No dump holds an entry.</p>`;
  const spanMs = Math.max(0.01, ...all.map(({ startMs, endMs }) => endMs ?? startMs));
  const xOf = (timeMs: number): number => Math.round(LABEL_WIDTH + (timeMs / spanMs) * PLOT_WIDTH);
  const groups = [...new Set(all.map(({ group }) => group))];
  const [width, height] = [LABEL_WIDTH + PLOT_WIDTH + STUCK_WIDTH, AXIS_HEIGHT + timeline.length * ROW_HEIGHT];

  const ticks = Array.from({ length: TICKS + 1 }, (_, tick) => (tick * spanMs) / TICKS).map(
    (timeMs) =>
      html`<path class="tick" d="M${xOf(timeMs)} ${AXIS_HEIGHT - 4}V${height}"/><text class="time" x="${xOf(timeMs)}" y="12">${nameDuration(timeMs)}</text>`,
  );
  const rows = timeline.map(({ rank, operations }, row) => {
    const y = AXIS_HEIGHT + row * ROW_HEIGHT + 3;
    const role = culpritRanks.includes(rank) ? "culprit" : suspectRanks.includes(rank) ? "suspect" : "";
    const bars = operations.map((operation) => {
      const { group, startMs, endMs, finished } = operation;
      const end = finished ? Math.max(xOf(endMs ?? startMs), xOf(startMs) + 4) : width;
      return html`<rect class="${finished ? "finished" : "unfinished"}" x="${xOf(startMs)}" y="${y}" width="${end - xOf(startMs)}" height="${ROW_HEIGHT - 6}" style="--color: ${seriesColor(groups.indexOf(group))}"><title>${describe(operation)}</title></rect>`;
    });
    const stuckIn = operations.findLast(({ finished }) => !finished);
    const note =
      stuckIn &&
      html`<text x="${LABEL_WIDTH + PLOT_WIDTH + 12}" y="${y + 13}">${shorten(`waits in ${stuckIn.label}`, 38)}</text>`;
    return html`<text class="rank ${role}" data-rank="${rank}" x="0" y="${y + 13}">rank ${rank}${role && ` (${role})`}</text>${bars}${note}`;
  });
  const lines = timeline.flatMap(({ rank, operations }) => operations.map((one) => `rank ${rank}: ${describe(one)}`));
  const key = groups
    .slice(0, 12)
    .map((group, index) => html`<li><span class="swatch" style="--fill: ${seriesColor(index)}"></span>${group}</li>`);
  return html`<ul class="key">${key}</ul><div class="scroll" tabindex="0"><svg class="timeline" width="${width}" height="${height}" role="group" aria-label="The last operations of each rank">${ticks}${rows}</svg></div>
<p class="faint">${timeline.length < worldSize && `These are ${timeline.length} of ${count(worldSize, "rank")}, those nearest to the fault first; open any other above. `}Each rank is drawn on its own host's clock. A mark is an operation being issued; an outlined bar has not finished.</p>
<details><summary>The timeline as text</summary><pre tabindex="0">${lines.join("\n")}</pre></details>`;
}

function describe({ label, group, startMs, finished }: Analysis["timeline"][number]["operations"][number]): string {
  return `${label} in ${group}, issued at ${nameDuration(startMs)}${finished ? "" : ", unfinished"}`;
}
