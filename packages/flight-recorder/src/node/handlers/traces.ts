import { isDiagError } from "@diag/calls";
import { type Html, html } from "@diag/page";
import { count } from "@diag/terminal";
import type { Tables } from "../../model/tables-schema.ts";
import { tableCells } from "../../present/table-cells.ts";
import { formatTables } from "../../present/tables-text.ts";
import { tabulateDumps } from "../../tabulate-dumps.ts";
import { NCCL2 } from "../live/recorders.ts";
import type { WorkerReply } from "../live/worker-reply.ts";
import type { Handler, LiveJob, Route } from "./handler.ts";
import {
  chosenRanks,
  explainAbsence,
  ifRegistered,
  indentJson,
  lacksHandler,
  optionsForm,
  partialDataLines,
  problemNotice,
  rankSections,
  twinOf,
} from "./reply-views.ts";

const MAX_ROWS_ON_PAGE = 500;
const NOTHING_RECORDED =
  "This recorder holds nothing: the job does not use it, has not begun, or runs without TORCH_FR_BUFFER_SIZE.";

/** One of a rank's recorders. */
interface Recorder {
  readonly title: string;
  readonly tablesPath: string;
  readonly jsonPath: string;
  readonly handler: string;
  readonly query?: Readonly<Record<string, string>>;
}

const ONLY_ACTIVE = { onlyactive: "true" };
const GLOO: Recorder = {
  title: "Gloo trace",
  tablesPath: "/fr_trace",
  jsonPath: "/fr_trace_json",
  handler: "fr_trace_json",
};
const NCCL: Recorder = {
  title: "NCCL trace",
  tablesPath: "/fr_trace_nccl",
  jsonPath: "/fr_trace_nccl_json",
  handler: "dump_nccl_trace_json",
  query: ONLY_ACTIVE,
};
const TORCHCOMMS: Recorder = {
  title: "torchcomms trace",
  tablesPath: "/torchcomms_fr_trace",
  jsonPath: "/torchcomms_fr_trace_json",
  handler: "torchcomms_fr_trace_json",
  query: ONLY_ACTIVE,
};

export function flightRecorderHandler(): Handler {
  const create = async (job: LiveJob): Promise<string> =>
    `${await traceText(job, GLOO, "FR Trace")}\n${await traceText(job, NCCL, "FR Trace NCCL")}`;
  return { ...pagesOf([GLOO, NCCL]), dump: { name: "fr_trace", create } };
}

export function torchcommsTraceHandler(): Handler {
  const create = (job: LiveJob): Promise<string> => traceText(job, { ...TORCHCOMMS, query: {} }, "TorchComms FR Trace");
  return { ...pagesOf([TORCHCOMMS]), dump: { name: "torchcomms_fr_trace", create } };
}

function pagesOf(recorders: readonly Recorder[]): Handler {
  return {
    links: recorders.flatMap(({ title, tablesPath, jsonPath, handler }) => {
      const applies = ifRegistered(handler);
      return [
        { path: tablesPath, label: title, applies },
        { path: jsonPath, label: "(raw)", applies },
      ];
    }),
    routes: recorders.flatMap((recorder) => [tablesRoute(recorder), rawRoute(recorder)]),
  };
}

function tablesRoute(recorder: Recorder): Route {
  const { title, tablesPath: path, handler } = recorder;
  return {
    path,
    readOnly: true,
    async handle({ job }) {
      const replies = await askFor(job, recorder);
      const tables = await tabulate(replies);
      const content =
        typeof tables === "string"
          ? !lacksHandler(replies) && html`<p class="answer">${tables}</p>`
          : drawTables(tables);
      return {
        title,
        body: html`<h1>${title}</h1>${problemNotice(handler, replies)}${content}`,
        data: { ...twinOf("trace", handler, replies), tables: typeof tables === "string" ? null : tables },
      };
    },
  };
}

function rawRoute(recorder: Recorder): Route {
  const { title, jsonPath: path, handler } = recorder;
  return {
    path,
    readOnly: true,
    async handle({ job, query }) {
      const replies = await askFor(job, recorder, chosenRanks(query, (await job.workers()).length));
      return {
        title: `${title}, raw`,
        body: html`<h1>${title}, raw</h1>${optionsForm(query)}${problemNotice(handler, replies)}${rankSections(replies, indentJson)}`,
        data: { ...twinOf("replies", handler, replies), replies },
      };
    },
  };
}

/** NCCL's trace is nccl2's where that has entries and the older recorder none. */
async function askFor(job: LiveJob, recorder: Recorder, ranks?: readonly number[]): Promise<WorkerReply[]> {
  const replies = await job.ask(recorder.handler, { query: recorder.query, ranks });
  if (recorder !== NCCL || replies.some(({ text }) => text.includes('"nccl:'))) return replies;
  const newer = await job.ask(NCCL2.handler, { query: NCCL2.query(true), ranks });
  return newer.some(({ text }) => text.includes('"nccl2:')) ? newer : replies;
}

/** The tables of the ranks that answered, or why there are none. */
async function tabulate(replies: readonly WorkerReply[]): Promise<Tables | string> {
  const answered = replies.filter(({ problem }) => !problem);
  if (answered.length === 0) return "No worker gave a trace.";
  try {
    return await tabulateDumps(answered.map(({ rank, text }) => ({ rank, data: text })));
  } catch (error) {
    if (!isDiagError(error)) throw error;
    return error.code === "no_usable_dump" ? NOTHING_RECORDED : error.message;
  }
}

async function traceText(job: LiveJob, recorder: Recorder, heading: string): Promise<string> {
  const { handler } = recorder;
  const replies = await askFor(job, recorder);
  if (lacksHandler(replies)) return `=== ${heading} ===\n${explainAbsence(handler)}\n`;
  const tables = await tabulate(replies);
  return [
    ...partialDataLines(replies),
    `=== ${heading} ===`,
    typeof tables === "string" ? `${tables}\n` : formatTables(tables),
  ].join("\n");
}

function drawTables(tables: Tables): Html {
  const sections = tableCells(tables, MAX_ROWS_ON_PAGE).map(({ title, headings, rows, omitted }) => {
    const body = rows.map(
      ({ cells, failed }) =>
        html`<tr${failed && html` class="bad"`}>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
    );
    return html`<h2>${title}</h2><div class="scroll rows" tabindex="0"><table><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr>${body}</table></div>
${omitted > 0 && html`<p class="faint">These are the rows that fail the check, and the last. The JSON has ${count(omitted, "more row")}.</p>`}`;
  });
  return html`${sections}`;
}
