import { html } from "@diag/page";
import * as z from "zod";
import { agree, capitalize, nameRanks } from "../../model/wording.ts";
import type { WorkerReply } from "../live/worker-reply.ts";
import type { Handler } from "./handler.ts";
import {
  explainAbsence,
  ifRegistered,
  lacksHandler,
  problemNotice,
  rankDumpText,
  rankSections,
  twinOf,
} from "./reply-views.ts";

const CHECK = "torchcomms_health_check";
const DUMP_FILE = "torchcomms_fr_dump_file";
const healthSchema = z.object({ healthy: z.boolean() });

/** `/torchcomms_health_check`. Workers write their dumps only on a button's press, or with `dumpWhenUnhealthy`. */
export function healthCheckHandler(dumpWhenUnhealthy: boolean): Handler {
  return {
    links: [{ path: `/${CHECK}`, label: "torchcomms health", applies: ifRegistered(CHECK) }],
    routes: [
      {
        path: `/${CHECK}`,
        readOnly: true,
        async handle({ job }) {
          const replies = await job.ask(CHECK);
          const ranks = unhealthyRanks(replies);
          const unknown = replies.filter((reply) => healthOf(reply) === undefined).map(({ rank }) => rank);
          const answer =
            ranks.length > 0
              ? html`<p class="answer bad">${capitalize(nameRanks(ranks))} ${agree(ranks, "reports", "report")} being unhealthy.</p>`
              : unknown.length > 0
                ? html`<p class="answer doubt">Undecided: the health of ${nameRanks(unknown)} is not known. The others report being healthy.</p>`
                : html`<p class="answer good">Every rank reports being healthy.</p>`;
          const details = html`${answer}<form class="options" method="post" action="/${DUMP_FILE}"><button>Have all workers write their dumps to disk</button></form>${rankSections(replies)}`;
          return {
            title: "torchcomms health",
            body: html`<h1>torchcomms health</h1>${problemNotice(CHECK, replies)}${replies.some(({ problem }) => !problem) && details}`,
            data: { ...twinOf("health", CHECK, replies), unhealthyRanks: ranks, unknownRanks: unknown, replies },
          };
        },
      },
      {
        path: `/${DUMP_FILE}`,
        method: "POST",
        async handle({ job }) {
          const replies = await job.ask(DUMP_FILE);
          return {
            title: "torchcomms dump files",
            body: html`<h1>torchcomms dump files</h1>${problemNotice(DUMP_FILE, replies)}${rankSections(replies)}`,
            data: { ...twinOf("replies", DUMP_FILE, replies), replies },
          };
        },
      },
    ],
    dump: {
      name: CHECK,
      async create(job) {
        const replies = await job.ask(CHECK);
        const text = rankDumpText(replies);
        if (lacksHandler(replies)) return `${text}\n\n${explainAbsence(CHECK)}`;
        if (!dumpWhenUnhealthy || unhealthyRanks(replies).length === 0) return text;
        const written = rankDumpText(await job.ask(DUMP_FILE), undefined, "---");
        return `${text}\n\n=== Unhealthy rank detected, triggering FR dump ===\n${written}`;
      },
    },
  };
}

/** Only a rank that says so counts. A silent one is reported apart. */
function unhealthyRanks(replies: readonly WorkerReply[]): number[] {
  return replies.filter((reply) => healthOf(reply) === false).map(({ rank }) => rank);
}

function healthOf({ problem, text }: WorkerReply): boolean | undefined {
  try {
    return problem ? undefined : healthSchema.parse(JSON.parse(text)).healthy;
  } catch {
    return undefined;
  }
}
