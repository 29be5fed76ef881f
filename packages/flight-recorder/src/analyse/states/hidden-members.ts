// Gloo dumps don't list a group's members, so a member shows only through its entries. One is invisible when it has
// no dump, has not yet used the group, or has lost the group from its ring: just when it may be the culprit.
import { getOrSet } from "@diag/stats";
import { type Group, recordingFor } from "../../model/job.ts";
import type { RankState } from "./rank-states.ts";
import type { RollCall } from "./roll-call.ts";
import { unnamedRows } from "./status-rows.ts";

/** The ranks that may belong to a group unseen, and may not have issued one of its collectives. */
export interface HiddenCandidates {
  /** Those that wait for nothing. */
  readonly still: readonly number[];
  /** Whether more than the possibility points to a hidden member. */
  readonly likely: boolean;
}

export class HiddenMembers {
  private readonly kinds = new Map<string, { groups: number; largest: number; members: Set<number> }>();
  private readonly still: number[];
  private readonly rollCall: RollCall;

  constructor(rollCall: RollCall, states: readonly RankState[]) {
    this.rollCall = rollCall;
    this.still = [...states.keys()].filter((rank) => states[rank]?.kind !== "waiting");
    for (const group of rollCall.job.groups.filter(({ inferred }) => inferred)) {
      const kind = getOrSet(this.kinds, kindOf(group), () => ({ groups: 0, largest: 0, members: new Set<number>() }));
      kind.groups++;
      kind.largest = Math.max(kind.largest, group.members.length);
      for (const member of group.members) kind.members.add(member);
    }
  }

  /** Whether a group shows fewer members than it should, or than the other groups of its kind, such as "tp". */
  isShort(group: Group): boolean {
    return (
      group.inferred &&
      (group.members.length < (this.kinds.get(kindOf(group))?.largest ?? 0) || isBelowStatedSize(group))
    );
  }

  /** Whether both a group's own dumps and the other groups of its kind say that it has a member out of sight. */
  showsUnseenRank(): boolean {
    return this.rollCall.job.groups.some(
      (group) =>
        group.inferred &&
        group.members.length < (this.kinds.get(kindOf(group))?.largest ?? 0) &&
        isBelowStatedSize(group),
    );
  }

  /** Whether two groups of one kind lack members, which one rank without a dump cannot account for. */
  lacksSeveralRanks(): boolean {
    const shortKinds = this.rollCall.job.groups.filter((group) => this.isShort(group)).map(kindOf);
    return new Set(shortKinds).size < shortKinds.length;
  }

  /** Whether `rank`, whose dump does not show it, may be a member of `group`. */
  mayHold(group: Group, rank: number): boolean {
    if (!group.inferred || group.lanes.has(rank)) return false;
    // The groups of one kind split the ranks between them.
    return this.kinds.get(kindOf(group))?.members.has(rank) !== true || !isNamedKind(group);
  }

  /** Whether nothing shows that all of a group's members are in sight. */
  mayLackMembers(group: Group): boolean {
    const peers = this.kinds.get(kindOf(group))?.groups ?? 0;
    return group.inferred && (this.isShort(group) || group.members.length === 1 || peers === 1);
  }

  candidates(group: Group, seq: number): HiddenCandidates {
    const { job } = this.rollCall;
    let likely = this.isShort(group) || (group.inferred && group.members.length === 1);
    const still = this.still.filter((rank) => {
      if (!this.mayHold(group, rank)) return false;
      const recording = recordingFor(job, rank, group);
      if (!recording?.dump.statuses) {
        likely ||= !recording && this.mayLackMembers(group);
        return seq === 1 || !recording?.fromStart || !recording.dump.complete;
      }
      const rows = [...unnamedRows(job, rank, recording).values()];
      const remembers = rows.some(({ enqueued }) => (group.hasTransfers ? enqueued >= seq - 1 : enqueued === seq - 1));
      likely ||= remembers;
      return seq === 1 || remembers;
    });
    return { still, likely };
  }
}

/** Gloo's one row of `pg_config` has the size of the last group that the rank joined. */
export function isBelowStatedSize({ lanes, members }: Group): boolean {
  return [...lanes.values()].every(({ dump, pgId }) => {
    const isLastJoined = dump.statuses !== undefined && Math.max(...dump.statuses.keys()) === pgId;
    return (
      isLastJoined && (dump.configs.find(({ name }) => name === "")?.ranks.split(",").length ?? 0) > members.length
    );
  });
}

/** Whether each member in sight retired collective `seq` and then did nothing more, as after a failure. */
export function allStoppedAt({ lanes }: Group, seq: number): boolean {
  return [...lanes.values()].every(
    ({ dump, lastSeq, lastIndex }) => lastSeq < seq || (lastSeq === seq && lastIndex === dump.length - 1),
  );
}

function isNamedKind({ desc }: Group): boolean {
  return desc !== "" && desc !== "undefined";
}

// Groups made in one loop have the same description, and the same `pg_id` on their members.
function kindOf(group: Group): string {
  const [lane] = group.lanes.values();
  return isNamedKind(group) ? `${group.backend}:${group.desc}` : `${group.backend}#${lane?.pgId}`;
}
