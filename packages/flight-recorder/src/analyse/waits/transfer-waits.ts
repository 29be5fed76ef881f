import { getOrSet, groupBy } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { callAt } from "../../model/dump.ts";
import { type Group, type Job, type Lane, recordingFor } from "../../model/job.ts";
import { type Channel, type ChannelEnd, findChannels } from "../job/channels.ts";
import { compareTransfer, type Mismatch, type Vote } from "../states/mismatches.ts";
import type { RankState, TransferHead } from "../states/rank-states.ts";
import { rowsInCreationOrder } from "../states/status-rows.ts";
import { asBlockers, queuedCertainty, type Situation } from "./collective-waits.ts";
import { sideThatLags } from "./pipeline-balance.ts";
import type { Blocker, Wait } from "./wait-graph.ts";

/** The other end of one send or receive. */
interface Counterpart {
  readonly channel: Channel;
  readonly end: ChannelEnd;
  /** Its entry. */
  readonly index: number | undefined;
  /** Without an entry: whether it would lie before the oldest that survives. */
  readonly overwritten: boolean;
}

/** Pairs the sends and receives of a job. */
export class Transfers {
  private readonly channels: Channel[];
  private readonly byLane = new Map<Lane, Channel[]>();
  private readonly laggingSides = new Map<Group, number[]>();
  private readonly job: Job;
  private readonly rowInCreationOrder: ReturnType<typeof rowsInCreationOrder>;

  constructor(job: Job) {
    this.job = job;
    this.rowInCreationOrder = rowsInCreationOrder(job);
    this.channels = job.groups.flatMap((group) => (group.hasTransfers ? findChannels(job, group) : []));
    for (const channel of this.channels) {
      for (const { lane } of [channel.sender, channel.receiver]) {
        if (lane) getOrSet(this.byLane, lane, () => []).push(channel);
      }
    }
  }

  counterpart(lane: Lane, index: number): Counterpart | undefined {
    for (const channel of this.byLane.get(lane) ?? []) {
      const { sender, receiver, shift } = channel;
      const sends = callAt(lane.dump, index).operation.role === "send";
      const [own, end] = sends ? [sender, receiver] : [receiver, sender];
      const position = own.lane === lane ? own.indexes.indexOf(index) : -1;
      if (position < 0) continue;
      const wanted = position + (sends ? shift : -shift);
      return { channel, end, index: end.indexes[wanted], overwritten: wanted < 0 };
    }
    return undefined;
  }

  /** For each channel, the first send whose receive asks for another size or dtype. */
  mismatches(): Mismatch[] {
    return this.channels.flatMap(({ sender, receiver, shift, basis }) => {
      for (const [position, index] of sender.indexes.entries()) {
        const [sent, received] = [toVote(sender, index), toVote(receiver, receiver.indexes[position + shift])];
        if (!sent || !received) continue;
        const bothPending = [sent, received].every((vote) => vote.lane.pending.has(vote.index));
        const pairedSurely =
          basis === "history" || (bothPending && (basis === "count" || [sent, received].every(isOldest)));
        if (pairedSurely && !agree(sent, received)) return compareTransfer(this.job, sent, received);
      }
      return [];
    });
  }

  /** Whether the peers of all these transfers have surely finished their ends. */
  peersFinished(head: TransferHead, states: readonly RankState[]): boolean {
    const { lane, indexes } = head;
    if (this.peerLead(head) === 1 || this.isOnlyLaggard(lane, states)) return true;
    return indexes.every((index) => {
      const other = this.counterpart(lane, index);
      return other?.index !== undefined && other.channel.basis !== "guess" && !other.end.lane?.pending.has(other.index);
    });
  }

