import { type Html, html, renderPage } from "@diag/page";
import type { AlignedInstruction, Diff } from "../model/diff.ts";
import { signed, whole } from "../model/number-text.ts";
import {
  changeTable,
  describeGate,
  describeSideGaps,
  kernelChangeTable,
  overallTable,
  VERDICT_TONES,
} from "./change-tables.ts";
import { heat, largest, renderTable, renderWarnings } from "./page/parts.ts";
import { pageAssets, renderRun } from "./page/run-section.ts";

const TOP = 15;
const STATUS_SIGNS = { same: "", moved: "↕", added: "+", removed: "−" };

/**
 * A diff as one HTML page: the two listings side by side, then each side's own report. Make the diff with
 * `pictures: true` to get their timelines and source text.
 *
 * @example
 * await writeFile("diff.html", renderDiff(await diffTraces("before", "after", { pictures: true })));
 */
export function renderDiff(diff: Diff): string {
  const [baseline, candidate] = diff.runs;
  const body = html`<div class="answer ${VERDICT_TONES[diff.verdict]}"><h1>${diff.sentence}</h1><p>${diff.work?.sentence}</p><p>${describeGate(diff)}</p>${describeSideGaps(diff).map((gaps) => html`<p>${gaps}</p>`)}${diff.advice?.map((advice) => html`<p><b>Try:</b> ${advice}</p>`)}</div>
${renderWarnings(diff.warnings)}
<div class="tables">${[overallTable(diff), kernelChangeTable(diff), changeTable(diff, "grew", TOP), changeTable(diff, "shrank", TOP)].map(renderTable)}</div>
${renderAligned(diff.instructions)}
<h2 id="baseline" class="side">Baseline</h2>${renderRun(baseline, "h2")}
<h2 id="candidate" class="side">Candidate</h2>${renderRun(candidate, "h2")}`;
  const navigation = [
    { href: "#", label: "Change" },
    { href: "#baseline", label: "Baseline" },
    { href: "#candidate", label: "Candidate" },
  ];
  return renderPage({
    ...pageAssets(diff.runs),
    title: `Diff of ${candidate.kernels[0] ?? candidate.name}`,
    navigation,
    body,
  });
}

function renderAligned(instructions: readonly AlignedInstruction[]): Html | false {
  const most = largest(instructions.flatMap(({ perWave }) => [perWave.baseline, perWave.candidate]));
  const side = (listed: AlignedInstruction["baseline"], cycles: number): Html =>
    html`<span>${listed?.line}</span><span class="heat" style="${heat(cycles, most)}">${cycles > 0 && whole(cycles)}</span><code title="${listed?.source}">${listed?.isa}</code>`;
  const rows = instructions.map(({ status, baseline, candidate, perWave }) => {
    const tone = { grew: "bad", shrank: "good", none: "" }[perWave.direction];
    return html`<div class="row ${status}">${side(baseline, perWave.baseline)}<span title="${status}">${STATUS_SIGNS[status]}</span>${side(candidate, perWave.candidate)}<span class="${tone}">${tone && signed(perWave.delta)}</span></div>`;
  });
  return (
    rows.length > 0 &&
    html`<h2>Both listings, in exposed cycles per wave</h2>
<div class="pane aligned" tabindex="0" aria-label="Both listings">
<div class="row heading"><span>line</span><span>cycles</span><code>baseline</code><span></span><span>line</span><span>cycles</span><code>candidate</code><span>change</span></div>
${rows}</div>`
  );
}
