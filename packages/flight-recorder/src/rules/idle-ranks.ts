import { at, groupBy } from "@diag/stats";
import { allStoppedAt } from "../analyse/states/hidden-members.ts";
import { predictNextCall } from "../analyse/states/next-call.ts";
import { mayBeInTransfer, mayHaveSkippedTransfer } from "../analyse/states/unrecorded-transfers.ts";
import { ASK_STACKS } from "../analyse/verdict/explanations.ts";
import { type Blame, type Doubt, type Judgement, type Place, placeOf } from "../analyse/verdict/verdict.ts";
import type { Situation } from "../analyse/waits/collective-waits.ts";
import type { Wait, WaitGraph } from "../analyse/waits/wait-graph.ts";
import type { Cause } from "../model/causes.ts";
import { valueAt } from "../model/column.ts";
import { compareNames } from "../model/compare-names.ts";
import { seqAt } from "../model/dump.ts";
import type { Rank } from "../model/job.ts";
import { agree, capitalize } from "../model/wording.ts";
import { adding, faultyRanks, type Rule } from "./rule.ts";

/**
 * `not_issued`, `p2p_not_sent`: a collective, or a send or receive, waits for a rank that waits for nothing. It stays
 * open if that rank may be in one of Gloo's transfers (`unrecorded_transfers`), if no entry shows the member
 * (`hidden_member`), if `onlyActive` or a wrapped ring has dropped the entries that would tell (`unclear_progress`), or
 * if a Gloo peer may have died instead (`lost_peer`).
 */
export const IDLE_RANKS: Rule<
  "not_issued" | "p2p_not_sent" | "unrecorded_transfers" | "hidden_member" | "unclear_progress" | "lost_peer"
