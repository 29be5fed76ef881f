import { at } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { type Call, callAt, type Dump, Flag, hasFlag, seqAt } from "../../model/dump.ts";
import type { Batch, LaneEntries, Recording } from "../../model/job.ts";
import { mergeOperations, runsOnDevice } from "../../model/operation.ts";
import { findPending, type Run } from "./pending.ts";

const NO_BATCHES: ReadonlyMap<number, Batch> = new Map();

export interface SplitLane {
  /** Any call of the lane, for its group and backend. */
  readonly call: Call;
  readonly entries: LaneEntries;
}

/** Sorts a dump's entries by group and backend, leaving out the calls that `keep` rejects. */
export function splitIntoLanes(recording: Recording, keep: (call: Call) => boolean): SplitLane[] {
  const { dump } = recording;
  const drafts = new Map<string, { call: Call; indexes: number[] }>();
  const indexesByCall = dump.calls.map((call) => {
    if (!keep(call)) return undefined;
    const key = `${call.operation.backend}:${call.groupName}`;
    const draft = drafts.get(key) ?? { call, indexes: [] };
    drafts.set(key, draft);
    return draft.indexes;
  });
  for (let index = 0; index < dump.length; index++) indexesByCall[valueAt(dump.columns.call, index)]?.push(index);
  return [...drafts.values()]
    .filter(({ indexes }) => indexes.length > 0)
    .map(({ call, indexes }) => ({
      call,
      entries: buildLane(recording, sinceRestart(dump, indexes), runsOnDevice(call.operation.backend)),
    }));
}

/** A group that is destroyed and made again reuses its name, and counts from 1 again. */
function sinceRestart(dump: Dump, indexes: number[]): number[] {
  let later = Infinity;
  const before = indexes.findLastIndex((index) => {
    if (callAt(dump, index).operation.role !== "collective") return false;
    const seq = seqAt(dump, index);
    const restarts = seq > later;
    later = seq;
    return restarts;
  });
  return before < 0 ? indexes : indexes.slice(before + 1);
}

function buildLane(recording: Recording, indexes: readonly number[], onDevice: boolean): LaneEntries {
  const { dump } = recording;
  const runs = toRuns(dump, indexes);
  if (onDevice && endsInOpenBatch(recording, indexes, runs)) runs.pop();
  const collectives: number[] = [];
  const transfers: number[] = [];
  const batches = new Map<number, Batch>();
  let lastSeq = 0;
  for (const { isTransfer, from, to, closer } of runs) {
    const first = at(indexes, from);
    lastSeq = Math.max(lastSeq, seqAt(dump, first));
    if (isTransfer) {
      for (let position = from; position < to; position++) transfers.push(at(indexes, position));
      continue;
    }
    collectives.push(first);
    if (closer === undefined && to - from === 1) continue;
    const [head, ...rest] = indexes.slice(from, to).map((index) => callAt(dump, index).operation);
    batches.set(first, {
      operation: head && mergeOperations(head, rest),
      mayBeCut: first === 0 && !recording.fromStart,
    });
  }

  const lastIndex = at(indexes, indexes.length - 1);
  const pgId = valueAt(dump.columns.pgId, lastIndex);
  const status = dump.statuses?.get(pgId);
  // Gloo records no sends and receives, but counts them in `op_id`.
  const skipsOpIds = !onDevice && valueAt(dump.columns.opId, lastIndex) > lastSeq;
  const hasTransfers = transfers.length > 0 || valueAt(dump.columns.p2pSeq, lastIndex) > 0 || skipsOpIds;
  return {
    dump,
    pgId,
    status,
    collectives: Uint32Array.from(collectives),
    batches: batches.size > 0 ? batches : NO_BATCHES,
    transfers,
    pending: findPending({ recording, indexes, runs, status, onDevice, hasTransfers }),
    lastIndex,
    lastSeq,
    hasTransfers,
  };
}

/** Whether a dump ends amid what may be a batch, whose state is in a closing entry that was cut off or is yet to come. */
function endsInOpenBatch({ dump, filtered }: Recording, indexes: readonly number[], runs: readonly Run[]): boolean {
  const last = runs.at(-1);
  if (!last || last.closer !== undefined || indexes.at(-1) !== dump.length - 1) return false;
  if (hasFlag(dump, dump.length - 1, Flag.Completed)) return false;
  if (dump.complete) return !filtered && last.isTransfer && last.to - last.from > 1;
  return last.isTransfer || runs.some(({ from, to, closer }) => closer !== undefined || to - from > 1);
}

/** Joins the entries that share a sequence number: a coalesced batch, with its closing entry if it has one. */
function toRuns(dump: Dump, indexes: readonly number[]): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  for (let position = 0; position < indexes.length; position++) {
    const index = at(indexes, position);
    const { role, isP2p, verb } = callAt(dump, index).operation;
    if (role === "batch_end" && open) {
      open.closer = index;
      open = undefined;
      continue;
    }
    const isTransfer = role === "batch_end" ? isP2p || verb === "coalesced" : role !== "collective";
    const seq = valueAt(isTransfer ? dump.columns.p2pSeq : dump.columns.collectiveSeq, index);
    if (role === "batch_end") {
      runs.push({ isTransfer, seq, from: position, to: position, closer: index });
    } else if (open?.seq === seq && open.isTransfer === isTransfer && (seq > 0 || !isTransfer)) {
      open.to++;
    } else {
      open = { isTransfer, seq, from: position, to: position + 1, closer: undefined };
      runs.push(open);
    }
  }
  return runs;
}
