// What each rank waits for. NCCL calls return before they finish, so a blocked rank has many unfinished entries,
// and only the oldest shows what holds it up.
import { getOrSet, minBy } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { createdAtMs, type EntryRef, Flag, hasFlag, isBlank, seqAt } from "../../model/dump.ts";
import { blockingCall } from "../../model/frames.ts";
import {
  type Group,
  type Lane,
  operationAt,
  positionOf,
  type Rank,
  type Recording,
  recordingFor,
} from "../../model/job.ts";
import type { Mismatch } from "./mismatches.ts";
import type { Census, RollCall } from "./roll-call.ts";
import { unnamedRows } from "./status-rows.ts";

export interface CollectiveHead {
  readonly kind: "collective";
  readonly census: Census;
  /** Absent when only `pg_status` shows the collective. */
  readonly entry: EntryRef | undefined;
  /** Gloo has retired it, but it cannot have succeeded. */
  readonly failed: boolean;
}

/** One send or receive, or a batch of them. */
export interface TransferHead {
  readonly kind: "transfer";
  readonly lane: Lane;
  readonly indexes: readonly number[];
  readonly entry: EntryRef;
}

/** A call of `torch.distributed` that only the running rank's stack shows. */
interface CallHead {
  readonly kind: "call";
  readonly name: string;
  readonly entry?: undefined;
}

type Head = CollectiveHead | TransferHead | CallHead;

export interface RankState {
  /** An `idle` rank has nothing unfinished: it is at work on the host, stuck there, or done. */
  readonly kind: "waiting" | "idle" | "unknown" | "moving";
  /** What it waits for. With `blurred`, the entries are lost and any of these may be the oldest. */
  readonly heads: readonly Head[];
  readonly blurred?: boolean;
  /** Its dump is older than its peers': they completed a collective that it has not issued. */
  readonly stale?: boolean;
}

const IDLE: RankState = { kind: "idle", heads: [] };
const UNKNOWN: RankState = { kind: "unknown", heads: [] };

export function findRankStates(rollCall: RollCall, mismatches: readonly Mismatch[]): RankState[] {
  const finder = new StateFinder(rollCall, mismatches);
  return rollCall.job.ranks.map((rank) => finder.stateOf(rank));
}

class StateFinder {
  private readonly slowest = new Map<Group, number>();
  private readonly completedByAll = new Map<Group, number>();
  private readonly mismatched = new Map<Group, Set<number | undefined>>();
  private readonly rollCall: RollCall;

  constructor(rollCall: RollCall, mismatches: readonly Mismatch[]) {
    this.rollCall = rollCall;
    for (const { group, seq, blocks } of mismatches) {
      if (blocks) getOrSet(this.mismatched, group, () => new Set()).add(seq);
    }
  }

  stateOf(rank: Rank): RankState {
    const { observation, recordings } = rank;
    if (observation?.moved) return { kind: "moving", heads: [] };
    if (this.isStale(rank)) return { ...UNKNOWN, stale: true };
    const states = recordings.map((recording) => this.stateIn(rank, recording));
    const waiting = states.filter(({ kind }) => kind === "waiting");
    const oldest = minBy(waiting, ({ heads: [head] }) =>
      head?.entry ? createdAtMs(head.entry.dump, head.entry.index) : 0,
    );
    if (oldest) return oldest;
    const call = blockingCall(observation?.stack ?? []);
    if (call) return { kind: "waiting", heads: [{ kind: "call", name: call }] };
    return recordings.length === 0 || states.includes(UNKNOWN) || this.lacksRecording(rank) ? UNKNOWN : IDLE;
  }

  private stateIn(rank: Rank, recording: Recording): RankState {
    const lanes = rank.lanes.filter(({ dump }) => dump === recording.dump);
    const heads = lanes.flatMap((lane) => (lane.group.onDevice ? this.deviceHead(lane) : this.hostHead(lane)) ?? []);
    const oldest = minBy(heads, ({ entry }) => entry?.index ?? 0);
    const lostPending = recording.dump.complete ? this.hasOverflowed(rank, recording, lanes) : !oldest;
    if (lostPending) return this.stateByStatus(rank, recording);
    return oldest ? { kind: "waiting", heads: [oldest] } : IDLE;
  }

  private deviceHead(lane: Lane): Head | undefined {
    const [index] = lane.pending;
    return index === undefined ? undefined : this.headAt(lane, index);
  }

  /** Gloo retires a collective that timed out, and leaves one that finished unretired for a moment. */
  private hostHead(lane: Lane): Head | undefined {
    const { group, dump, collectives, pending, lastIndex } = lane;
    const isLast = (index: number): boolean => dump.complete && index === dump.length - 1;
    const unjoined = collectives
      .subarray(positionOf(lane, this.slowestIn(group) + 1))
      .find((index) => pending.has(index) || isLast(index) || operationAt(lane, index).synchronises);
    const unfinished = [...pending].find((index) => {
      if (lane.transfers.includes(index)) return true;
      const { finished, unknown } = this.rollCall.census(group, seqAt(dump, index));
      return this.isMismatched(lane, index) || finished.length === 0 || (unknown.length > 0 && isLast(index));
    });
    const aborted = isLast(lastIndex) && this.isMismatched(lane, lastIndex) ? lastIndex : undefined;
    const index = Math.min(unjoined ?? Infinity, unfinished ?? Infinity, aborted ?? Infinity);
    return index === Infinity ? undefined : this.headAt(lane, index);
  }