> = {
  explanations: {
    not_issued: {
      summary: ({ who, what }) => `${capitalize(who)} never issued ${what}.`,
      advice: `The culprit is stuck on the host, or has left the loop early. Its log and its stack show where (\`py-spy dump\` on its host).`,
    },
    p2p_not_sent: {
      summary: ({ who, what, ranks }) =>
        `${capitalize(who)} never posted ${agree(ranks, "its", "their")} end of ${what}.`,
      advice: `The culprit is stuck before its send or receive. Its log and its stack show where (\`py-spy dump\` on its host).`,
    },
    unrecorded_transfers: {
      summary: ({ who, what }) =>
        `The ${what} is stuck behind ${who}. The dumps can't tell a rank that is stuck in its own code from one that waits in a send or receive.`,
      advice: `Stacks would settle it: ${ASK_STACKS}. A suspect that is inside send or recv is only waiting.`,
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
    lost_peer: {
      summary: ({ who, what }) =>
        `The ${what} points to ${who}. A rank without a current dump may have died, and ended the others at different points.`,
      advice: "Look first at the log of the suspect that has no such dump, and at its host for an out-of-memory kill.",
    },
  },
  check: (inquiry) => adding(inquiry, judgeIdleRanks(inquiry.situation, inquiry.graph, faultyRanks(inquiry).size > 0)),
};

/**
 * Judges the ranks that others wait for and that wait for nothing themselves.
 * `hasOtherFault` says whether a mismatch, GPU fault or deadlock also holds the job up.
 */
function judgeIdleRanks(situation: Situation, graph: WaitGraph, hasOtherFault: boolean): Judgement {
  const { rollCall, states } = situation;
  const { ranks } = rollCall.job;
  const idle = ranks.filter(({ rank }) => states[rank]?.kind === "idle");
  const unknown = ranks.filter(({ rank }) => states[rank]?.kind === "unknown");
  const inTransfer = new Set(idle.filter((rank) => mayBeInTransfer(rollCall, rank)).map(({ rank }) => rank));
  const mayLackRanks =
    !rollCall.job.worldSizeKnown && rollCall.job.groups.some((group) => situation.hidden.isShort(group));
  const isAlone = idle.length + unknown.length === 1 && !hasOtherFault && !mayLackRanks;

  const doubts: Doubt[] = [];
  const convicted: { rank: number; wait: Wait }[] = [];
  let transferPlace: Place | undefined;
  for (const rank of idle) {
    const awaited = graph.waitsOn(rank.rank);
    const wait = firstMissed(
      rank,
      awaited.filter((candidate) => pointsAt(candidate, rank.rank)),
    );
    const [anyWait] = awaited;
    if (!anyWait) continue;
    const place = placeOf(wait ?? anyWait);
    const skippers = isAlone && !rank.observation?.stack ? possibleSkippers(awaited) : [];
    const lostPeers = peersItMayHaveLost(situation, rank);
    const deadPeers = [
      ...(awaited.some((own) => mayHaveFailed(situation, own)) ? peersWithoutDump(situation, rank) : []),
      ...peersOutOfTime(situation, rank, awaited),
    ];
    if (inTransfer.has(rank.rank) && !isAlone) transferPlace ??= place;
    else if (inTransfer.has(rank.rank) && skippers.length > 0) {
      doubts.push({ question: "unrecorded_transfers", suspects: [rank.rank, ...skippers], place });
    } else if (!wait) doubts.push({ question: questionOf(anyWait), suspects: [rank.rank], place });
    else if (lostPeers.length > 0)
      doubts.push({ question: "hidden_member", suspects: [rank.rank, ...lostPeers], place });
    else if (deadPeers.length > 0) doubts.push({ question: "lost_peer", suspects: [rank.rank, ...deadPeers], place });
    else convicted.push({ rank: rank.rank, wait });
  }
  if (transferPlace) {
    // Any rank that is out of sight may be the peer that the others are blocked on.
    const unconvicted = [...idle, ...unknown].map(({ rank }) => rank);
    doubts.push({ question: "unrecorded_transfers", suspects: unconvicted, place: transferPlace });
  }
  const blames = [...groupBy(convicted, ({ wait }) => wait)].map(([wait, same]) =>
    toBlame(
      situation,
      wait,
      same.map(({ rank }) => rank),
    ),
  );
  return { blames, doubts };
}

function pointsAt({ blockers, presumed }: Wait, rank: number): boolean {
  return presumed === rank || sureBlockers(blockers).has(rank);
}

const sureBlockersOf = new WeakMap<Wait["blockers"], Set<number>>();

function sureBlockers(blockers: Wait["blockers"]): Set<number> {
  const ranks =
    sureBlockersOf.get(blockers) ??
    new Set(blockers.filter(({ certainty }) => certainty === "sure").map(({ rank }) => rank));
  sureBlockersOf.set(blockers, ranks);
  return ranks;
}

function questionOf({ kind, open, group }: Wait): Doubt["question"] {
  if (kind !== "collective") return open ? "unrecorded_transfers" : "unclear_progress";
  return group?.inferred ? "hidden_member" : "unclear_progress";
}

/** Of the operations that wait for a rank, the one that it would have come to first. */
function firstMissed({ recordings }: Rank, waits: readonly Wait[]): Wait | undefined {
  if (waits.length < 2) return waits[0];
  const nextGroups = recordings.map(({ dump }) => predictNextCall(dump)?.groupName);
  // A transfer that only a stack shows comes first, since it is what tells this rank from the other idle ones.
  const byKind = (wait: Wait): number => (isStackTransfer(wait) ? 0 : wait.kind === "collective" ? 1 : 2);
  const isNext = ({ group }: Wait): number => Number(group !== undefined && nextGroups.includes(group.name));
  // Ranks that run the same program count their entries alike.
  const recordId = ({ entry }: Wait): number => (entry ? valueAt(entry.dump.columns.recordId, entry.index) : 2 ** 53);
  return waits.toSorted(
    (a, b) =>
      byKind(a) - byKind(b) ||
      isNext(b) - isNext(a) ||
      recordId(a) - recordId(b) ||
      compareNames(a.group?.name ?? "", b.group?.name ?? ""),
  )[0];
}

function isStackTransfer({ kind, name }: Wait): boolean {
  return kind === "call" && /send|recv/.test(name);
}

/** The waiters that may have left out the send that an idle rank is blocked on. */
function possibleSkippers(waits: readonly Wait[]): number[] {
  return waits.flatMap(({ census, waiters }) =>
    waiters.filter((rank) => {
      const lane = census?.group.lanes.get(rank);
      return census !== undefined && lane !== undefined && mayHaveSkippedTransfer(lane, census.seq);
    }),
  );
}

/** A rank whose last Gloo collective failed looks idle when the member that never came is out of sight. */
function peersItMayHaveLost({ rollCall, hidden, states }: Situation, { lanes }: Rank): number[] {
  const lane = lanes.find(({ group, dump, lastIndex }) => !group.onDevice && lastIndex === dump.length - 1);
  if (!lane) return [];
  const { group, dump, lastIndex } = lane;
  const seq = seqAt(dump, lastIndex);
  if (!allStoppedAt(group, seq)) return [];
  const unseen = rollCall.census(group, seq).unknown.filter((rank) => states[rank]?.kind === "unknown");
  const { still } = hidden.candidates(group, seq);
  if (unseen.length + still.length > 0 || !hidden.isShort(group)) return [...unseen, ...still];
  return rollCall.job.worldSizeKnown ? [...group.members] : [rollCall.job.ranks.length];
}

/** Gloo retires a failure a moment after it raises, so one waiter's dump may not show it yet. */
function mayHaveFailed({ rollCall }: Situation, { failed, waiters, census }: Wait): boolean {
  return failed || (!rollCall.job.sighting && waiters.length === 1 && (census?.unknown.length ?? 0) > 0);
}

/** The death of a rank ends its Gloo peers at different points, so the one that is behind may just have failed first. */
function peersWithoutDump({ rollCall }: Situation, { rank }: Rank): number[] {
  const { ranks, sighting } = rollCall.job;
  const peers = rollCall.groupsOf(rank).flatMap(({ onDevice, members }) => (onDevice ? [] : members));
  return peers.filter((peer) =>
    sighting ? ranks[peer]?.observation?.silence === "gone" : ranks[peer]?.recordings.length === 0,
  );
}

/** A Gloo dump from another time may hide that its rank died. It counts where a current dump bears it out. */
function peersOutOfTime({ rollCall: { job } }: Situation, { rank, lanes }: Rank, waits: readonly Wait[]): number[] {
  const skewed = new Set(job.skewedClocks.flatMap(({ dumps }) => dumps.map((dump) => dump.rank)));
  // One earlier run is one span of time. Several are the clocks of several hosts.
  if (job.skewedClocks.length > 1 || skewed.has(rank) || 2 * skewed.size >= job.ranks.length) return [];
  const current = waits.filter(({ waiters }) => waiters.some((own) => !skewed.has(own)));
  if (current.some(({ failed }) => !failed)) return [];
  const confirmed = new Set(current.flatMap(({ waiters }) => waiters));
  const isPeer = (peer: number): boolean => lanes.some(({ group }) => !group.onDevice && group.lanes.has(peer));
  return [...skewed].filter((peer) => !confirmed.has(peer) && isPeer(peer));
}

function toBlame({ rollCall }: Situation, wait: Wait, culprits: number[]): Blame {
  const cause: Cause = wait.kind === "transfer" || isStackTransfer(wait) ? "p2p_not_sent" : "not_issued";
  const [onlyGroup, ...others] = rollCall.groupsOf(at(wait.waiters, 0)).filter(({ hasTransfers }) => hasTransfers);
  const place = {
    ...placeOf(wait),
    group: wait.group ?? (isStackTransfer(wait) && others.length === 0 ? onlyGroup : undefined),
  };
  const isInferred = wait.open && wait.kind === "collective";
  return {
    cause,
    culprits,
    place,
    blocks: true,
    assumes: wait.failed ? "final_state" : isInferred ? "sole_candidate" : undefined,
  };
}
