import type { Warning } from "@diag/calls";
import { callAt, type Dump, type EntryRef, type GroupStatus, isBlank, seqAt } from "./dump.ts";
import type { Era, Observation, Sighting, UnusableDump } from "./evidence.ts";
import type { Operation } from "./operation.ts";
import type { Testimony } from "./testimony.ts";

/** One backend of one process group. Sequence numbers are comparable within it, and nowhere else. */
export interface Group {
  readonly name: string;
  readonly desc: string;
  /** Empty when no entry of the group survives. */
  readonly backend: string;
  readonly onDevice: boolean;
  readonly isDefault: boolean;
  /** In group-rank order. */
  readonly members: readonly number[];
  /** True when `members` is only the ranks that have an entry for the group, and so a lower bound. */
  readonly inferred: boolean;
  /** Whether any member has sent or received in it, on record or not. */
  readonly hasTransfers: boolean;
  /** The highest collective that any member's entries show. */
  readonly lastSeq: number;
  readonly lanes: ReadonlyMap<number, Lane>;
}

/** A coalesced batch of collectives, which is many entries under one sequence number. */
export interface Batch {
  /** Absent when only the closing entry survives. */
  readonly operation: Operation | undefined;
  /** Whether the ring may have overwritten its first members. */
  readonly mayBeCut: boolean;
}

/** One rank's entries in one group, as indexes into its dump. */
export interface LaneEntries {
  readonly dump: Dump;
  readonly pgId: number;
  readonly status: GroupStatus | undefined;
  /** One entry for each sequence number, ascending. */
  readonly collectives: Uint32Array;
  readonly batches: ReadonlyMap<number, Batch>;
  readonly transfers: readonly number[];
  /** The collectives and transfers that have not finished, ascending. */
  readonly pending: ReadonlySet<number>;
  readonly lastIndex: number;
  readonly lastSeq: number;
  readonly hasTransfers: boolean;
}

export interface Lane extends LaneEntries {
  readonly rank: number;
  readonly group: Group;
}

/** A dump, and what it can be trusted for. */
export interface Recording {
  readonly dump: Dump;
  readonly source: string;
  readonly backends: ReadonlySet<string>;
  readonly onDevice: boolean;
  /** Whether finished entries may have been left out, as `onlyActive` does. */
  readonly filtered: boolean;
  /** Whether the ring has overwritten nothing. */
  readonly fromStart: boolean;
}

export interface Rank {
  readonly rank: number;
  readonly host: string | undefined;
  readonly recordings: readonly Recording[];
  /** Whether a dump of it was set aside as an earlier run's. */
  readonly hasEarlierDump: boolean;
  /** Whether a dump that was not used may show what the used one does not. */
  readonly hasRivalDump: boolean;
  readonly lanes: readonly Lane[];
  readonly observation: Observation | undefined;
}

export interface Job {
  /** Indexed by rank, with an item for every rank, dump or not. */
  readonly ranks: readonly Rank[];
  /** False when ranks above the highest known one may exist. */
  readonly worldSizeKnown: boolean;
  readonly groups: readonly Group[];
  readonly unusable: readonly UnusableDump[];
  /** Ranks whose own dump leaves them out of the default group, so that no match can be trusted. */
  readonly strayRanks: readonly number[];
  /** Ranks whose dumps cannot be of the others' run, with no time to tell which run is the later. */
  readonly undatedRanks: readonly number[];
  readonly skippedPaths: readonly string[];
  /** Dumps of an earlier run, or of an earlier moment of a rank that has a later one. */
  readonly setAsidePaths: readonly string[];
  readonly earlierRuns: readonly Era[];
  readonly skewedClocks: readonly Era[];
  readonly sighting: Sighting | undefined;
  /** What logs, stacks and RAS reports say, if any were given. */
  readonly testimony: Testimony | undefined;
  readonly warnings: readonly Warning[];
}

export function hasDumps({ ranks }: Job): boolean {
  return ranks.some(({ recordings }) => recordings.length > 0);
}

/** The dump in which a rank records `group`, or would. */
export function recordingFor(job: Job, rank: number, group: Group): Recording | undefined {
  const recordings = job.ranks[rank]?.recordings ?? [];
  return (
    recordings.find(({ backends }) => backends.has(group.backend)) ??
    recordings.find(({ onDevice, dump }) => onDevice === group.onDevice || isBlank(dump))
  );
}

/** The position in `lane.collectives` of the first collective numbered `seq` or higher. */
export function positionOf({ dump, collectives }: LaneEntries, seq: number): number {
  let [low, high] = [0, collectives.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (seqAt(dump, collectives[middle] ?? 0) < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The entry of collective `seq`, if it survives. */
export function findCollective(lane: LaneEntries, seq: number): number | undefined {
  const index = lane.collectives[positionOf(lane, seq)];
  return index !== undefined && seqAt(lane.dump, index) === seq ? index : undefined;
}

/** What a collective's entry asks for, with a batch as one operation. */
export function operationAt(lane: LaneEntries, index: number): Operation {
  const batch = lane.batches.size > 0 ? lane.batches.get(index) : undefined;
  return batch?.operation ?? callAt(lane.dump, index).operation;
}

/** The newest entry that survives in each of a rank's dumps. */
export function lastEntries({ recordings }: Rank): EntryRef[] {
  return recordings.filter(({ dump }) => dump.length > 0).map(({ dump }) => ({ dump, index: dump.length - 1 }));
}
