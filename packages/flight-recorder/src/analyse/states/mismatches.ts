import { groupBy } from "@diag/stats";
import { seqAt } from "../../model/dump.ts";
import { findCollective, type Group, type Job, type Lane, operationAt } from "../../model/job.ts";
import { elementCount, type Operation } from "../../model/operation.ts";

type MismatchCause = "op_mismatch" | "size_mismatch" | "dtype_mismatch";

/** One member's entry for a collective, or one end of a transfer. */
export interface Vote {
  readonly lane: Lane;
  readonly index: number;
  readonly operation: Operation;
}

export interface Mismatch {
  readonly cause: MismatchCause;
  readonly group: Group;
  /** Absent for a send and its receive. */
  readonly seq: number | undefined;
  /** The entries that agree with each other, the largest side first. */
  readonly sides: readonly (readonly Vote[])[];
  /** The minority. Empty when there is none. */
  readonly culprits: readonly number[];
  /** Whether ranks are stuck in it. Otherwise it went through, with wrong data. */
  readonly blocks: boolean;
}

const CHECKS: readonly (readonly [MismatchCause, (operation: Operation) => string])[] = [
  ["op_mismatch", ({ verb }) => verb],
  ["size_mismatch", ({ sizeKey }) => sizeKey],
  ["dtype_mismatch", ({ dtypeKey }) => dtypeKey],
];

export function ranksIn(votes: readonly Vote[]): number[] {
  return votes.map(({ lane }) => lane.rank);
}

/** The mismatches of a group that each bring a new culprit or tie, earliest first. */
export function findMismatches(job: Job, group: Group): Mismatch[] {
  const found: Mismatch[] = [];
  const blamed = new Set<number>();
  // After a mismatch that blocks, its culprits' later entries are out of step and say nothing.
  const outOfStep = new Set<number>();
  for (const seq of disputedSeqs(group)) {
    const votes = votesAt(group, seq).filter(({ lane }) => !outOfStep.has(lane.rank));
    for (const mismatch of compareVotes(job, group, seq, votes)) {
      const isTie = mismatch.culprits.length === 0;
      const culprits = mismatch.culprits.filter((rank) => !blamed.has(rank) || mismatch.blocks);
      const repeatsTie = found.some((other) => other.culprits.length === 0 && (other.blocks || !mismatch.blocks));
      if (isTie ? repeatsTie || outOfStep.size > 0 : culprits.length === 0) continue;
      found.push({ ...mismatch, culprits });
      if (isTie && mismatch.blocks) return withoutSettledTies(found);
      for (const rank of culprits) {
        blamed.add(rank);
        if (mismatch.blocks) outOfStep.add(rank);
      }
    }
  }
  return withoutSettledTies(found);
}

/** What is wrong with one collective: the operation first, then among those who agree on it the size, then the dtype. */
export function compareVotes(job: Job, group: Group, seq: number | undefined, votes: readonly Vote[]): Mismatch[] {
  const mismatches: Mismatch[] = [];
  let agreed = votes;
  for (const [cause, keyOf] of CHECKS) {
    const speaking = agreed.filter(({ operation }) => keyOf(operation) !== "");
    const sides = [...groupBy(speaking, ({ operation }) => keyOf(operation))]
      .sort(([keyA, a], [keyB, b]) => b.length - a.length || (keyA < keyB ? -1 : 1))
      .map(([, side]) => side);
    const [largest, ...others] = sides;
    if (!largest || others.length === 0) continue;
    const culprits = others[0]?.length === largest.length ? [] : ranksIn(others.flat());
    mismatches.push({ cause, group, seq, sides, culprits, blocks: isStuck(cause, votes) });
    if (culprits.length === 0) break;
    agreed = largest;
  }
  if (mismatches.length > 0 || !totalsDisagree(job, group, votes)) return mismatches;
  const sides = [...groupBy(votes, ({ operation }) => operation).values()];
  return [{ cause: "size_mismatch", group, seq, sides, culprits: [], blocks: isStuck("size_mismatch", votes) }];
}

/** What is wrong with a send and its receive. Two ends make no majority. */
export function compareTransfer(job: Job, sent: Vote, received: Vote): Mismatch[] {
  const sameVerb = { ...received, operation: { ...received.operation, verb: sent.operation.verb } };
  const found = compareVotes(job, sent.lane.group, undefined, [sent, sameVerb]);
  return found.map((mismatch) => ({ ...mismatch, sides: [[sent], [received]] }));
}

/** The surviving entries of one collective that can be compared. */
export function votesAt(group: Group, seq: number): Vote[] {
  const votes: Vote[] = [];
  for (const lane of group.lanes.values()) {
    const index = findCollective(lane, seq);
    if (index !== undefined) votes.push({ lane, index, operation: operationAt(lane, index) });
  }
  const mostTensors = votes.reduce((most, { operation }) => Math.max(most, operation.inputSizes.length), 0);
  return votes.filter(({ lane, index, operation }) => {
    const mayBeCut = lane.batches.get(index)?.mayBeCut || (!lane.dump.complete && index === lane.collectives.at(-1));
    return operation.role !== "batch_end" && !(mayBeCut && operation.inputSizes.length < mostTensors);
  });
}

/** The collectives that need a closer look: those whose entries differ, and exchanges, whose totals must agree. */
function disputedSeqs(group: Group): number[] {
  const firstSeen = new Map<number, Operation>();
  const disputed = new Set<number>();
  for (const lane of group.lanes.values()) {
    for (const index of lane.collectives) {
      const seq = seqAt(lane.dump, index);
      const operation = operationAt(lane, index);
      const first = firstSeen.get(seq);
      if (!first) firstSeen.set(seq, operation);
      else if (operation.exchanges || (first !== operation && first.matchKey !== operation.matchKey)) disputed.add(seq);
    }
  }
  return [...disputed].sort((a, b) => a - b);
}

// Gloo retires a collective that failed, and then the rank goes no further.
function isStuck(cause: MismatchCause, votes: readonly Vote[]): boolean {
  if (votes.some(({ lane, index }) => lane.pending.has(index))) return true;
  const stopped = ({ lane, index }: Vote): boolean => !lane.group.onDevice && index === lane.dump.length - 1;
  return cause === "dtype_mismatch" ? votes.every(stopped) : votes.some(stopped);
}

function totalsDisagree(job: Job, group: Group, votes: readonly Vote[]): boolean {
  if (votes.length !== group.members.length || !votes[0]?.operation.exchanges) return false;
  const total = (side: "inputSizes" | "outputSizes"): number =>
    votes.reduce((sum, { operation }) => sum + elementCount(operation[side]), 0);
  const [sent, received] = [total("inputSizes"), total("outputSizes")];
  return sent > 0 && received > 0 && sent !== received && knowsAllMembers(job, group);
}

function knowsAllMembers(job: Job, group: Group): boolean {
  if (!group.inferred && (job.worldSizeKnown || !group.isDefault)) return true;
  // A Gloo job shows its size only while the default group is the last that its ranks joined.
  const isOnlyGroup = job.groups.length === 1;
  return group.isDefault && isOnlyGroup;
}

/** Where rings have wrapped, two entries may be all that is left of a fault that later collectives show in full. */
function withoutSettledTies(mismatches: readonly Mismatch[]): Mismatch[] {
  return mismatches.filter(({ cause, culprits, sides, blocks }) => {
    if (culprits.length > 0 || blocks) return true;
    const blamed = new Set(mismatches.flatMap((other) => (other.cause === cause ? other.culprits : [])));
    return sides.filter((side) => side.some(({ lane }) => !blamed.has(lane.rank))).length > 1;
  });
}
