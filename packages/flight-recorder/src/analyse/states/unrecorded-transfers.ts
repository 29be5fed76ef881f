// Gloo records no sends and receives, so a rank that is blocked in one looks exactly like a rank that is stuck
// in its own code. They show only in `op_id`, or in a hook's entries, which name no peer and are retired at once.
import { at } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { callAt, Flag, hasFlag, seqAt } from "../../model/dump.ts";
import { type Lane, lastEntries, type Rank } from "../../model/job.ts";
import { HOOK_BACKEND, isHooked } from "../../model/operation.ts";
import type { RollCall } from "./roll-call.ts";

/** Whether a rank with nothing unfinished may be blocked in a send or receive. */
export function mayBeInTransfer(rollCall: RollCall, rank: Rank): boolean {
  // A rank that waits in PyTorch has released the interpreter lock.
  if (rank.observation?.silence === "lock_held" && rank.observation.stack) return false;
  const groups = rollCall.groupsOf(rank.rank);
  // Transfers leave no trace until a collective follows them, so a running rank is cleared of one by its stack alone.
  const lacksStack = rank.observation !== undefined && !rank.observation.stack && !rank.observation.silence;
  if (lacksStack && groups.every((group) => !group.onDevice)) return true;
  const onDevice = new Set(groups.filter((group) => group.onDevice && group.lanes.size > 0).map(({ name }) => name));
  const endsInHookedTransfer = lastEntries(rank).some(({ dump, index }) => {
    const { operation, groupName } = callAt(dump, index);
    if (operation.role === "collective") return false;
    if (isHooked(operation.backend)) return !hasFlag(dump, index, Flag.Completed);
    return operation.backend === HOOK_BACKEND && !onDevice.has(groupName);
  });
  const calls = rank.recordings.flatMap(({ dump }) => dump.calls);
  const recorded = new Set(
    calls
      .filter(({ operation }) => operation.backend === HOOK_BACKEND || operation.role !== "collective")
      .map(({ groupName }) => groupName),
  );
  return (
    endsInHookedTransfer || groups.some((group) => !group.onDevice && group.hasTransfers && !recorded.has(group.name))
  );
}

/** Whether a rank made another number of transfers before collective `seq` than before any earlier one. */
export function mayHaveSkippedTransfer({ dump, collectives, group }: Lane, seq: number): boolean {
  if (group.onDevice || !group.hasTransfers) return false;
  const upToSeq = collectives.filter((index) => seqAt(dump, index) <= seq);
  const opIds = Array.from(upToSeq, (index) => valueAt(dump.columns.opId, index));
  const fromFirst = seqAt(dump, upToSeq[0] ?? 0) === 1;
  const steps = opIds.map((opId, position) => opId - (opIds[position - 1] ?? 0)).slice(fromFirst ? 0 : 1);
  return !steps.slice(0, -1).includes(steps.at(-1) ?? 0);
}

/** Whether a rank's last entry is a call after which it has gone on to send or receive before, as a pipeline's loop does. */
export function endsBeforeTransfers({ dump, collectives, group, lastIndex }: Lane): boolean {
  if (group.onDevice || !group.hasTransfers || lastIndex !== dump.length - 1) return false;
  const opIdAt = (position: number): number => valueAt(dump.columns.opId, at(collectives, position));
  const last = callAt(dump, lastIndex);
  return collectives
    .subarray(0, -1)
    .some((index, position) => callAt(dump, index) === last && opIdAt(position + 1) - opIdAt(position) > 1);
}
