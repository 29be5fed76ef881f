import { type Html, html } from "@diag/page";
import { count, formatRanges } from "@diag/terminal";
import type { Analysis, RankDetails } from "../model/analysis-schema.ts";
import type { Frame } from "../model/dump.ts";
import { formatFrame, userFrame } from "../model/frames.ts";
import { capitalize, nameRanks } from "../model/wording.ts";

// A panel has some ten kilobytes.
const MAX_PANELS = 1000;

/** A fold for each set of ranks that are alike: the culprits', the suspects', and then the smallest first. */
export function rankPanels({ rankDetails = [], culpritRanks, suspectRanks, worldSize, hosts }: Analysis): Html {
  const [culprits, suspects] = [new Set(culpritRanks), new Set(suspectRanks)];
  const weight = ({ ranks: [first = 0] }: RankDetails): number =>
    2 * Number(culprits.has(first)) + Number(suspects.has(first));
  const sorted = rankDetails.toSorted((a, b) => weight(b) - weight(a) || a.ranks.length - b.ranks.length);
  const leftOut = sorted.slice(MAX_PANELS).flatMap(({ ranks }) => ranks);
  if (sorted.length === 0) return html``;
  return html`<p class="options"><label>Open rank <input type="number" id="rank" min="0" max="${worldSize - 1}"></label><span class="faint">or click it in the map. Ranks that are alike share a fold.</span></p>
<div class="rank-panels">${sorted.slice(0, MAX_PANELS).map((details) => panel(details, ["", "doubt", "bad"][weight(details)] ?? "bad"))}</div>
${hosts.length > 0 && html`<details><summary>Hosts</summary><pre tabindex="0">${hosts.map(({ name, ranks }) => `${name}: ${nameRanks(ranks)}\n`)}</pre></details>`}
${leftOut.length > 0 && html`<p class="doubt">Only the JSON has the details of ${count(leftOut.length, "more rank")}: ${formatRanges(leftOut)}.</p>`}`;
}

function panel(details: RankDetails, tone: string): Html {
  const { ranks, operations, stack, lastOperationStack, logLines } = details;
  const rows = operations.map(({ label, group, finished, frame }) => {
    return html`<tr><td>${label}</td><td>${group}</td><td>${finished ? "finished" : html`<b>unfinished</b>`}</td><td><code>${frame && formatFrame(frame)}</code></td></tr>`;
  });
  return html`<details data-ranks="${formatRanges(ranks, Infinity)}"><summary><b class="${tone}">${capitalize(nameRanks(ranks))}</b> ${standing(details)}</summary>
${rows.length > 0 && html`<div class="scroll" tabindex="0"><table><tr><th>Last operations</th><th>Group</th><th>State</th><th>Called from</th></tr>${rows}</table></div>`}
${logLines.length > 0 && html`<h3>In the logs${ranks.length > 1 && `, of rank ${ranks[0]}`}</h3><pre tabindex="0">${logLines.join("\n")}</pre>`}
${stackBlock("Its stack", stack)}${stackBlock("The stack of its last operation", lastOperationStack)}</details>`;
}

function standing({ operations, stack, logLines }: RankDetails): string {
  const [last, frame] = [operations.at(-1), userFrame(stack)];
  const parts = [
    last && `${last.finished ? "last issued" : "in"} ${last.label} (${last.group})`,
    frame && `at ${formatFrame(frame)}`,
    logLines.length > 0 && count(logLines.length, "log line"),
  ];
  return parts.filter(Boolean).join(", ") || "nothing on record";
}

function stackBlock(title: string, frames: readonly Frame[]): Html | false {
  return (
    frames.length > 0 &&
    html`<h3>${title}, innermost first</h3><pre tabindex="0">${frames.map(formatFrame).join("\n")}</pre>`
  );
}
