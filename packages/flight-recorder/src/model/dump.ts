import { type Column, valueAt } from "./column.ts";
import type { Operation } from "./operation.ts";

/** One line of a call stack. */
export interface Frame {
  readonly name: string;
  readonly filename: string;
  readonly line: number;
}

/** What repeats from entry to entry. */
export interface Call {
  readonly groupName: string;
  readonly groupDesc: string;
  readonly operation: Operation;
  /** Innermost first. */
  readonly frames: readonly Frame[];
  readonly threadId: string;
  readonly threadName: string;
}

/** The bits of the `flags` column. */
export const Flag = { Started: 1, Completed: 2, Retired: 4 } as const;

/** In a column, a value that the dump does not give. */
export const NOT_RECORDED = -1;

export const COLUMN_NAMES = [
  "call",
  "flags",
  "recordId",
  "pgId",
  "collectiveSeq",
  "p2pSeq",
  "opId",
  "createdNs",
  "startedAfterNs",
  "completedAfterNs",
  "durationMs",
  "timeoutMs",
] as const;

export type Columns = Readonly<Record<(typeof COLUMN_NAMES)[number], Column>>;

/** A row of `pg_status`. It counts collectives only in a group without sends and receives. */
export interface GroupStatus {
  readonly enqueued: number;
  readonly completed: number;
  /** Tells none from a first operation that is numbered 0. */
  readonly hasCompleted: boolean;
}

/** A row of `pg_config`. */
export interface GroupConfig {
  readonly name: string;
  readonly desc: string;
  /** Unparsed, such as "[0, 4, 8]": every rank repeats the same long lists. */
  readonly ranks: string;
}

/** One recorder buffer of one rank. */
export interface Dump {
  readonly libraryVersion: string;
  readonly configs: readonly GroupConfig[];
  /** By `pg_id`. Absent before PyTorch 2.5, and from a file that was cut before it. */
  readonly statuses: ReadonlyMap<number, GroupStatus> | undefined;
  readonly calls: readonly Call[];
  /** The number of entries. They are ordered oldest first. */
  readonly length: number;
  readonly columns: Columns;
  /** What `createdNs` counts from, in nanoseconds since 1970 on the rank's own clock. */
  readonly epochNs: bigint;
  /** False when the newest entries are lost. */
  readonly complete: boolean;
  /** Why the file could be read only in part. */
  readonly damage: string | undefined;
}

/** One entry of one dump. */
export interface EntryRef {
  readonly dump: Dump;
  readonly index: number;
}

export function callAt(dump: Dump, index: number): Call {
  const call = dump.calls[valueAt(dump.columns.call, index)];
  if (!call) throw new RangeError(`entry ${index} has no call`);
  return call;
}

export function seqAt(dump: Dump, index: number): number {
  return valueAt(dump.columns.collectiveSeq, index);
}

export function hasFlag(dump: Dump, index: number, flag: number): boolean {
  return (valueAt(dump.columns.flags, index) & flag) !== 0;
}

export function stateAt(dump: Dump, index: number): "scheduled" | "started" | "completed" {
  if (hasFlag(dump, index, Flag.Completed)) return "completed";
  return hasFlag(dump, index, Flag.Started) ? "started" : "scheduled";
}

export function createdAtNs(dump: Dump, index: number): bigint {
  return dump.epochNs + BigInt(valueAt(dump.columns.createdNs, index));
}

/** Milliseconds since 1970, to about a quarter of a microsecond. */
export function createdAtMs(dump: Dump, index: number): number {
  return (Number(dump.epochNs) + valueAt(dump.columns.createdNs, index)) / 1e6;
}

// Enough entries for a few steps of most jobs.
const PAUSE_HISTORY = 500;

/** In milliseconds, the longest pause between two entries that the rank has come through more than once before this. */
function usualPauseBefore({ dump, index }: EntryRef): number {
  const from = Math.max(0, index - PAUSE_HISTORY);
  const pauses = Array.from(
    { length: index - from },
    (_, step) => createdAtMs(dump, from + step + 1) - createdAtMs(dump, from + step),
  );
  return pauses.sort((a, b) => b - a)[1] ?? 0;
}

/** Whether the recorder knows no group at all: it is off, or the rank has not begun. */
export function isBlank(dump: Dump): boolean {
  return dump.length === 0 && dump.configs.length === 0 && !dump.statuses?.size;
}

/** Steps vary, so only a stop of twice the usual pause says anything. */
export function isWithinUsualPause(entry: EntryRef, stillForMs: number): boolean {
  return stillForMs < 2 * usualPauseBefore(entry);
}
