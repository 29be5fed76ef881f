import { getOrSet } from "@diag/stats";
import { callAt } from "../../model/dump.ts";
import type { HiddenMembers } from "../states/hidden-members.ts";
import { type Mismatch, ranksIn } from "../states/mismatches.ts";
import type { CollectiveHead, RankState } from "../states/rank-states.ts";
import type { Census, RollCall } from "../states/roll-call.ts";
import type { Blocker, Certainty, Wait } from "./wait-graph.ts";

/** What is known of a job once each rank's own state is. */
export interface Situation {
  readonly rollCall: RollCall;
  readonly states: readonly RankState[];
  readonly mismatches: readonly Mismatch[];
  readonly hidden: HiddenMembers;
}

/** The ranks that a mismatch points to: its culprits, or both sides of a tie. */
export function accusedBy({ culprits, sides }: Mismatch): readonly number[] {
  return culprits.length > 0 ? culprits : ranksIn(sides.flat());
}

/** How sure it is that a rank which has issued an operation has not reached it. */
export function queuedCertainty({ kind, heads, blurred }: RankState): Certainty {
  if (kind !== "waiting" || blurred) return "maybe";
  return heads[0]?.kind === "transfer" ? "queued" : "sure";
}

/** One wait for each collective that is some rank's oldest unfinished operation. */
export function findCollectiveWaits(situation: Situation): Wait[] {
  const waiting = new Map<Census, Map<number, CollectiveHead>>();
  for (const [rank, { heads }] of situation.states.entries()) {
    for (const head of heads) {
      if (head.kind === "collective") getOrSet(waiting, head.census, () => new Map()).set(rank, head);
    }
  }
  return [...waiting].map(([census, heads]) => toWait(situation, census, heads));
}

function toWait(situation: Situation, census: Census, heads: ReadonlyMap<number, CollectiveHead>): Wait {
  const { group, seq } = census;
  const mismatches = situation.mismatches.filter(
    (mismatch) => mismatch.blocks && mismatch.group === group && mismatch.seq === seq,
  );
  const accused = new Set(mismatches.flatMap(accusedBy));
  const typical = [...heads].find(([rank, head]) => head.entry && !accused.has(rank))?.[1] ?? [...heads.values()][0];
  const entry = typical?.entry;
  const wait = {
    kind: "collective",
    name: entry ? callAt(entry.dump, entry.index).operation.verb : "collective",
    group,
    census,
    entry,
    waiters: [...heads.keys()],
    open: false,
    failed: [...heads.values()].some(({ failed }) => failed),
  } as const;

  const blockers = [
    ...visibleBlockers(situation, census, heads).filter(({ rank }) => !accused.has(rank)),
    ...asBlockers(accused, "sure"),
  ];
  // A member without a dump may have arrived like the rest, so it counts only when nothing else explains the wait.
  const explained = accused.size > 0 || blockers.some(({ certainty }) => certainty !== "maybe");
  const isFrozen = (rank: number): boolean => situation.rollCall.job.ranks[rank]?.observation?.silence === "frozen";
  const unseen = census.unknown.filter((rank) => !explained || (isFrozen(rank) && accused.size === 0));
  if (explained || unseen.length + blockers.length > 0) {
    const all = [...blockers, ...asBlockers(unseen, "maybe")];
    const othersAllWait = census.finished.every((rank) => heads.has(rank));
    return { ...wait, blockers: all, presumed: all.length === 1 && othersAllWait ? all[0]?.rank : undefined };
  }
  const { still, likely } = situation.hidden.candidates(group, seq);
  const [only] = still;
  // Any rank may be missing from a group's first collective, so one without a dump is no likelier than one that waits.
  const hasRivals = (): boolean =>
    (seq === 1 && heads.size + 1 < situation.states.length) || situation.hidden.lacksSeveralRanks();
  const isSole = likely && still.length === 1 && (situation.states[only ?? 0]?.kind === "idle" || !hasRivals());
  const presumed = isSole ? only : undefined;
  return { ...wait, blockers: asBlockers(still, "maybe"), open: group.inferred && (likely || seq === 1), presumed };
}

function visibleBlockers({ states }: Situation, census: Census, heads: ReadonlyMap<number, CollectiveHead>): Blocker[] {
  const { group, pending, behind, absent } = census;
  // Nobody can have finished while a member has not begun, and GPUs seldom fail in the same collective.
  const nobodyFinished = behind.length > 0 || pending.length > 1 || (!group.onDevice && pending.length > 0);
  const queued = pending.flatMap((rank) => {
    const state = states[rank];
    // Gloo begins a collective as soon as it is issued.
    const hasArrived = group.onDevice ? heads.has(rank) && !state?.blurred : state?.kind !== "moving";
    return !state || hasArrived ? [] : [{ rank, certainty: queuedCertainty(state) }];
  });
  const blockers = [
    ...asBlockers(behind, "sure"),
    ...asBlockers(absent, nobodyFinished ? "sure" : "likely"),
    ...queued,
  ];
  return [...heads.keys()].every((rank) => states[rank]?.blurred) ? blockers.map(weakened(states)) : blockers;
}

// Ranks whose oldest operation is unknown may not have reached this one. That can't excuse a rank that is idle.
function weakened(states: readonly RankState[]): (blocker: Blocker) => Blocker {
  return (blocker) => (states[blocker.rank]?.kind === "idle" ? blocker : { ...blocker, certainty: "maybe" });
}

export function asBlockers(ranks: Iterable<number>, certainty: Certainty): Blocker[] {
  return Array.from(ranks, (rank) => ({ rank, certainty }));
}