  /** One wait for each rank that is stuck in recorded transfers, and one for each call that only stacks show. */
  waits(situation: Situation): Wait[] {
    const { states } = situation;
    const still = [...states.keys()].filter((rank) => states[rank]?.kind !== "waiting");
    const outOfSight = {
      blockers: asBlockers(still, "maybe"),
      open: true,
      presumed: still.length === 1 ? still[0] : undefined,
    };
    const heads = states.flatMap((state, rank) => state.heads.map((head) => ({ rank, head })));
    const recorded = heads.flatMap(({ rank, head }): Wait[] => {
      if (head.kind !== "transfer") return [];
      const { lane, indexes, entry } = head;
      const wait = {
        kind: "transfer",
        name: callAt(entry.dump, entry.index).operation.verb,
        group: lane.group,
        entry,
        waiters: [rank],
      } as const;
      const others = indexes.flatMap((index) => this.counterpart(lane, index) ?? []);
      if (others.length === 0) return [{ ...wait, ...outOfSight }];
      const all = others.flatMap(
        (other) => this.blockerOf(situation, other, other.channel.basis !== "guess" || this.peerLead(head) === 0) ?? [],
      );
      const blockers = [...groupBy(all, (blocker) => blocker.rank).values()].flatMap(
        (same) => same.find(({ certainty }) => certainty === "sure") ?? same[0] ?? [],
      );
      return [{ ...wait, blockers, open: false, presumed: blockers.length === 1 ? blockers[0]?.rank : undefined }];
    });
    const calls = groupBy(heads, ({ head }) => (head.kind === "call" ? head.name : ""));
    calls.delete("");
    const unrecorded = [...calls].map(
      ([name, stuck]): Wait => ({
        kind: "call",
        name,
        group: undefined,
        entry: undefined,
        waiters: stuck.map(({ rank }) => rank),
        ...outOfSight,
      }),
    );
    return [...recorded, ...unrecorded];
  }

  /**
   * In a group of two that only sends and receives, both ranks count the same transfers. Then this is how many
   * more the peer has finished than a rank that has finished all before `head`.
   */
  private peerLead({ lane, indexes, entry }: TransferHead): number | undefined {
    const { group, rank, dump, status } = lane;
    const finished = valueAt(dump.columns.p2pSeq, entry.index) - 1;
    const peer = group.members.find((member) => member !== rank);
    if (peer === undefined || group.members.length > 2 || group.lastSeq > 0 || indexes.length > 1) return undefined;
    // Members of a batch share a number, and the peer may batch in another way.
    if (status?.completed !== finished || valueAt(dump.columns.opId, entry.index) !== finished + 1) return undefined;
    const peerFinished = this.finishedIn(group, peer);
    return peerFinished === undefined ? undefined : peerFinished - finished;
  }

  /** Whether a pipeline has a half-finished transfer, and no other rank can be the one whose end is open. */
  private isOnlyLaggard({ group, rank }: Lane, states: readonly RankState[]): boolean {
    const mayHaveOpenEnd = (member: number): boolean => {
      const { kind = "unknown", blurred = false, heads = [] } = states[member] ?? {};
      return (
        kind === "unknown" || blurred || heads.some((head) => head.kind === "transfer" && head.lane.group === group)
      );
    };
    const lagging = getOrSet(this.laggingSides, group, () =>
      sideThatLags(group, (member) => this.finishedIn(group, member)),
    );
    return lagging.includes(rank) && !lagging.some((member) => member !== rank && mayHaveOpenEnd(member));
  }

  private finishedIn(group: Group, rank: number): number | undefined {
    const recording = recordingFor(this.job, rank, group);
    return (group.lanes.get(rank)?.status ?? (recording && this.rowInCreationOrder(recording, group)))?.completed;
  }

  private blockerOf(
    { states }: Situation,
    { channel, end, index, overwritten }: Counterpart,
    isPaired: boolean,
  ): Blocker | undefined {
    const { rank, lane } = end;
    const state = states[rank];
    if (!state) return undefined;
    if (index === undefined) {
      const whole =
        recordingFor(this.job, rank, channel.group)?.dump.complete && !state.blurred && state.kind !== "unknown";
      if (!whole) return { rank, certainty: "maybe" };
      return { rank, certainty: isPaired && !overwritten ? "sure" : "likely" };
    }
    if (!lane?.pending.has(index)) return undefined;
    const [head] = state.heads;
    if (head?.kind !== "transfer" || head.lane !== lane || !head.indexes.includes(index)) {
      const certainty = queuedCertainty(state);
      return { rank, certainty: isPaired || certainty === "maybe" ? certainty : "likely" };
    }
    // Both have arrived, but a batch ends only once all its other peers have too.
    return head.indexes.length > 1 ? { rank, certainty: "maybe" } : undefined;
  }
}

function toVote({ lane }: ChannelEnd, index: number | undefined): Vote | undefined {
  return lane && index !== undefined ? { lane, index, operation: callAt(lane.dump, index).operation } : undefined;
}

function isOldest({ lane, index }: Vote): boolean {
  const [first] = lane.pending;
  return first === index;
}

function agree({ operation: sent }: Vote, { operation: received }: Vote): boolean {
  return sent.sizeKey === received.sizeKey && sent.dtypeKey === received.dtypeKey;
}
