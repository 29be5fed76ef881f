import { valueAt } from "../../model/column.ts";
import { createdAtMs, type Dump, Flag, hasFlag, isBlank } from "../../model/dump.ts";
import type { RankDump } from "../../model/evidence.ts";
import type { Recording } from "../../model/job.ts";
import { HOOK_BACKEND, isHooked, runsOnDevice } from "../../model/operation.ts";

export interface ChosenRecordings {
  readonly kept: readonly Recording[];
  /** Dumps of the same buffer as a kept one that show another moment. */
  readonly superseded: readonly Recording[];
  /** Whether one of those is no mere earlier moment of the kept one. */
  readonly hasRival: boolean;
}

/** A rank has one buffer for NCCL and one for Gloo. Of several dumps of one buffer, this keeps the latest. */
export function chooseRecordings(dumps: readonly RankDump[]): ChosenRecordings {
  const kept: Recording[] = [];
  const superseded: Recording[] = [];
  let hasRival = false;
  for (const recording of dumps.map(toRecording).sort(latestFirst)) {
    const rival = kept.find((other) => shareBuffer(other, recording));
    if (!rival) kept.push(recording);
    else if (!isBlank(recording.dump)) {
      const disagrees = showsMore(recording.dump, rival.dump);
      hasRival ||= disagrees;
      if (disagrees || progressMark(rival.dump) !== progressMark(recording.dump)) superseded.push(recording);
    }
  }
  return { kept, superseded, hasRival };
}

/** Gives a hooked backend's `pg_status` the numbers that the others have. A dump without entries goes by its peers'. */
export function countingFromOne(dumps: readonly RankDump[]): readonly RankDump[] {
  const hasHooked = ({ calls }: Dump): boolean => calls.some(({ operation }) => isHooked(operation.backend));
  if (!dumps.some(({ dump }) => hasHooked(dump))) return dumps;
  return dumps.map((one) => {
    const { dump } = one;
    if (!dump.statuses || !(dump.length > 0 ? hasHooked(dump) : namesDeviceGroups(dump))) return one;
    const rows = [...dump.statuses].map(([pgId, row]) => {
      const completed = row.hasCompleted ? row.completed + 1 : 0;
      return [pgId, { ...row, enqueued: row.enqueued + 1, completed }] as const;
    });
    return { ...one, dump: { ...dump, statuses: new Map(rows) } };
  });
}

/** Whether `other` is a later dump that was cut, or another process's: one that made the same record at another time. */
function showsMore(other: Dump, kept: Dump): boolean {
  if (!other.complete && kept.statuses && statusTotal(other) > statusTotal(kept)) return true;
  if (other.length === 0 || kept.length === 0) return false;
  const last = other.length - 1;
  if (!other.complete && createdAtMs(other, last) > createdAtMs(kept, kept.length - 1) + 1) return true;
  const recordId = valueAt(other.columns.recordId, last);
  const index = recordId - valueAt(kept.columns.recordId, 0);
  const isShared =
    recordId >= 0 && index >= 0 && index < kept.length && valueAt(kept.columns.recordId, index) === recordId;
  return isShared && Math.abs(createdAtMs(kept, index) - createdAtMs(other, last)) > 1;
}

/** A text that changes whenever the rank issues or finishes anything. */
export function progressMark(dump: Dump): string {
  const last = dump.length - 1;
  let finished = 0;
  for (let index = 0; index <= last; index++) {
    if (hasFlag(dump, index, Flag.Completed | Flag.Retired)) finished++;
  }
  const newest = last < 0 ? "" : valueAt(dump.columns.recordId, last);
  return `${newest}/${dump.length}/${finished}/${statusTotal(dump)}`;
}

export function toRecording({ dump: read, source }: RankDump): Recording {
  const backends = new Set(read.calls.map(({ operation }) => operation.backend));
  const onDevice = backends.size > 0 ? [...backends].some(runsOnDevice) : namesDeviceGroups(read);
  const hasProgress = statusTotal(read) > 0;
  // Gloo drops no finished entries, so progress without entries means that they were not asked for.
  const dump = !onDevice && read.length === 0 && hasProgress ? { ...read, complete: false } : read;
  const fromStart = dump.length > 0 ? valueAt(dump.columns.recordId, 0) === 0 : dump.complete && !hasProgress;
  return { dump, source, backends, onDevice, filtered: onDevice && !holdsCompleted(dump), fromStart };
}

// Gloo's `pg_config` has one row, with an empty name.
function namesDeviceGroups({ libraryVersion, configs }: Dump): boolean {
  return libraryVersion !== "" || (configs.length > 0 && configs.every(({ name }) => name !== ""));
}

function holdsCompleted(dump: Dump): boolean {
  for (let index = 0; index < dump.length; index++) {
    if (hasFlag(dump, index, Flag.Completed)) return true;
  }
  return false;
}

function statusTotal({ statuses }: Dump): number {
  return [...(statuses?.values() ?? [])].reduce((sum, { enqueued, completed }) => sum + enqueued + completed, 0);
}

function shareBuffer(kept: Recording, other: Recording): boolean {
  if (isBlank(other.dump)) return true;
  if (kept.onDevice !== other.onDevice) return false;
  const native = ({ backends }: Recording): string[] => [...backends].filter((backend) => backend !== HOOK_BACKEND);
  const [ours, theirs] = [native(kept), native(other)];
  return ours.length === 0 || theirs.length === 0 || ours.some((backend) => theirs.includes(backend));
}

function latestFirst(first: Recording, second: Recording): number {
  const [a, b] = [first.dump, second.dump];
  const newestMs = (dump: Dump): number => createdAtMs(dump, dump.length - 1);
  const hasFrames = (dump: Dump): boolean => dump.calls.some(({ frames }) => frames.length > 0);
  // An `onlyActive` dump may lack the newest entry, so times are compared only between full ones.
  const comparable = a.length > 0 && b.length > 0 && !first.filtered && !second.filtered;
  return (
    Number(isBlank(a)) - Number(isBlank(b)) ||
    Number(b.complete) - Number(a.complete) ||
    (comparable ? Math.round(newestMs(b) - newestMs(a)) : 0) ||
    statusTotal(b) - statusTotal(a) ||
    b.length - a.length ||
    Number(hasFrames(b)) - Number(hasFrames(a)) ||
    (first.source < second.source ? -1 : 1)
  );
}
