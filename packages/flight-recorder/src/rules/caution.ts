import type { Blame, Doubt, Judgement } from "../analyse/verdict/verdict.ts";
import type { WaitGraph } from "../analyse/waits/wait-graph.ts";
import { isWithinUsualPause } from "../model/dump.ts";
import type { Job } from "../model/job.ts";
import { agree } from "../model/wording.ts";
import type { Rule } from "./rule.ts";

/**
 * Culprits become suspects if the dumps are of several runs (`mixed_runs`), if the files' ranks don't fit the groups
 * (`ranks_outside_world`), if the logs hold no global ranks (`local_ranks`), and in a running job if only stacks show
 * the wait (`stacks_only`) or the pause is no longer than usual (`too_early`).
 */
export const CAUTION: Rule<"mixed_runs" | "ranks_outside_world" | "stacks_only" | "too_early" | "local_ranks"> = {
  explanations: {
    mixed_runs: {
      summary: ({ who }) =>
        `The dumps are of different runs, and nothing shows whether ${who} or the others ran later: some have no entry, while others have finished collectives of the whole world.`,
      advice: "Compare the files' dates, and analyse only the latest run's.",
    },
    ranks_outside_world: {
      summary: ({ who, what }) =>
        `The ${what} points to ${who}, but the ranks in the file names don't fit the groups in the dumps.`,
      advice:
        "For torchft, pass --transform-ft --group-world-size N. Otherwise name each file by its global rank, and keep jobs apart.",
    },
    stacks_only: {
      summary: ({ who, what, ranks }) =>
        `Ranks wait in ${what}, and ${who} ${agree(ranks, "does", "do")} not. No recorder shows that call, so this may be a hang or one moment of a running job.`,
      advice: "Ask again: a suspect whose stack stays the same is the culprit. `diag flight serve` shows all stacks.",
    },
    local_ranks: {
      summary: ({ who, detail }) =>
        `The logs point to ${who}${detail ? ` (${detail})` : ""}, but they hold no global ranks: that number counts within a group, a node or the stacks given.`,
      advice:
        "In a job of one node and one group, that is the rank. Otherwise add the launcher's summary, or name each file by its rank.",
    },
    too_early: {
      summary: ({ who, what }) => `The ${what} waits for ${who}, but the job has come through pauses this long before.`,
      advice: "Ask again later, or let `diag flight watch` tell a slow step from a hang.",
    },
  },
  check: (inquiry) => ({ ...inquiry, ...withCaution(inquiry.situation.rollCall.job, inquiry, inquiry.graph) }),
};

/** Withdraws what the evidence as a whole cannot carry. */
function withCaution(job: Job, { blames, doubts }: Judgement, graph: WaitGraph): Judgement {
  const withdraw = (question: Doubt["question"], stands: (blame: Blame) => boolean): Judgement => ({
    blames: blames.filter(stands),
    doubts: [
      ...blames
        .filter((blame) => !stands(blame))
        .map(({ culprits, place, logged }) => ({ question, suspects: culprits, place, logged })),
      ...doubts,
    ],
  });
  if (job.undatedRanks.length > 0)
    return { blames: [], doubts: [{ question: "mixed_runs", suspects: job.undatedRanks, place: undefined }] };
  if (job.strayRanks.length > 0) {
    if (blames.length + doubts.length > 0) return withdraw("ranks_outside_world", () => false);
    return { blames, doubts: [{ question: "ranks_outside_world", suspects: job.strayRanks, place: undefined }] };
  }
  if (job.testimony?.hasGlobalRanks === false) return withdraw("local_ranks", ({ logged }) => !logged);
  if (!job.sighting) return { blames, doubts };
  const needsNoPause = ({ mismatch, cause }: Blame): boolean => mismatch !== undefined || cause === "unresponsive";
  // A pipeline that runs well also has most of its ranks waiting at any moment.
  if (graph.waits.every(({ kind }) => kind === "call")) return withdraw("stacks_only", needsNoPause);
  const { stillForMs } = job.sighting;
  const isEarly = graph.waits.some(({ entry }) => entry && isWithinUsualPause(entry, stillForMs));
  return isEarly ? withdraw("too_early", needsNoPause) : { blames, doubts };
}
