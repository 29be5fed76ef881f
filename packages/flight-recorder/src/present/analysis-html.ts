import asset from "@diag/assets/embedded/flight-recorder";
import { type Html, html, renderPage } from "@diag/page";
import { count } from "@diag/terminal";
import type { Analysis, Finding, OpenQuestion } from "../model/analysis-schema.ts";
import { nameDuration } from "../model/wording.ts";
import { rankMap } from "./rank-map.ts";
import { rankPanels } from "./rank-panels.ts";
import { timelinePicture } from "./timeline-picture.ts";
import { waitPicture } from "./wait-picture.ts";

const DRAWN_FINDINGS = 8;
const LISTED_FINDINGS = 200;
const TONES = { healthy: "good", fault: "bad", undecided: "doubt" } as const;

/**
 * The verdict as one HTML page that works offline: the wait chains, a map of the ranks, each rank's last operations and stacks, and a timeline.
 *
 * @example
 * await writeFile("report.html", renderAnalysis(await analyzeDumps("dumps/")));
 */
export function renderAnalysis(analysis: Analysis): string {
  return renderPage({
    tool: "flight",
    title: "Verdict",
    body: analysisBody(analysis),
    styles: [asset("flight.css")],
    scripts: [asset("ranks.js")],
  });
}

export function analysisBody(analysis: Analysis): Html {
  const { status, summary, findings, openQuestions, warnings, live, worldSize } = analysis;
  const heading = (text: string): Html | false => !summary.includes(text) && html`<h2>${text}</h2>`;
  const listed = findings.slice(DRAWN_FINDINGS, LISTED_FINDINGS);
  const facts = [
    count(worldSize, "rank"),
    ...(analysis.waitingRanks.length > 0 ? [`${count(analysis.waitingRanks.length, "rank")} waiting`] : []),
    ...(live ? [live.progress === "moving" ? "moving" : `${live.progress} for ${nameDuration(live.stillForMs)}`] : []),
  ];
  return html`<h1 class="answer ${TONES[status]}">${summary}</h1>
<p class="faint">Status: ${status} · ${facts.join(" · ")}</p>
${findings.slice(0, DRAWN_FINDINGS).map((finding) => html`<section class="card">${heading(finding.summary)}${findingDetails(finding)}</section>`)}
${listed.length > 0 && html`<h2>${count(findings.length - DRAWN_FINDINGS, "more finding")}</h2><ul>${listed.map((finding) => html`<li>${finding.summary}</li>`)}</ul>`}
${openQuestions.filter(({ code }) => code !== "mismatch_tie").map((question) => html`<section class="card">${heading(question.summary)}${questionDetails(question)}</section>`)}
${warnings.length > 0 && html`<h2>Warnings</h2><ul>${warnings.map(({ code, message }) => html`<li><code class="doubt">${code}</code> ${withCode(message)}</li>`)}</ul>`}
<h2>Ranks</h2>
${rankMap(analysis)}
${rankPanels(analysis)}
${analysis.missingRanks.length < worldSize && html`<h2>Timeline</h2>${timelinePicture(analysis)}`}`;
}

function findingDetails({ cause, culpritRanks, suspectRanks, culprits, evidence, chain, advice }: Finding): Html {
  const hosts = [...new Set(culprits.flatMap(({ host }) => host ?? []))];
  const where = hosts.length === 0 ? "" : ` on ${hosts.length === 1 ? hosts[0] : count(hosts.length, "host")}`;
  const root =
    culpritRanks.length > 0
      ? ({ ranks: culpritRanks, role: "culprit" } as const)
      : ({ ranks: suspectRanks, role: "suspect" } as const);
  return html`${waitPicture({ ...root, caption: `${cause}${where}` }, chain)}
<ul>${evidence.map((line) => html`<li>${line}</li>`)}</ul>
<p><b>Try:</b> ${withCode(advice)}</p>`;
}

function questionDetails({ suspectRanks, evidence = [], chain, advice }: OpenQuestion): Html {
  return html`${suspectRanks.length > 0 && waitPicture({ ranks: suspectRanks, role: "suspect", caption: "suspected" }, chain)}
${evidence.length > 0 && html`<ul>${evidence.map((line) => html`<li>${line}</li>`)}</ul>`}
<p><b>To settle it:</b> ${withCode(advice)}</p>`;
}

/** Sets the `commands` in a sentence as code. */
function withCode(text: string): Html {
  return html`${text.split("`").map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}
