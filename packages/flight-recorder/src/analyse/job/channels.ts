// Sends and receives carry no common number: `p2p_seq_id` counts a rank's transfers with all its peers. They pair
// by order for each group, source and destination, and a ring that has wrapped loses the start of that order.
import { getOrSet } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { callAt, seqAt } from "../../model/dump.ts";
import { findCollective, type Group, type Job, type Lane, type Recording, recordingFor } from "../../model/job.ts";

export interface ChannelEnd {
  readonly rank: number;
  readonly lane: Lane | undefined;
  readonly indexes: readonly number[];
}

/** The transfers from one rank to another in one group. */
export interface Channel {
  readonly group: Group;
  readonly sender: ChannelEnd;
  readonly receiver: ChannelEnd;
  /** Send `i` pairs with receive `i + shift`. */
  readonly shift: number;
  /**
   * What `shift` rests on: both ranks' whole history; their counts since a collective that both finished; or only the guess that
   * both have finished equally many.
   */
  readonly basis: "history" | "count" | "guess";
}

/** The global rank at the other end of a send or receive. */
function peerOf({ dump, group }: Lane, index: number): number | undefined {
  const { peer } = callAt(dump, index).operation;
  return peer === undefined || group.inferred ? undefined : group.members[peer];
}

export function findChannels(job: Job, group: Group): Channel[] {
  const ends = new Map<string, { from: number; to: number; sends: number[]; receives: number[] }>();
  for (const lane of group.lanes.values()) {
    for (const index of lane.transfers) {
      const peer = peerOf(lane, index);
      if (peer === undefined) continue;
      const sends = callAt(lane.dump, index).operation.role === "send";
      const [from, to] = sends ? [lane.rank, peer] : [peer, lane.rank];
      const found = getOrSet(ends, `${from}>${to}`, () => ({ from, to, sends: [], receives: [] }));
      (sends ? found.sends : found.receives).push(index);
    }
  }
  return [...ends.values()].map(({ from, to, sends, receives }) => {
    const sender = { rank: from, lane: group.lanes.get(from), indexes: sends };
    const receiver = { rank: to, lane: group.lanes.get(to), indexes: receives };
    return { group, sender, receiver, ...align(job, group, sender, receiver) };
  });
}

function align(job: Job, group: Group, sender: ChannelEnd, receiver: ChannelEnd): Pick<Channel, "shift" | "basis"> {
  const ends = [sender, receiver];
  const recordings = ends.map(({ rank }) => recordingFor(job, rank, group));
  const gapless = recordings.every((recording) => recording && isGapless(recording));
  if (gapless && recordings.every((recording) => recording?.fromStart) && ends.every(countsFromOne)) {
    return { shift: 0, basis: "history" };
  }
  const anchor = gapless ? lastSharedCollective(job, group, sender.rank, receiver.rank) : undefined;
  if (anchor) {
    const before = ({ indexes }: ChannelEnd, limit: number): number => indexes.filter((index) => index < limit).length;
    return { shift: before(receiver, anchor[1]) - before(sender, anchor[0]), basis: "count" };
  }
  const finished = ({ lane, indexes }: ChannelEnd): number =>
    indexes.filter((index) => !lane?.pending.has(index)).length;
  return { shift: finished(receiver) - finished(sender), basis: "guess" };
}

function isGapless({ dump, filtered, fromStart }: Recording): boolean {
  if (!filtered) return true;
  if (!fromStart) return false;
  // Nothing has finished yet, so nothing was left out.
  const noneCompleted = [...(dump.statuses?.values() ?? [])].every(({ completed }) => completed === 0);
  return noneCompleted && (dump.length === 0 || valueAt(dump.columns.recordId, dump.length - 1) === dump.length - 1);
}

// Resetting the recorder restarts `record_id`, but not the sequence numbers.
function countsFromOne({ lane }: ChannelEnd): boolean {
  const first = lane?.transfers[0];
  return !lane || first === undefined || valueAt(lane.dump.columns.p2pSeq, first) <= 1;
}

/** The entries, on each of two ranks, of the last collective that both finished. No transfer should straddle it. */
function lastSharedCollective(job: Job, group: Group, first: number, second: number): [number, number] | undefined {
  let latest: [number, number] | undefined;
  for (const ours of job.ranks[first]?.lanes ?? []) {
    const theirs = ours.group.lanes.get(second);
    if (!theirs || ours.group.backend !== group.backend) continue;
    for (const index of ours.collectives.toReversed()) {
      const match = findCollective(theirs, seqAt(ours.dump, index));
      if (match === undefined || ours.pending.has(index) || theirs.pending.has(match)) continue;
      if (!latest || index > latest[0]) latest = [index, match];
      break;
    }
  }
  return latest;
}
