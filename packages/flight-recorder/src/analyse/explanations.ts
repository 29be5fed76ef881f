// What to say about each cause and each open question.
import type { Silence } from "../model/evidence.ts";
import type { Finding } from "./analysis-schema.ts";
import type { Cause, Question } from "./verdict.ts";
import { agree, capitalize } from "./wording.ts";

export interface Subject {
  readonly ranks: readonly number[];
  /** The ranks in words, with their hosts. */
  readonly who: string;
  /** The operation in words. */
  readonly what: string;
  readonly sides: Finding["sides"];
}

interface Explanation {
  readonly summary: (subject: Subject) => string;
  readonly advice: string;
}

/** Each completes a sentence about one rank. */
export const SILENCE_PHRASES: Readonly<Record<Silence, string>> = {
  gone: "refuses connections: the process is gone",
  frozen: "does not answer a ping: the process is frozen",
  lock_held: "answers a ping but nothing that needs Python: it holds the interpreter lock (GIL)",
  unreachable: "cannot be reached",
};

const ASK_STACKS = "`diag flight live` on the running job, or `py-spy dump` on its host";

export const CAUSE_EXPLANATIONS: Readonly<Record<Cause, Explanation>> = {
  not_issued: {
    summary: ({ who, what }) => `${capitalize(who)} never issued ${what}.`,
    advice: `The culprit is stuck on the host, or has left the loop early. Its log and its stack show where (\`py-spy dump\` on its host).`,
  },
  op_mismatch: {
    summary: ({ who, what, sides }) =>
      `${capitalize(who)} called ${minority(sides)?.name.replace(/^.*:/, "")} instead of ${what}.`,
    advice: "Look for a branch that depends on the rank or its data, a skipped call, or inputs of uneven length.",
  },
  size_mismatch: {
    summary: ({ who, what }) => `${capitalize(who)} passed tensors of another size to ${what}.`,
    advice: "Look for a shape that depends on the rank's data, such as a short last batch.",
  },
  dtype_mismatch: {
    summary: ({ who, what, sides }) =>
      `${capitalize(who)} passed ${minority(sides)?.dtypes[0] ?? "another dtype"} instead of ${sides[0]?.operation.dtypes[0] ?? "the usual one"} to ${what}.`,
    advice:
      "Look for a cast or autocast region on the culprit alone. Where the collective finished, its result is wrong.",
  },
  order_deadlock: {
    summary: ({ who }) => `${capitalize(who)} wait for each other: they issued their operations in different orders.`,
    advice: "Make all ranks use the groups in the same order. Compare the calls at which the culprits wait.",
  },
  p2p_not_sent: {
    summary: ({ who, what, ranks }) =>
      `${capitalize(who)} never posted ${agree(ranks, "its", "their")} end of ${what}.`,
    advice: `The culprit is stuck before its send or receive. Its log and its stack show where (\`py-spy dump\` on its host).`,
  },
  gpu_fault: {
    summary: ({ who, what, ranks }) =>
      `The ${agree(ranks, "GPU", "GPUs")} of ${who} never finished ${what}, though the peers did their part.`,
    advice:
      "Look for Xid errors in the host's kernel log and for a kernel that never ends. Drain the host if it recurs.",
  },
  unresponsive: {
    summary: ({ who, what, ranks }) =>
      `${capitalize(who)} ${agree(ranks, "gives", "give")} no sign of life, and ${what} waits for ${agree(ranks, "it", "them")}.`,
    advice:
      "The process is frozen or dead. Look at its log, and at its host for an out-of-memory kill or a failed device.",
  },
};

export const QUESTION_EXPLANATIONS: Readonly<Record<Question, Explanation>> = {
  mismatch_tie: {
    summary: ({ who, what }) => `${capitalize(who)} disagree about ${what}, and no side is the majority.`,
    advice: "Compare the sides' calls with the source, or add the dumps of any other members.",
  },
  unrecorded_transfers: {
    summary: ({ who, what }) =>
      `The ${what} is stuck behind ${who}. The dumps can't tell a rank that is stuck in its own code from one that waits in a send or receive.`,
    advice: `Stacks would settle it: ${ASK_STACKS}. A suspect that is inside send or recv is only waiting.`,
  },
  missing_dumps: {
    summary: ({ who, what, ranks }) =>
      `The ${what} may wait for ${who}, whose ${agree(ranks, "state is", "states are")} not on record.`,
    advice: `A whole, current dump of each suspect would settle it, or its stack: ${ASK_STACKS}.`,
  },
  hidden_member: {
    summary: ({ who, what }) =>
      `The ${what} is held up, and Gloo's dumps don't list a group's members. It may be by ${who}.`,
    advice: `Give the world size (--world-size) and the dumps of all ranks, or look at the suspects' stacks: ${ASK_STACKS}.`,
  },
  unclear_progress: {
    summary: ({ who, what }) =>
      `The ${what} is unfinished, and the dumps don't show whether ${who} finished it or never issued it.`,
    advice:
      "Dumps that include finished entries (without onlyActive), from a larger TORCH_FR_BUFFER_SIZE, would settle it.",
  },
  possible_deadlock: {
    summary: ({ who, ranks }) =>
      `${capitalize(who)} ${agree(ranks, "seems", "seem")} to be on a wait cycle, but too few entries survive to tell that from a stuck GPU.`,
    advice: "Whole dumps that include finished entries, from a larger TORCH_FR_BUFFER_SIZE, would settle it.",
  },
  all_arrived: {
    summary: ({ who, what }) =>
      `The ${what} is unfinished on ${who}, though everyone has issued it and the calls match.`,
    advice:
      "If the job was still running, take the dumps again. Otherwise suspect the network or a GPU: TORCH_NCCL_ENABLE_TIMING=1 shows whose kernel never started.",
  },
  silent_ranks: {
    summary: ({ who, ranks }) =>
      `Nothing moves, and ${who} ${agree(ranks, "gives", "give")} no sign of life, though no recorded operation waits.`,
    advice: "Look at the suspects' logs: they may have crashed, or the job may be ending.",
  },
  too_early: {
    summary: ({ who, what }) => `The ${what} waits for ${who}, but the job has come through pauses this long before.`,
    advice: "Ask again later, or let `diag flight watch` tell a slow step from a hang.",
  },
  ranks_outside_world: {
    summary: ({ who, what }) =>
      `The ${what} points to ${who}, but the ranks in the file names don't fit the groups in the dumps.`,
    advice:
      "For torchft, pass --transform-ft --group-world-size N. Otherwise name each file by its global rank, and keep jobs apart.",
  },
  lost_peer: {
    summary: ({ who, what }) =>
      `The ${what} points to ${who}. A rank without a current dump may have died, and ended the others at different points.`,
    advice: "Look first at the log of the suspect that has no such dump, and at its host for an out-of-memory kill.",
  },
  mixed_runs: {
    summary: ({ who }) =>
      `The dumps are of different runs, and nothing shows whether ${who} or the others ran later: some have no entry, while others have finished collectives of the whole world.`,
    advice: "Compare the files' dates, and analyse only the latest run's.",
  },
  stacks_only: {
    summary: ({ who, what, ranks }) =>
      `Ranks wait in ${what}, and ${who} ${agree(ranks, "does", "do")} not. No recorder shows that call, so this may be a hang or one moment of a running job.`,
    advice: "Ask again: a suspect whose stack stays the same is the culprit. `diag flight serve` shows all stacks.",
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
};

function minority(sides: Finding["sides"]): Finding["sides"][number]["operation"] | undefined {
  return sides[1]?.operation;
}
