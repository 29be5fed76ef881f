import { html } from "@diag/page";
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

/** `/wait_counters`: how often and how long each rank has waited in PyTorch's instrumented calls. */
export function waitCountersHandler(): Handler {
  return {
    links: [{ path: "/wait_counters", label: "Wait counters" }],
    routes: [
      {
        path: "/wait_counters",
        readOnly: true,
        async handle({ job, query }) {
          const replies = await job.ask(HANDLER, { ranks: chosenRanks(query, (await job.workers()).length) });
          return {
            title: "Wait counters",
            body: html`<h1>Wait counters</h1>${optionsForm(query)}${problemNotice(HANDLER, replies)}${rankSections(replies, indentJson)}`,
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
