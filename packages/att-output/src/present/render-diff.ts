import { type Html, html, renderPage } from "@diag/page";
import { count } from "@diag/terminal";
import type { AlignedInstruction, Diff } from "../model/diff.ts";
import { type AlignedRow, keyOf } from "../model/page-data.ts";
import {
  changeTable,
  describeGate,
  describeSideGaps,
  kernelChangeTable,
  overallTable,
  VERDICT_TONES,
} from "./change-tables.ts";
import { contentOf } from "./page/page-content.ts";
import { keepLargest, renderTable, renderWarnings } from "./page/parts.ts";
import { pageAssets, renderRun } from "./page/run-section.ts";

const TOP = 15;
const MAX_PAIRS = 30_000;

/**
 * A diff as one HTML page: the two listings side by side, then each side's own report. Make the diff with
 * `pictures: true` to get their timelines and source text.
 *
 * @example
 * await writeFile("diff.html", renderDiff(await diffTraces("before", "after", { pictures: true })));
 */
export function renderDiff(diff: Diff): string {
  const [, candidate] = diff.runs;
  const contents = contentOf(diff.runs);
  const pairs = keepLargest(diff.instructions, MAX_PAIRS, ({ perWave }) => perWave.baseline + perWave.candidate);
  const changes = (["grew", "shrank"] as const).map((direction) =>
    renderTable(changeTable(diff, direction, TOP), (_, row) => {
      const { baseline, candidate } = diff[direction][row] ?? {};
      const pair = pairs.findIndex(
        (one) => one.baseline?.line === baseline?.line && one.candidate?.line === candidate?.line,
      );
      return pair < 0 ? undefined : `#pair=${pair}&in=aligned`;
    }),
  );
  const sides = contents.map(
    (content) =>
      html`<h2 id="${keyOf("run", content.index)}" class="side" tabindex="-1">${content.index === 0 ? "Baseline" : "Candidate"}</h2>${renderRun(content, "h2")}`,
  );
  const body = html`<div id="change" class="answer ${VERDICT_TONES[diff.verdict]}"><h1>${diff.sentence}</h1><p>${diff.work?.sentence}</p><p>${describeGate(diff)}</p>${describeSideGaps(diff).map((gaps) => html`<p>${gaps}</p>`)}${diff.advice?.map((advice) => html`<p><b>Try:</b> ${advice}</p>`)}</div>
${renderWarnings(diff.warnings)}
<div class="tables">${renderTable(overallTable(diff))}${renderTable(kernelChangeTable(diff))}${changes}</div>
${pairs.length > 0 && renderAligned(diff.instructions.length - pairs.length)}
${sides}`;
  const navigation = [
    { href: "#in=change", label: "Change" },
    { href: `#in=${keyOf("run", 0)}`, label: "Baseline" },
    { href: `#in=${keyOf("run", 1)}`, label: "Candidate" },
  ];
  return renderPage({
    ...pageAssets(contents, pairs.map(toRow)),
    title: `Diff of ${candidate.kernels[0] ?? candidate.name}`,
    navigation,
    body,
  });
}

function renderAligned(leftOut: number): Html {
  return html`<h2>Both listings, in exposed cycles per wave</h2>
${leftOut > 0 && html`<p class="faint left-out">The page leaves out the ${count(leftOut, "cheapest row")}; --json has all.</p>`}
<div class="pane" id="aligned"></div><div class="detail of-pair" role="status"></div>`;
}

function toRow({ status, baseline, candidate, perWave }: AlignedInstruction): AlignedRow {
  const sideOf = (side: AlignedInstruction["baseline"], cycles: number): AlignedRow["sides"][number] =>
    side && [side.line, side.isa, Math.round(cycles)];
  return {
    status,
    sides: [sideOf(baseline, perWave.baseline), sideOf(candidate, perWave.candidate)],
    delta: perWave.direction === "none" ? 0 : Math.round(perWave.delta),
  };
}
