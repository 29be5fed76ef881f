// What the built-in handlers share: workers' replies as a page, as JSON and as PyTorch's text layout.

import { DiagError } from "@diag/calls";
import { type Html, html } from "@diag/page";
import { groupBy } from "@diag/stats";
import { count, inert, shorten } from "@diag/terminal";
import { capitalize, nameRanks } from "../../model/wording.ts";
import type { WorkerReply } from "../live/worker-reply.ts";
import type { LiveJob } from "./handler.ts";

const MAX_RANKS_ON_PAGE = 32;
const MAX_CHARACTERS_PER_RANK = 200_000;
const MAX_LISTED_PROBLEMS = 12;

const NEEDS_TORCHCOMMS = "It comes with the torchcomms package, which this job does not use.";
const WHY_ABSENT: Readonly<Record<string, string>> = {
  dump_nccl_trace_json: "It exists only in builds of PyTorch with NCCL. Gloo's collectives are under Gloo trace.",
  fr_trace_json: "It came with PyTorch 2.8. An older NCCL job has its collectives under NCCL trace.",
  torch_profile: "It is registered when the job imports torch.distributed.debug.",
  pyspy_dump: "It comes with recent releases of PyTorch, and needs py-spy on the job's PATH.",
  torchcomms_fr_trace_json: NEEDS_TORCHCOMMS,
  torchcomms_health_check: NEEDS_TORCHCOMMS,
  torchcomms_fr_dump_file: NEEDS_TORCHCOMMS,
};

/** The ranks that a page's `rank` parameter asks for, such as "3" or "0-7,12". Without it, all. */
export function chosenRanks(query: URLSearchParams, worldSize: number): number[] | undefined {
  const text = query.get("rank")?.trim();
  if (!text) return undefined;
  const ranks = new Set<number>();
  for (const part of text.split(",")) {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < worldSize)) {
      throw new DiagError(
        "invalid_option",
        `The rank must be from 0 to ${worldSize - 1}, or a range such as 0-3, not "${shorten(part, 40)}".`,
      );
    }
    for (let rank = Number(first); rank <= Number(last); rank++) ranks.add(rank);
  }
  return [...ranks];
}

/** A form that chooses ranks, with any `fields` of the page's own. An `action` names a button that acts on the job. */
export function optionsForm(query: URLSearchParams, fields?: Html, action?: string): Html {
  return html`<form class="options" method="get"${action && html` data-acts`}><label>Ranks <input type="text" name="rank" size="10" placeholder="all" value="${query.get("rank")}"></label>${fields}<button>${action ?? "Show"}</button></form>`;
}

export function explainAbsence(handler: string): string {
  return `The workers have no handler named ${handler}. ${WHY_ABSENT[handler] ?? "This build of PyTorch does not register it."}`;
}

export function lacksHandler(replies: readonly WorkerReply[]): boolean {
  return (
    replies.some(({ problem }) => problem === "no_handler") && replies.every(({ problem }) => problem !== undefined)
  );
}

/** For a link: true unless the first rank says that it has no such handler. */
export function ifRegistered(handler: string): (job: LiveJob) => Promise<boolean> {
  return async (job) => !lacksHandler(await job.ask(handler, { ranks: [0], timeoutMs: 1000 }));
}

/** Who gave no answer, and why. */
export function problemNotice(handler: string, replies: readonly WorkerReply[]): Html {
  if (lacksHandler(replies)) return html`<p class="answer">${explainAbsence(handler)}</p>`;
  const failed = replies.filter(({ problem }) => problem);
  const reasons = [...groupBy(failed, ({ text }) => shorten(text.trim(), 600))].slice(0, MAX_LISTED_PROBLEMS);
  const items = reasons.map(
    ([text, same]) =>
      html`<li>${capitalize(nameRanks(same.map(({ rank }) => rank)))}: ${text || `status ${same[0]?.status}`}</li>`,
  );
  return html`${failed.length > 0 && html`<div class="answer doubt">Partial data: ${replies.length - failed.length} of ${count(replies.length, "worker")} answered.<ul>${items}</ul></div>`}`;
}

/** Each answering rank's text. A page of thousands would not open, so the rest are chosen by rank. */
export function rankSections(replies: readonly WorkerReply[], format = (text: string): string => text): Html {
  const answered = replies.filter(({ problem }) => !problem);
  const sections = answered.slice(0, MAX_RANKS_ON_PAGE).map(({ rank, url, text }) => {
    const shown = shorten(format(text), answered.length === 1 ? 50 * MAX_CHARACTERS_PER_RANK : MAX_CHARACTERS_PER_RANK);
    return html`<h2>Rank ${rank}: ${url}</h2><pre tabindex="0">${shown}</pre>`;
  });
  const hidden = answered.length - sections.length;
  return html`${sections}${hidden > 0 && html`<p class="faint">${count(hidden, "more rank")} answered. Choose them above, or take the JSON.</p>`}`;
}

/** The fields that open the JSON twin of a page about one handler. */
export function twinOf(page: string, handler: string, replies: readonly WorkerReply[]): object {
  const missing = replies.filter(({ problem }) => problem).map(({ rank, problem, text }) => ({ rank, problem, text }));
  const warnings = lacksHandler(replies) ? [{ code: "no_handler", message: explainAbsence(handler) }] : [];
  return { schema: { name: `diag.flight.${page}`, version: 1 }, handler, missing, warnings };
}

/** Indents JSON as text, since parsing it would round its nanosecond timestamps. */
export function indentJson(text: string): string {
  let depth = 0;
  const lineBreak = (): string => `\n${"  ".repeat(Math.max(0, Math.min(depth, 32)))}`;
  if (!/^\s*[[{]/.test(text)) return text;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|\[[-\d,]{0,200}\]|\{\}|[[\]{},:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + lineBreak();
    if (token === "}" || token === "]") return lineBreak() + token;
    return token === ":" ? ": " : token.trim();
  });
}

/** The lines that open one of PyTorch's dumps when some workers failed. */
export function partialDataLines(replies: readonly WorkerReply[]): string[] {
  const failed = replies.filter(({ problem }) => problem);
  if (failed.length === 0) return [];
  const reasons = failed.map(({ rank, text }) => `  Rank ${rank}: ${shorten(inert(text.trim()), 600)}`);
  return [`PARTIAL DATA: ${replies.length - failed.length}/${replies.length} workers responded`, ...reasons, ""];
}

/** PyTorch's layout of a periodic dump. Such files are read in terminals, so control characters are spelled out. */
export function rankDumpText(
  replies: readonly WorkerReply[],
  format = (reply: WorkerReply): string => reply.text,
  rule = "===",
): string {
  const sections = replies.map((reply) => {
    const body = reply.problem ? `Error: ${reply.status}` : inertLines(format(reply));
    return `${rule} Rank ${reply.rank}: ${inert(reply.url)} ${rule}\n${body}`;
  });
  return [...partialDataLines(replies), ...sections].join("\n");
}

export function inertLines(text: string): string {
  return text.split(/\r?\n/).map(inert).join("\n");
}
