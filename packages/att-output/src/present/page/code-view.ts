// Source beside ISA. Rows have a fixed height, so the arrows from waits to their operations are drawn here too.

import { type Html, html } from "@diag/page";
import { groupBy } from "@diag/stats";
import { count } from "@diag/terminal";
import { whole } from "../../model/number-text.ts";
import type { ListedInstruction } from "../../model/pictures.ts";
import type { InstructionReport, RunReport } from "../../model/report.ts";
import { parseFrame, pickFrame, shortFrame } from "../../model/source-chain.ts";
import { heat, largest } from "./parts.ts";

// As in page.css.
const ROW_PIXELS = 20;
const GUTTER_PIXELS = 64;
// The costliest arrows always show; the others when their wait or operation is chosen.
const MAJOR_ARROWS = 30;
const MAX_ARROWS = 5000;
const MAX_UNRUN_ROWS = 12;

type Entry = ListedInstruction | { skipped: number };

export function renderCodeView(run: RunReport): Html | false {
  const listing = run.pictures?.listing ?? run.instructions.toSorted((a, b) => a.line - b.line);
  if (listing.length === 0) return false;
  const byLine = new Map(run.instructions.map((instruction) => [instruction.line, instruction]));
  const entries = foldUnrun(listing, (line) => byLine.has(line));
  const frameIds = new Map(run.sourceLines.map(({ source }, id) => [source, id]));
  const heatOf = (i: InstructionReport | undefined): number => (!i || i.category === "end" ? 0 : i[run.rankedBy]);
  const most = largest(run.instructions.map(heatOf));
  const mostCharged = largest(run.instructions.map(({ charged }) => charged));

  const rows = entries.map((entry) => {
    if ("skipped" in entry)
      return html`<div class="row faint"><span class="fold">${count(entry.skipped, "instruction")} that did not run</span></div>`;
    const { [run.rankedBy]: cost = 0, charged = 0, hits = 0 } = byLine.get(entry.line) ?? {};
    const frame = pickFrame(entry.source, run.frame);
    return html`<div class="row${!byLine.has(entry.line) && " faint"}" role="option" data-line="${entry.line}" data-frame="${frameIds.get(frame)}" title="${entry.source}"><span>${entry.line}</span><span class="heat" style="${heat(heatOf(byLine.get(entry.line)), most)}">${cost > 0 && whole(cost)}</span><span class="heat charged" style="${heat(charged, mostCharged)}">${charged > 0 && whole(charged)}</span><span>${hits > 0 && whole(hits)}</span><code>${entry.isa}</code></div>`;
  });
  return html`<h2>Source and instructions</h2>
<p class="faint">Arrows lead from a wait to what it waits for, which is charged with its cycles. Choose a row, by mouse or with the arrow keys, to see its source line and all of its arrows.</p>
<div class="code-view">
<div class="pane source" tabindex="0" aria-label="Source">${renderSources(run)}</div>
<div class="pane isa" tabindex="0" role="listbox" aria-label="Instructions">
<div class="row heading"><span>line</span><span>${run.rankedBy}</span><span>charged</span><span>hits</span><code>instruction</code></div>
<div class="rows">${renderArrows(run, entries)}${rows}</div>
</div>
</div>`;
}

function foldUnrun(listing: readonly ListedInstruction[], ran: (line: number) => boolean): Entry[] {
  let stretch = 0;
  const stretches = groupBy(listing, ({ line }) => (ran(line) ? -++stretch : stretch));
  return [...stretches.values()].flatMap((rows): Entry[] =>
    rows.length > MAX_UNRUN_ROWS ? [{ skipped: rows.length }] : rows,
  );
}

function renderArrows({ waits }: RunReport, entries: readonly Entry[]): Html {
  const middleOf = new Map(
    entries.flatMap((entry, row) => ("line" in entry ? [[entry.line, (row + 0.5) * ROW_PIXELS]] : [])),
  );
  const arrows = waits
    .flatMap((wait) => wait.operations.map(({ line, charged }) => ({ wait: wait.line, line, charged })))
    .sort((a, b) => b.charged - a.charged)
    .slice(0, MAX_ARROWS);
  const paths = arrows.map(({ wait, line }, rank) => {
    const [from = 0, to = 0] = [middleOf.get(wait), middleOf.get(line)];
    const tip = GUTTER_PIXELS - 2;
    const bend = Math.round(Math.max(tip - 8 - 5 * Math.log2(Math.abs(from - to) / ROW_PIXELS + 1), 2));
    const shape = `M${tip} ${from + 3}H${bend}V${to - 3}H${tip}m-5 -3l5 3l-5 3`;
    return html`<path class="${rank < MAJOR_ARROWS ? "major" : "minor"}" data-ends="${wait} ${line}" d="${shape}"/>`;
  });
  return html`<svg class="arrows" width="${GUTTER_PIXELS}" height="${entries.length * ROW_PIXELS}" aria-hidden="true">${paths}</svg>`;
}

/** A file whose text is not at hand shows only the lines that ran. */
function renderSources({ sourceLines, pictures, rankedBy }: RunReport): Html {
  const costOf = (line: RunReport["sourceLines"][number]): number =>
    rankedBy === "samples" ? line.samples : line.blamed;
  const most = largest(sourceLines.map(costOf));
  const places = sourceLines.flatMap((entry, id) => {
    const frame = parseFrame(entry.source);
    return frame ? [{ ...frame, id, cost: costOf(entry) }] : [];
  });
  if (places.length === 0) return html`<p class="faint">The code has no source lines.</p>`;
  const files = [...groupBy(places, ({ path }) => path)].map(([path, inFile]) => {
    const text = pictures?.sources.find((source) => source.path === path)?.text.split(/\r?\n/);
    const byNumber = new Map(inFile.map((place) => [place.line, place]));
    const numbers = new Set([...byNumber.keys(), ...(text?.map((_, index) => index + 1) ?? [])]);
    const rows = [...numbers]
      .sort((a, b) => a - b)
      .map((number) => {
        const { id, cost = 0 } = byNumber.get(number) ?? {};
        return html`<div class="row"${id !== undefined && html` data-frame="${id}"`}><span>${number || "?"}</span><span class="heat" style="${heat(cost, most)}">${cost > 0 && whole(cost)}</span><code>${text?.[number - 1]}</code></div>`;
      });
    const note = !text && html` <span class="faint">not at hand: see --source-root</span>`;
    return html`<section><div class="heading" title="${path}">${shortFrame(path)}${note}</div>${rows}</section>`;
  });
  return html`${files}`;
}
