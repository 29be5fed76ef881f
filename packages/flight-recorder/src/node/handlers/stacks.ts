import { type Html, html } from "@diag/page";
import { count, shorten } from "@diag/terminal";
import { mergeStacks, type StackNode } from "../../analyse/stacks/stack-tree.ts";
import { parseStacks } from "../../formats/stack-text.ts";
import { formatFrame } from "../../model/frames.ts";
import { capitalize, nameRanks } from "../../model/wording.ts";
import { fetchStacks, stackText } from "../live/fetch-stacks.ts";
import type { WorkerReply } from "../live/worker-reply.ts";
import type { Handler, RouteResult } from "./handler.ts";
import {
  chosenRanks,
  inertLines,
  optionsForm,
  problemNotice,
  rankDumpText,
  rankSections,
  twinOf,
} from "./reply-views.ts";

const MAX_BRANCHES = 40;
const MAX_RANK_LINKS = 8;
const MAX_INLINE_TEXTS = 32;

/** `/stacks`, from Python's own `faulthandler`, with py-spy standing in for a rank that holds the interpreter lock. */
export function stacksHandler(): Handler {
  return {
    links: [{ path: "/stacks", label: "Stacks" }],
    routes: [
      {
        path: "/stacks",
        refreshes: true,
        readOnly: true,
        async handle({ job, query }) {
          const replies = await fetchStacks(job.ask, chosenRanks(query, (await job.workers()).length), job.mayAct);
          const readable = replies.flatMap(({ pySpyText, ...reply }) => {
            const text = stackText({ ...reply, pySpyText });
            return text === undefined ? [] : [{ ...reply, problem: undefined, text }];
          });
          return stacksPage({
            title: "Stacks",
            handler: "dump_traceback",
            form: optionsForm(query),
            query,
            replies,
            readable,
          });
        },
      },
    ],
    dump: {
      name: "stacks",
      async create(job) {
        const replies = await fetchStacks(job.ask, undefined, true);
        const spied = replies.flatMap(({ rank, pySpyText }) =>
          pySpyText ? [`--- Rank ${rank}, seen by py-spy ---\n${inertLines(pySpyText)}`] : [],
        );
        return [rankDumpText(replies), ...spied].join("\n");
      },
    },
  };
}

/** `/pyspy_dump`, which reads each rank from outside. */
export function pySpyHandler(): Handler {
  return {
    links: [{ path: "/pyspy_dump", label: "py-spy" }],
    routes: [
      {
        path: "/pyspy_dump",
        async handle({ job, query }) {
          const isOn = (name: string): boolean => !/^(|0|false|off|no)$/i.test(query.get(name) ?? "");
          const [native, subprocesses] = [isOn("native"), isOn("subprocesses")];
          const blocking = native || isOn("blocking") || (query.has("nonblocking") && !isOn("nonblocking"));
          // The worker takes any value for "on", and py-spy reads native frames only from a paused process.
          const options = Object.entries({ native, subprocesses, nonblocking: !blocking }).flatMap(([name, on]) =>
            on ? [[name, "1"]] : [],
          );
          const ranks = chosenRanks(query, (await job.workers()).length);
          const replies = await job.ask("pyspy_dump", {
            query: Object.fromEntries(options),
            ranks,
            ...(native && { timeoutMs: 60_000 }),
          });
          const box = (name: string, label: string): Html =>
            html`<label><input type="checkbox" name="${name}" value="1"${isOn(name) && html` checked`}> ${label}</label>`;
          const form = optionsForm(
            query,
            html`${box("native", "Native frames (pauses each rank)")}${box("subprocesses", "Subprocesses")}${box("blocking", "Pause for an exact stack")}`,
          );
          return stacksPage({
            title: "py-spy stacks",
            handler: "pyspy_dump",
            form,
            query,
            replies,
            readable: replies.filter(({ problem }) => !problem),
          });
        },
      },
    ],
    dump: {
      name: "pyspy_dump",
      create: async (job) => rankDumpText(await job.ask("pyspy_dump", { query: { nonblocking: "1" } })),
    },
  };
}

interface StacksView {
  readonly title: string;
  readonly handler: string;
  readonly form: Html;
  readonly query: URLSearchParams;
  readonly replies: readonly WorkerReply[];
  /** The ranks that have a stack text, from whichever source. */
  readonly readable: readonly WorkerReply[];
}

function stacksPage({ title, handler, form, query, replies, readable }: StacksView): RouteResult {
  const threads = readable.map(({ rank, text }) => ({ rank, ...parseStacks(text) }));
  const tree = mergeStacks(threads.flatMap(({ rank, main }) => (main ? [{ rank, frames: main }] : [])));
  const otherThreads = mergeStacks(threads.flatMap(({ rank, others }) => others.map((frames) => ({ rank, frames }))));
  const ranksWithoutMain = threads.filter(({ main }) => !main).map(({ rank }) => rank);
  const linkTo = (rank: number): string =>
    `?${new URLSearchParams({ ...Object.fromEntries(query), rank: String(rank) })}`;
  const texts = readable
    .slice(0, MAX_INLINE_TEXTS)
    .map(
      ({ rank, url, text }) =>
        html`<details><summary>Rank ${rank}: ${url}</summary><pre tabindex="0">${shorten(text, 200_000)}</pre></details>`,
    );
  const merged = html`<h2>Main threads, outermost frame first</h2>${ranksWithoutMain.length > 0 && html`<p class="doubt">The main thread of ${nameRanks(ranksWithoutMain)} is not shown. Python lists only the newest 100 threads; py-spy lists all.</p>`}${drawTree(tree, linkTo)}
${otherThreads.length > 0 && html`<details><summary>Other threads</summary>${drawTree(otherThreads, linkTo)}</details>`}
<h2>As each rank gave it</h2>${texts}`;
  return {
    title,
    body: html`<h1>${title}</h1>${form}${problemNotice(handler, replies)}${readable.length > 1 ? merged : rankSections(readable)}`,
    data: { ...twinOf("stacks", handler, replies), tree, otherThreads, ranksWithoutMain, replies: readable },
  };
}

function drawTree(nodes: readonly StackNode[], linkTo: (rank: number) => string): Html {
  // The largest branch is what the others are odd against, so it always shows.
  const shown = nodes.length > MAX_BRANCHES ? [...nodes.slice(0, MAX_BRANCHES - 1), ...nodes.slice(-1)] : nodes;
  const items = shown.map(({ ranks, frames, odd, children }) => {
    const links = ranks
      .slice(0, children.length > 0 ? 0 : MAX_RANK_LINKS)
      .map((rank) => html` <a href="${linkTo(rank)}">${rank}</a>`);
    return html`<li><div class="frames${odd && " odd"}"><b${odd && html` class="bad"`}>${capitalize(nameRanks(ranks))}</b>
<span class="faint">${ranks.length > 1 && `(${count(ranks.length, "rank")})`}${odd && " · unlike most"}${frames.length === 0 && " · no deeper"}${links.length > 0 && html` · text of${links}`}</span>
${frames.map((frame) => html`<code>${formatFrame({ ...frame, name: shorten(frame.name, 160) })}</code>`)}</div>${children.length > 0 && drawTree(children, linkTo)}</li>`;
  });
  return html`<ul class="stack-tree">${items}${nodes.length > shown.length && html`<li class="faint">${count(nodes.length - shown.length, "more branch", "more branches")} in the JSON</li>`}</ul>`;
}
