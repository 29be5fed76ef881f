import { groupBy, minBy } from "@diag/stats";
import type { Census } from "../analyse/states/roll-call.ts";
import type { Blame } from "../analyse/verdict/verdict.ts";
import type { Situation } from "../analyse/waits/collective-waits.ts";
import type { Transfers } from "../analyse/waits/transfer-waits.ts";
import { callAt, type EntryRef, Flag, hasFlag, seqAt } from "../model/dump.ts";
import { findCollective, type Group, operationAt, type Rank } from "../model/job.ts";
import { agree } from "../model/wording.ts";
import { adding, type Rule } from "./rule.ts";

/**
 * `gpu_fault`: a rank's collective or transfer is unfinished though its peers completed theirs; or, with timing on,
 * only its kernel has not started.
 */
export const GPU_FAULTS: Rule<"gpu_fault"> = {
  explanations: {
    gpu_fault: {
      summary: ({ who, what, ranks }) =>
        `The ${agree(ranks, "GPU", "GPUs")} of ${who} never finished ${what}, though the peers did their part.`,
      advice:
        "Look for Xid errors in the host's kernel log and for a kernel that never ends. Drain the host if it recurs.",
    },
  },
  check: (inquiry) => adding(inquiry, { blames: findGpuFaults(inquiry.situation, inquiry.transfers) }),
};

interface Fault {
  readonly rank: number;
  readonly group: Group;
  readonly census: Census | undefined;
  readonly entry: EntryRef | undefined;
}

/** Ranks that have enqueued an operation which their GPU never finished, though their peers' GPUs did their part. */
function findGpuFaults(situation: Situation, transfers: Transfers): Blame[] {
  const faults = situation.rollCall.job.ranks.flatMap((rank) => faultOf(situation, transfers, rank) ?? []);
  return [...groupBy(faults, (fault) => fault.census ?? fault).values()].flatMap((same): Blame[] => {
    const [first] = same;
    if (!first) return [];
    const { group, census, entry } = first;
    const name = entry ? callAt(entry.dump, entry.index).operation.verb : "collective";
    return [
      {
        cause: "gpu_fault",
        culprits: same.map(({ rank }) => rank),
        place: { group, seq: census?.seq, name, entry: undefined },
        entries: new Map(same.flatMap((fault) => (fault.entry ? [[fault.rank, fault.entry]] : []))),
        blocks: true,
        assumes: "final_state",
      },
    ];
  });
}

function faultOf(situation: Situation, transfers: Transfers, { rank, lanes }: Rank): Fault | undefined {
  const { rollCall, states, mismatches } = situation;
  const state = states[rank];
  if (state?.kind !== "waiting") return undefined;
  const faults: Fault[] = [];
  const consider = (census: Census, entry: EntryRef | undefined, synchronises: boolean): void => {
    const { group, seq, finished, pending, behind } = census;
    const outOfStep = mismatches.some(
      (found) => found.blocks && found.group === group && (found.seq ?? Infinity) <= seq,
    );
    if (!group.onDevice || behind.length > 0 || outOfStep) return;
    // In a broadcast and its like, some can finish while others wait for a third.
    const peersFinished = synchronises
      ? finished.length > 0
      : finished.length > 0 && finished.length === group.members.length - 1;
    if (pending.includes(rank) && (peersFinished || isOnlyOneNotStarted(situation, census, rank))) {
      faults.push({ rank, group, census, entry });
    }
  };

  for (const head of state.heads) {
    if (head.kind === "collective" && !head.entry) consider(head.census, undefined, false);
    if (head.kind === "transfer" && head.lane.group.onDevice && transfers.peersFinished(head, states)) {
      const mismatched = mismatches.some(({ sides }) =>
        sides.some(([vote]) => vote?.lane === head.lane && vote.index === head.entry.index),
      );
      if (!mismatched) faults.push({ rank, group: head.lane.group, census: undefined, entry: head.entry });
    }
  }
  for (const lane of lanes) {
    const index = lane.pending.size > 0 ? lane.collectives.find((candidate) => lane.pending.has(candidate)) : undefined;
    if (index === undefined) continue;
    const { dump, group } = lane;
    const seq = seqAt(dump, index);
    const lostOlder = state.heads.some(
      (head) => head.kind === "collective" && head.census.group === group && head.census.seq < seq,
    );
    if (!lostOlder) consider(rollCall.census(group, seq), { dump, index }, operationAt(lane, index).synchronises);
  }
  return minBy(faults, ({ entry }) => entry?.index ?? -1);
}

/** With timing on, a kernel shows as `started`. One that has nothing before it and hasn't started is stuck on the GPU. */
function isOnlyOneNotStarted({ states }: Situation, census: Census, rank: number): boolean {
  const { group, seq, pending } = census;
  const [head] = states[rank]?.heads ?? [];
  if (head?.kind !== "collective" || head.census !== census || states[rank]?.blurred) return false;
  const hasStarted = (member: number): boolean => {
    const lane = group.lanes.get(member);
    const index = lane && findCollective(lane, seq);
    return lane !== undefined && index !== undefined && hasFlag(lane.dump, index, Flag.Started);
  };
  const allPending = pending.length === group.members.length && pending.length > 1;
  return allPending && !hasStarted(rank) && pending.every((member) => member === rank || hasStarted(member));
}
