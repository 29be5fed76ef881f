import { type Html, html } from "@diag/page";
import { groupBy, median } from "@diag/stats";
import { count, formatRanges } from "@diag/terminal";
import * as z from "zod";
import { nameDuration } from "../../model/wording.ts";
import type { WorkerReply } from "../live/worker-reply.ts";
import type { Handler } from "./handler.ts";
import {
  chosenRanks,
  indentJson,
  optionsForm,
  problemNotice,
  rankDumpText,
  rankSections,
  twinOf,
} from "./reply-views.ts";

const HANDLER = "wait_counter_values";
const MAX_RANK_COLUMNS = 16;
const countersSchema = z.record(
  z.string(),
  z.object({ active_count: z.number(), total_calls: z.number(), total_time_us: z.number() }),
);

/** `/wait_counters`: how often and how long each rank has waited in PyTorch's instrumented calls. */
export function waitCountersHandler(): Handler {
  return {
    links: [{ path: "/wait_counters", label: "Wait counters" }],
    routes: [
      {
        path: "/wait_counters",
        readOnly: true,
        refreshes: true,
        async handle({ job, query }) {
          const replies = await job.ask(HANDLER, { ranks: chosenRanks(query, (await job.workers()).length) });
          const inOtherForm = replies.filter((reply) => !countersOf(reply));
          return {
            title: "Wait counters",
            body: html`<h1>Wait counters</h1>${optionsForm(query)}${problemNotice(HANDLER, replies)}${countersTable(replies)}${rankSections(inOtherForm, indentJson)}`,
            data: { ...twinOf("replies", HANDLER, replies), replies },
          };
        },
      },
    ],
    dump: {
      name: "wait_counters",
      create: async (job) => rankDumpText(await job.ask(HANDLER), ({ text }) => indentJson(text)),
    },
  };
}

function countersOf({ problem, text }: WorkerReply): z.infer<typeof countersSchema> | undefined {
  try {
    return problem ? undefined : countersSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A row for each counter, those in which a rank now waits first. */
function countersTable(replies: readonly WorkerReply[]): Html | false {
  const cells = replies.flatMap((reply) =>
    Object.entries(countersOf(reply) ?? {}).map(([name, { active_count, total_calls, total_time_us }]) => {
      return { name, rank: reply.rank, isWaiting: active_count > 0, calls: total_calls, totalMs: total_time_us / 1000 };
    }),
  );
  const ranks = [...new Set(cells.map(({ rank }) => rank))];
  const columns = ranks.slice(0, MAX_RANK_COLUMNS);
  const counters = [...groupBy(cells, ({ name }) => name)].map(([name, own]) => {
    const waiting = own.filter(({ isWaiting }) => isWaiting).map(({ rank }) => rank);
    return { name, own, waiting, most: own.reduce((a, b) => (b.totalMs > a.totalMs ? b : a)) };
  });
  const rows = counters
    .sort((a, b) => b.waiting.length - a.waiting.length || b.most.totalMs - a.most.totalMs)
    .map(({ name, own, waiting, most }) => {
      const byRank = columns.map((rank) => own.find((cell) => cell.rank === rank));
      return html`<tr><th scope="row">${name}</th><td class="doubt">${formatRanges(waiting, 4)}</td><td>${nameDuration(median(own.map(({ totalMs }) => totalMs)))}</td><td>${nameDuration(most.totalMs)} on rank ${most.rank}</td>
${byRank.map((cell) => html`<td>${cell && `${nameDuration(cell.totalMs)} in ${cell.calls}`}</td>`)}</tr>`;
    });
  const headings = ["Counter", "Waiting now", "Median", "Most", ...columns.map((rank) => `Rank ${rank}`)];
  return (
    rows.length > 0 &&
    html`<div class="scroll rows" tabindex="0"><table><tr>${headings.map((text) => html`<th scope="col">${text}</th>`)}</tr>${rows}</table></div>
<p class="faint">The time in each rank's calls, and their number.${ranks.length > columns.length && ` The first columns cover all ${count(ranks.length, "rank")}; choose above which get their own.`}</p>`
  );
}
