import { getOrSet } from "@diag/stats";
import { type GroupStatus, isBlank, seqAt } from "../../model/dump.ts";
import { findCollective, type Group, type Job, type Lane, type Recording, recordingFor } from "../../model/job.ts";
import { rowsInCreationOrder, statusOf, surelyHasRow, unnamedRows } from "./status-rows.ts";

/**
 * Where a member stands with one collective. `behind` has not issued it. `absent` has a whole dump in which it is
 * not pending, and which cannot say whether it was finished or never issued. `unknown` has no dump that could say.
 */
type Standing = "finished" | "pending" | "behind" | "absent" | "unknown";

/** The members of a group, sorted by where they stand with one collective. */
export interface Census extends Readonly<Record<Standing, readonly number[]>> {
  readonly group: Group;
  readonly seq: number;
}

/** Answers how far each rank has come in each group. */
export class RollCall {
  readonly job: Job;
  private readonly censuses = new Map<Group, Map<number, Census>>();
  private readonly groupsByRank = new Map<number, Group[]>();
  private readonly rowInCreationOrder: ReturnType<typeof rowsInCreationOrder>;

  constructor(job: Job) {
    this.job = job;
    this.rowInCreationOrder = rowsInCreationOrder(job);
    for (const group of job.groups) {
      for (const member of group.members) getOrSet(this.groupsByRank, member, () => []).push(group);
    }
  }

  groupsOf(rank: number): readonly Group[] {
    return this.groupsByRank.get(rank) ?? [];
  }

  /** The same object for the same collective, so it serves as that collective's identity. */
  census(group: Group, seq: number): Census {
    const bySeq = getOrSet(this.censuses, group, () => new Map());
    return getOrSet(bySeq, seq, () => {
      const members: Record<Standing, number[]> = { finished: [], pending: [], behind: [], absent: [], unknown: [] };
      for (const rank of group.members) members[this.standing(rank, group, seq)].push(rank);
      return { group, seq, ...members };
    });
  }

  /** A rank's row of `pg_status`, where that is known to count the group's collectives. */
  countingStatus(rank: number, group: Group): GroupStatus | undefined {
    const status = group.hasTransfers ? undefined : statusOf(this.job, rank, group);
    // No member finishes what another never issued, so a far higher number counts transfers that nobody's ring holds.
    return status && group.lastSeq > 0 && status.completed > group.lastSeq && this.isWhole(rank, group)
      ? undefined
      : status;
  }

  /** The number of the last collective that a rank issued in a group, where its dump says so. */
  lastIssued(rank: number, group: Group): number | undefined {
    const recording = recordingFor(this.job, rank, group);
    if (!recording || isRecorderOff(recording, group)) return undefined;
    const { dump, filtered, fromStart } = recording;
    const lane = group.lanes.get(rank);
    if (lane && dump.complete && (!filtered || lane.pending.size > 0)) return lane.lastSeq;
    if (!lane && dump.complete && fromStart && (!filtered || isBlank(dump))) return 0;
    const status = this.countingStatus(rank, group);
    if (status) return Math.max(status.enqueued, lane?.lastSeq ?? 0);
    if (lane || !dump.statuses || statusOf(this.job, rank, group)) return undefined;
    return group.isDefault || unnamedRows(this.job, rank, recording).size === 0 ? 0 : undefined;
  }

  private isWhole(rank: number, group: Group): boolean {
    return recordingFor(this.job, rank, group)?.dump.complete === true;
  }

  private standing(rank: number, group: Group, seq: number): Standing {
    const lane = group.lanes.get(rank);
    const index = lane && findCollective(lane, seq);
    if (lane && index !== undefined) return lane.pending.has(index) ? "pending" : "finished";
    const recording = recordingFor(this.job, rank, group);
    if (!recording || isRecorderOff(recording, group)) return "unknown";
    const issued = this.lastIssued(rank, group);
    if (issued !== undefined && issued < seq) return "behind";
    if (issued !== undefined || (lane && lane.lastSeq >= seq)) return this.standingWithoutEntry(rank, group, seq, lane);
    if (!recording.dump.complete) return "unknown";
    return group.hasTransfers || lane ? "absent" : this.standingByUnnamedRows(rank, recording, group, seq);
  }

  /** For a collective that the rank has issued, and whose entry is gone. */
  private standingWithoutEntry(rank: number, group: Group, seq: number, lane: Lane | undefined): Standing {
    const whole = this.isWhole(rank, group);
    const laterFinished = lane?.collectives.some((index) => seqAt(lane.dump, index) > seq && !lane.pending.has(index));
    if (laterFinished || (whole && !group.onDevice)) return "finished";
    const status = this.countingStatus(rank, group);
    if (status) return status.completed >= seq ? "finished" : "pending";
    // A ring of nothing but unfinished entries may have overwritten one more.
    const mayHaveOverflowed = this.job.ranks[rank]?.lanes.some((own) => own.dump === lane?.dump && own.pending.has(0));
    return whole && !mayHaveOverflowed ? "finished" : "unknown";
  }

  /** One of the rows that no entry names is this group's. It must show `seq - 1`, or else `seq` finished. */
  private standingByUnnamedRows(rank: number, recording: Recording, group: Group, seq: number): Standing {
    if (!recording.dump.statuses || group.isDefault) return "absent";
    const rows = [...unnamedRows(this.job, rank, recording).values()];
    if (rows.some(({ enqueued, completed }) => completed < seq && seq <= enqueued)) return "unknown";
    if (!rows.some(({ completed }) => completed >= seq && completed <= group.lastSeq)) return "behind";
    const mayBeBehind = seq === 1 ? !surelyHasRow(recording, group) : rows.some(({ enqueued }) => enqueued === seq - 1);
    const likelyRow = this.rowInCreationOrder(recording, group);
    if (likelyRow && likelyRow.enqueued < seq) return mayBeBehind ? "behind" : "absent";
    return likelyRow || !mayBeBehind ? "finished" : "absent";
  }
}

// Gloo fills `pg_config` when a group is made, so a blank dump beside peers that have come far recorded nothing.
function isRecorderOff({ dump }: Recording, group: Group): boolean {
  return isBlank(dump) && !group.onDevice && group.lastSeq > 1;
}
