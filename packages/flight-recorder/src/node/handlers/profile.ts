import { DiagError } from "@diag/calls";
import { html } from "@diag/page";
import { formatBytes } from "@diag/terminal";
import type { Handler } from "./handler.ts";
import { chosenRanks, optionsForm, problemNotice, twinOf } from "./reply-views.ts";

const MAX_SECONDS = 60;
// The profiler's first start takes about five seconds, and a large trace takes more to write.
const GRACE_MS = 30_000;
const MAX_RANKS_ON_PAGE = 1024;

/** `/profile`. The last run's traces stay in memory, to be opened in Perfetto or downloaded. */
export function profileHandler(): Handler {
  let last = { run: 0, traces: new Map<number, string>() };
  return {
    links: [{ path: "/profile", label: "Profile" }],
    routes: [
      {
        path: "/profile",
        async handle({ job, query, isVisit }) {
          const seconds = Number(query.get("duration") ?? 1);
          if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
            throw new DiagError("invalid_option", `The duration must be above 0 and at most ${MAX_SECONDS} seconds.`);
          }
          const duration = html`<label>Seconds <input type="number" name="duration" min="0.1" max="${MAX_SECONDS}" step="any" value="${seconds}"></label>`;
          const form = html`<h1>Profile</h1>${optionsForm(query, duration, "Start profiling")}`;
          if (isVisit)
            return { title: "Profile", body: html`${form}<p class="faint">The ranks run slower meanwhile.</p>` };
          const ranks = chosenRanks(query, (await job.workers()).length);
          const replies = await job.ask("torch_profile", {
            query: { duration: String(seconds) },
            ranks,
            timeoutMs: 1000 * seconds + GRACE_MS,
          });
          const answered = replies.filter(({ problem }) => !problem);
          last = { run: last.run + 1, traces: new Map(answered.map(({ rank, text }) => [rank, text])) };
          const traces = answered.map(({ rank, url, text }) => ({
            rank,
            url,
            sizeBytes: Buffer.byteLength(text),
            path: `/profile/trace?run=${last.run}&rank=${rank}`,
          }));
          const rows = traces.slice(0, MAX_RANKS_ON_PAGE).map(
            ({
              rank,
              url,
              sizeBytes,
              path,
            }) => html`<tr><td>${rank}</td><td>${url}</td><td class="number">${formatBytes(sizeBytes)}</td>
<td><button type="button" data-trace="${path}" data-title="rank ${rank}">Open in Perfetto</button></td><td><a href="${path}" download>Download</a></td></tr>`,
          );
          return {
            title: "Profile",
            body: html`${form}${problemNotice("torch_profile", replies)}
${rows.length > 0 && html`<table><tr><th>Rank</th><th>Worker</th><th class="number">Size</th><th colspan="2">Trace</th></tr>${rows}</table>`}<p id="trace-status" role="status"></p>`,
            data: { ...twinOf("profile", "torch_profile", replies), seconds, traces },
          };
        },
      },
      {
        path: "/profile/trace",
        readOnly: true,
        handle({ query }) {
          const rank = Number(query.get("rank"));
          const content = Number(query.get("run")) === last.run ? last.traces.get(rank) : undefined;
          if (content === undefined)
            throw new DiagError("not_found", "Only the last profile's traces are kept. Profile again.");
          return { fileName: `profile_rank_${rank}.json`, content };
        },
      },
    ],
  };
}
