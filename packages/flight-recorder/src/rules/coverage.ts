// Finding nothing is an all-clear only where the evidence covers every rank.
import { groupBy } from "@diag/stats";
import { endsBeforeTransfers } from "../analyse/states/unrecorded-transfers.ts";
import { ASK_STACKS } from "../analyse/verdict/explanations.ts";
import { findGaps, numbersOf, showsWorldSize } from "../analyse/verdict/gaps.ts";
import type { Doubt } from "../analyse/verdict/verdict.ts";
import type { Situation } from "../analyse/waits/collective-waits.ts";
import type { Question } from "../model/causes.ts";
import { isWithinUsualPause } from "../model/dump.ts";
import { userFrame } from "../model/frames.ts";
import { type Job, lastEntries, type Rank } from "../model/job.ts";
import { agree } from "../model/wording.ts";
import { adding, type Rule } from "./rule.ts";

/**
 * Where nothing was found, there is still no all-clear if dumps are missing, unreadable, cut, outdated or in conflict
 * (`unseen_ranks`), if no rank has recorded a collective (`nothing_recorded`), if Gloo's dumps end where the job
 * usually goes on to send or receive (`ends_before_transfers`), or if a path could not be read and the world size is
 * not stated (`unread_input`). Nor is there if nothing moves in a running job, and its ranks are silent
 * (`silent_ranks`) or not at one place (`no_progress`).
 */
export const COVERAGE: Rule<
  "silent_ranks" | "unseen_ranks" | "nothing_recorded" | "unread_input" | "no_progress" | "ends_before_transfers"
> = {
  explanations: {
    silent_ranks: {
      summary: ({ who, ranks }) =>
        `Nothing moves, and ${who} ${agree(ranks, "gives", "give")} no sign of life, though no recorded operation waits.`,
      advice: "Look at the suspects' logs: they may have crashed, or the job may be ending.",
    },
    unseen_ranks: {
      summary: ({ who }) => `No fault is on record, but the evidence does not cover ${who}.`,
      advice:
        "A rank that is killed leaves no dump, and Gloo records its peers' failed collectives as finished. Look at each suspect's log, and at its host for an out-of-memory kill; or add its whole dump.",
    },
    nothing_recorded: {
      summary: () =>
        "No rank has recorded a collective: the job may hang while it starts, or in sends and receives, which Gloo does not record.",
      advice: `Stacks would settle it: ${ASK_STACKS}. Look for a rank that is not in init_process_group, new_group, send or recv with the others.`,
    },
    ends_before_transfers: {
      summary: () =>
        "The collectives match, but the dumps end where the job usually goes on to send and receive, which Gloo does not record. It may have finished, or hang there.",
      advice: `The job's log would settle it, or stacks: ${ASK_STACKS}.`,
    },
    unread_input: {
      summary: () => "No fault is on record, but what was not read may hold the dumps of more ranks.",
      advice: "Make it readable, or give the world size (--world-size).",
    },
    no_progress: {
      summary: () =>
        "No recorded operation waits, but nothing has moved for longer than is usual in this job, and the stacks don't show all ranks at one place.",
      advice:
        "Ask again later, and compare the stacks in `diag flight serve`: a wait on isend or irecv looks like the job's own code.",
    },
  },
  check(inquiry) {
    if (inquiry.blames.length + inquiry.doubts.length > 0) return inquiry;
    return adding(inquiry, { doubts: coverageDoubts(inquiry.situation) });
  },
};

/** What stands between a job in which nothing was found and an all-clear. */
function coverageDoubts(situation: Situation): Doubt[] {
  const { job } = situation.rollCall;
  const doubt = (question: Question, suspects: readonly number[]): Doubt[] => [
    { question, suspects, place: undefined, blocks: question === "silent_ranks" },
  ];
  const anyMoved = job.ranks.some(({ observation }) => observation?.moved);
  const silent = job.ranks.filter(({ observation }) => observation?.silence && observation.silence !== "unreachable");
  if (!anyMoved && silent.length > 0) return doubt("silent_ranks", numbersOf(silent));
  const unseen = findGaps(situation).flatMap(({ ranks }) => ranks);
  if (unseen.length > 0) return doubt("unseen_ranks", unseen);
  if (!job.worldSizeKnown && situation.hidden.showsUnseenRank()) return doubt("unseen_ranks", [job.ranks.length]);
  if (!job.ranks.some(hasRecorded)) return doubt("nothing_recorded", oddRanks(job));
  if (job.skippedPaths.length > 0 && !showsWorldSize(job)) return doubt("unread_input", []);
  const mayGoOn = !job.sighting && !job.testimony?.hasFinished;
  if (mayGoOn && job.ranks.some(({ lanes }) => lanes.some(endsBeforeTransfers)))
    return doubt("ends_before_transfers", []);
  return job.sighting && !anyMoved && !isAtRest(job, job.sighting.stillForMs)
    ? doubt("no_progress", oddRanks(job))
    : [];
}

function hasRecorded({ recordings }: Rank): boolean {
  return recordings.some(({ dump, fromStart }) => dump.length > 0 || !fromStart);
}

/** Whether a job that records nothing new is in a pause of a usual length, or all its ranks are at one line. */
function isAtRest(job: Job, stillForMs: number): boolean {
  const places = new Set(job.ranks.map(placeInCode));
  if (places.size === 1 && !places.has("")) return true;
  return job.ranks.flatMap(lastEntries).some((entry) => isWithinUsualPause(entry, stillForMs));
}

/** The running ranks that are not where most are. */
function oddRanks({ ranks }: Job): number[] {
  const [largest, ...others] = [...groupBy(ranks, placeInCode)]
    .flatMap(([place, same]) => (place === "" ? [] : [same]))
    .sort((a, b) => b.length - a.length);
  return numbersOf([...(largest && largest.length === others[0]?.length ? largest : []), ...others.flat()]);
}

function placeInCode({ observation }: Rank): string {
  const frame = userFrame(observation?.stack ?? []);
  return frame ? `${frame.name}:${frame.line}` : "";
}