  private headAt(lane: Lane, index: number): Head {
    const { dump, group, transfers, pending } = lane;
    const entry = { dump, index };
    if (!transfers.includes(index)) {
      return {
        kind: "collective",
        census: this.rollCall.census(group, seqAt(dump, index)),
        entry,
        failed: !pending.has(index),
      };
    }
    const batch = valueAt(dump.columns.p2pSeq, index);
    const indexes = transfers.filter((other) => pending.has(other) && valueAt(dump.columns.p2pSeq, other) === batch);
    return { kind: "transfer", lane, indexes, entry };
  }

  /** The ring overwrites unfinished entries too, and then `pg_status` counts more of them than it holds. */
  private hasOverflowed({ rank }: Rank, recording: Recording, lanes: readonly Lane[]): boolean {
    const { dump, onDevice, fromStart } = recording;
    if (!onDevice || fromStart || (dump.length > 0 && !lanes.some(({ pending }) => pending.has(0)))) return false;
    const named = new Map(lanes.map((lane) => [lane.pgId, lane]));
    return [...(dump.statuses ?? [])].some(([pgId, { enqueued, completed }]) => {
      const lane = named.get(pgId);
      if (!lane) return enqueued !== completed;
      const counts = this.rollCall.countingStatus(rank, lane.group) !== undefined || lane.lastSeq === 0;
      return counts && enqueued - completed > lane.pending.size;
    });
  }

  private stateByStatus({ rank }: Rank, recording: Recording): RankState {
    const { job } = this.rollCall;
    const { statuses, complete } = recording.dump;
    if (!statuses) return UNKNOWN;
    const heads: Head[] = [];
    let unexplained = [...unnamedRows(job, rank, recording).values()].some((row) => row.enqueued !== row.completed);
    for (const group of this.rollCall.groupsOf(rank)) {
      if (recordingFor(job, rank, group) !== recording) continue;
      const lane = group.lanes.get(rank);
      const status = this.rollCall.countingStatus(rank, group);
      if (!status) {
        const row = lane?.status ?? (group.isDefault ? statuses.get(0) : undefined);
        // A row that counts both collectives and transfers can show equal numbers by chance.
        unexplained ||= row?.enqueued !== row?.completed || (group.hasTransfers && group.lastSeq > 0);
        continue;
      }
      const seq = group.onDevice ? status.completed + 1 : this.slowestIn(group) + 1;
      const retained = complete && lane && positionOf(lane, seq + 1) > 0;
      if (seq > status.enqueued || retained) continue;
      const failed = status.completed >= seq;
      heads.push({ kind: "collective", census: this.rollCall.census(group, seq), entry: undefined, failed });
    }
    if (heads.length > 0) return { kind: "waiting", heads, blurred: unexplained || heads.length > 1 };
    // Gloo's rows lag, and count a failure as completed, so they never show that a rank is idle.
    return unexplained || complete || !recording.onDevice ? UNKNOWN : IDLE;
  }

  /** The last collective that every member is known, or not denied, to have issued. */
  private slowestIn(group: Group): number {
    return getOrSet(this.slowest, group, () => {
      const still = group.members.filter((rank) => !this.rollCall.job.ranks[rank]?.observation?.moved);
      return still.reduce(
        (least, rank) => Math.min(least, this.rollCall.lastIssued(rank, group) ?? Infinity),
        Infinity,
      );
    });
  }

  private isMismatched({ group, dump }: Lane, index: number): boolean {
    return this.mismatched.get(group)?.has(seqAt(dump, index)) ?? false;
  }

  private isStale({ rank }: Rank): boolean {
    return this.rollCall.groupsOf(rank).some((group) => {
      const completed = group.onDevice ? getOrSet(this.completedByAll, group, () => lastJoinedByAll(group)) : 0;
      return completed > 0 && (this.rollCall.lastIssued(rank, group) ?? Infinity) < completed;
    });
  }

  private lacksRecording({ rank }: Rank): boolean {
    return this.rollCall.groupsOf(rank).some((group) => {
      const recording = recordingFor(this.rollCall.job, rank, group);
      if (group.lanes.size === 0) return false;
      return !recording || (isBlank(recording.dump) && this.rollCall.lastIssued(rank, group) === undefined);
    });
  }
}

/** The last collective that some member completed, and could not have without all the others. */
function lastJoinedByAll({ lanes }: Group): number {
  let last = 0;
  for (const lane of lanes.values()) {
    const index = lane.collectives.findLast(
      (candidate) => hasFlag(lane.dump, candidate, Flag.Completed) && operationAt(lane, candidate).synchronises,
    );
    if (index !== undefined) last = Math.max(last, seqAt(lane.dump, index));
  }
  return last;
}
