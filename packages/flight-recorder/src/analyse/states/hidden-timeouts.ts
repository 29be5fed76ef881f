import type { Group } from "../../model/job.ts";
import { allStoppedAt, HiddenMembers, isBelowStatedSize } from "./hidden-members.ts";
import type { RankState } from "./rank-states.ts";
import type { RollCall } from "./roll-call.ts";

/** Gloo ranks that timed out on a member which is out of sight look idle. This shows them waiting, where that is likely. */
export function withHiddenTimeouts(rollCall: RollCall, states: readonly RankState[]): RankState[] {
  const hidden = new HiddenMembers(rollCall, states);
  const isIdle = (rank: number): boolean => states[rank]?.kind === "idle";
  const stopped = rollCall.job.groups
    .filter(
      (group) =>
        !group.onDevice && hidden.isShort(group) && group.members.every(isIdle) && allStoppedAt(group, group.lastSeq),
    )
    .map((group) => ({ group, candidates: hidden.candidates(group, group.lastSeq).still }));

  // Groups of one kind may differ in size, so that alone counts only in a job that is stuck anyway.
  const isStuck =
    states.some(({ kind }) => kind === "waiting") ||
    stopped.some(({ group, candidates }) => isBelowStatedSize(group) && candidates.some(isIdle));
  const timedOut = stopped.filter(
    ({ group, candidates }) => candidates.some(isIdle) || (candidates.length === 0 && isBelowStatedSize(group)),
  );
  const result = [...states];
  for (const { group } of isStuck ? timedOut : []) markWaiting(rollCall, group, result);
  return result;
}

function markWaiting(rollCall: RollCall, group: Group, states: RankState[]): void {
  const census = rollCall.census(group, group.lastSeq);
  for (const { rank, dump, lastIndex } of group.lanes.values()) {
    states[rank] = {
      kind: "waiting",
      heads: [{ kind: "collective", census, entry: { dump, index: lastIndex }, failed: true }],
    };
  }
}
