import type { Warning } from "@diag/calls";
import { distinctAscending, groupBy } from "@diag/stats";
import { victimsIn } from "./analyse/logs/quotes.ts";
import { findLateRanks } from "./analyse/timing/late-ranks.ts";
import { SILENCE_PHRASES } from "./analyse/verdict/explanations.ts";
import { Reporter } from "./analyse/verdict/findings.ts";
import { describeAllClear, describeGaps } from "./analyse/verdict/gaps.ts";
import { describeRanks } from "./analyse/verdict/rank-details.ts";
import { buildTimeline } from "./analyse/verdict/timeline.ts";
import { inputWarnings, lateWarnings, verdictWarnings } from "./analyse/verdict/warnings.ts";
import type { Analysis } from "./model/analysis-schema.ts";
import { SILENCES } from "./model/evidence.ts";
import type { Job } from "./model/job.ts";
import { agree, capitalize, nameRanks } from "./model/wording.ts";
import { judge } from "./rules/judge.ts";
import { EXPLANATIONS } from "./rules/table.ts";

/** The whole analysis of a job. `pace` is awaited between its steps. */
export async function diagnose(job: Job, pace: () => Promise<void>): Promise<Analysis> {
  const verdict = await judge(job, pace);
  const lateRanks = await findLateRanks(job, pace);
  const reporter = new Reporter(verdict, EXPLANATIONS);
  const findings = reporter.findings();
  const openQuestions = reporter.openQuestions();
  const culpritRanks = distinctAscending(findings.flatMap((finding) => finding.culpritRanks));
  const suspectRanks = distinctAscending(openQuestions.flatMap((question) => question.suspectRanks));
  const status = culpritRanks.length > 0 ? "fault" : openQuestions.length > 0 ? "undecided" : "healthy";
  const culprits = new Set(culpritRanks);
  const { states } = verdict.situation;
  const victims = new Set(job.testimony ? victimsIn(job.testimony) : []);
  const waitingRanks = [...states.keys()].filter(
    (rank) => (states[rank]?.kind === "waiting" || victims.has(rank)) && !culprits.has(rank),
  );
  const live = describeLive(job, verdict.isStuck);
  const hosts = [...groupBy(job.ranks, ({ host }) => host)].flatMap(([name, ranks]) =>
    name === undefined ? [] : [{ name, ranks: ranks.map(({ rank }) => rank) }],
  );
  const chains = [...findings, ...openQuestions].flatMap(({ chain }) => chain.map((link) => link.waitingRanks));
  const parts = { status, culpritRanks, findings, openQuestions } as const;
  return {
    schema: { name: "diag.flight.analysis", version: 1 },
    status,
    summary: describeGaps(verdict.situation).reduce(addSentence, summarise(job, parts, live)),
    culpritRanks,
    suspectRanks,
    findings,
    openQuestions,
    warnings: [
      ...verdictWarnings(verdict),
      ...inputWarnings(job),
      ...liveWarnings(live, status, waitingRanks),
      ...lateWarnings(job, lateRanks),
    ],
    worldSize: job.ranks.length,
    waitingRanks,
    missingRanks: job.ranks.filter(({ recordings }) => recordings.length === 0).map(({ rank }) => rank),
    lateRanks,
    hosts,
    timeline: buildTimeline(verdict, [culpritRanks, suspectRanks, lateRanks.map(({ rank }) => rank), ...chains]),
    rankDetails: await describeRanks(verdict, [culprits, new Set(suspectRanks)], pace),
    ...(live && { live }),
  };
}

/** The text may end in a quote, which has no full stop. */
function addSentence(text: string, sentence: string): string {
  return `${text.replace(/\.?$/, ".")} ${sentence}`;
}

function summarise(
  job: Job,
  {
    status,
    culpritRanks,
    findings,
    openQuestions,
  }: Pick<Analysis, "status" | "culpritRanks" | "findings" | "openQuestions">,
  live: Analysis["live"],
): string {
  if (status === "undecided") return `Undecided. ${openQuestions[0]?.summary}`;
  const hostOf = (rank: number): string | undefined => job.ranks[rank]?.host;
  if (status === "fault") {
    const faults = findings.filter((finding) => finding.culpritRanks.length > 0);
    const hosts = new Set(culpritRanks.map(hostOf));
    const [host] = hosts;
    const shared =
      culpritRanks.length > 1 && hosts.size === 1 && host !== undefined ? ` All culprits share the host ${host}.` : "";
    return (
      (faults.length === 1
        ? faults[0]?.summary
        : `${faults.length} separate faults, on ${nameRanks(culpritRanks, hostOf)}.`) + shared
    );
  }
  return describeAllClear(job, live?.stillForMs).join(" ");
}

function describeLive({ sighting, ranks }: Job, isStuck: boolean): Analysis["live"] {
  if (!sighting) return undefined;
  const movingRanks = ranks.filter(({ observation }) => observation?.moved).map(({ rank }) => rank);
  const silentRanks = SILENCES.map((reason) => ({
    reason,
    ranks: ranks.filter(({ observation }) => observation?.silence === reason).map(({ rank }) => rank),
  })).filter((silent) => silent.ranks.length > 0);
  const progress = isStuck ? "stuck" : movingRanks.length > 0 ? "moving" : "idle";
  return {
    progress,
    stillForMs: progress === "moving" ? 0 : Math.round(sighting.stillForMs),
    movingRanks,
    silentRanks,
  };
}

function liveWarnings(live: Analysis["live"], status: Analysis["status"], waitingRanks: readonly number[]): Warning[] {
  const warnings = (live?.silentRanks ?? []).map(({ reason, ranks }) => ({
    code: `rank_${reason}`,
    message: `${agree(ranks, "", "Each of ")}${agree(ranks, capitalize(nameRanks(ranks)), nameRanks(ranks))} ${SILENCE_PHRASES[reason]}.`,
  }));
  if (live && status === "healthy" && waitingRanks.length > 0) {
    const message = `${capitalize(nameRanks(waitingRanks))} did not move, and ${agree(waitingRanks, "waits", "wait")} for ranks that do.`;
    warnings.push({ code: "waiting_for_moving_ranks", message });
  }
  return warnings;
}
