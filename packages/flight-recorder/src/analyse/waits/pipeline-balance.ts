// A pipeline's stages only talk to their neighbours, so each transfer has one end on an even stage and one on an odd
// one, and both sides have finished equally many. That holds even where `onlyActive` has dropped the entries.
import { valueAt } from "../../model/column.ts";
import { callAt } from "../../model/dump.ts";
import type { Group, Lane } from "../../model/job.ts";

/**
 * The members on the side that has finished exactly one transfer fewer than the other: one of them has an end open whose
 * other end is done. Empty where the sides agree, or where the counts cannot be trusted.
 */
export function sideThatLags(group: Group, finishedBy: (rank: number) => number | undefined): number[] {
  if (group.inferred || group.lastSeq > 0 || ![...group.lanes.values()].every(countsSingleTransfersToNeighbours))
    return [];
  const evenLead = group.members.reduce(
    (lead, rank, stage) => lead + (stage % 2 === 0 ? 1 : -1) * Math.max(0, finishedBy(rank) ?? Number.NaN),
    0,
  );
  return Math.abs(evenLead) === 1 ? group.members.filter((_, stage) => stage % 2 === (evenLead > 0 ? 1 : 0)) : [];
}

/** The members of a batch share one number, so counts agree between ranks only where nothing is batched. */
function countsSingleTransfersToNeighbours({ dump, group, rank, transfers }: Lane): boolean {
  const stage = group.members.indexOf(rank);
  return transfers.every(
    (index) =>
      Math.abs(Number(callAt(dump, index).operation.peer) - stage) === 1 &&
      valueAt(dump.columns.opId, index) === valueAt(dump.columns.p2pSeq, index),
  );
}
