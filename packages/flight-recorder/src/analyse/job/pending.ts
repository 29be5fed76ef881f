// Which entries are unfinished. Gloo says so in `retired`. NCCL says so in `state`, except that the members of
// a coalesced batch stay `scheduled` for ever and only its closing entry changes. An `onlyActive` dump therefore
// keeps the members of finished batches and drops the entry that says they finished.
import { at } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { callAt, Flag, type GroupStatus, hasFlag, seqAt } from "../../model/dump.ts";
import type { Recording } from "../../model/job.ts";
import { isHooked } from "../../model/operation.ts";

/** Entries under one sequence number, as the positions `from` up to `to` in a lane. */
export interface Run {
  readonly isTransfer: boolean;
  readonly seq: number;
  readonly from: number;
  to: number;
  /** The index of the entry that closes a batch. */
  closer: number | undefined;
}

interface LaneDraft {
  readonly recording: Recording;
  readonly indexes: readonly number[];
  readonly runs: readonly Run[];
  readonly status: GroupStatus | undefined;
  readonly onDevice: boolean;
  readonly hasTransfers: boolean;
}

const NOTHING: ReadonlySet<number> = new Set();

/** The first entry of each unfinished collective, and every unfinished send and receive. */
export function findPending(lane: LaneDraft): ReadonlySet<number> {
  const { indexes, runs } = lane;
  const unfinished = lane.onDevice ? unfinishedOnDevice(lane) : runs.filter((run) => !runHas(lane, run, Flag.Retired));
  if (unfinished.length === 0) return NOTHING;
  return new Set(unfinished.flatMap(({ isTransfer, from, to }) => indexes.slice(from, isTransfer ? to : from + 1)));
}

function runHas({ recording, indexes }: LaneDraft, run: Run, flag: number): boolean {
  return hasFlag(recording.dump, run.closer ?? at(indexes, run.to - 1), flag);
}

function unfinishedOnDevice(lane: LaneDraft): Run[] {
  const { runs, status, hasTransfers } = lane;
  // A group's collectives run in order, so one that completed vouches for all before it.
  const completedSeq = Math.max(
    runs.findLast((run) => !run.isTransfer && runHas(lane, run, Flag.Completed))?.seq ?? -1,
    status && !hasTransfers && status.completed > 0 ? status.completed : -1,
  );
  const hooked = [...lane.recording.backends].some(isHooked);
  const isOver = hooked ? Flag.Completed | Flag.Retired : Flag.Completed;
  const open = runs.filter((run) => (run.isTransfer ? !runHas(lane, run, isOver) : run.seq > completedSeq));
  if (open.length === 0 || hooked) return open;
  const batched = usesBatches(lane);
  return open.filter((run) => run.closer !== undefined || !isLeftOver(lane, run, batched));
}

/** Whether a run without a closing entry is what remains of a batch, rather than an operation that waits. */
function isLeftOver(lane: LaneDraft, run: Run, batched: boolean): boolean {
  const { recording, indexes, status } = lane;
  const { dump } = recording;
  const last = at(indexes, run.to - 1);
  const endsDump = last === dump.length - 1;
  if (run.to - run.from > 1) return true;
  if (!run.isTransfer || !recording.filtered || !(endsDump || precedesGap(lane, last))) return false;
  if (batched && !endsDump) return true;
  // What is left of a cut file may be too little to show that the rank uses batches.
  if (!status) return batched || !dump.complete;
  if (batched) return status.completed === run.seq;
  // The status may be counting the collective before it instead.
  return status.enqueued === status.completed && status.completed >= run.seq && status.completed !== seqAt(dump, last);
}

function precedesGap({ recording: { dump } }: LaneDraft, index: number): boolean {
  const { recordId } = dump.columns;
  return index + 1 < dump.length && valueAt(recordId, index + 1) > valueAt(recordId, index) + 1;
}

function usesBatches(lane: LaneDraft): boolean {
  const { recording, indexes, runs, status } = lane;
  const transfers = runs.filter(({ isTransfer }) => isTransfer);
  if (transfers.some(({ from, to, closer }) => closer !== undefined || to - from > 1)) return true;
  // Batches of one show only as the same transfer left behind again and again by operations that completed.
  const overtaken = transfers
    .filter(({ seq, from }) => seq <= (status?.completed ?? Infinity) && precedesGap(lane, at(indexes, from)))
    .map(({ from }) => callAt(recording.dump, at(indexes, from)).operation.name);
  return new Set(overtaken).size < overtaken.length;
}
