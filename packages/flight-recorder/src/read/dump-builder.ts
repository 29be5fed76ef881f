import { DiagError, validate } from "@diag/errors";
import { packColumn } from "../model/column.ts";
import { type Call, COLUMN_NAMES, type Columns, type Dump, Flag, NOT_RECORDED } from "../model/dump.ts";
import { entrySchema, notADump, readHeader } from "./dump-fields.ts";
import type { Interner } from "./interner.ts";

/** PyTorch's default is 2000. */
export const MAX_ENTRIES = 2_000_000;

// Real entries have about ten.
const MAX_NUMBERS = 64;

/**
 * The top-level numbers of one entry, in file order. Nanoseconds since 1970 exceed 2^53, so each number is
 * the exact sum of a coarse and a fine part.
 */
export class EntryNumbers {
  readonly coarse = new Float64Array(MAX_NUMBERS);
  readonly fine = new Float64Array(MAX_NUMBERS);
  count = 0;

  push(coarse: number, fine: number): void {
    this.coarse[this.count] = coarse;
    this.fine[this.count++] = fine;
  }
}

/** A decoded entry without its numbers. */
export interface EntryTemplate {
  readonly call: number;
  readonly flags: number;
  readonly numberCount: number;
  /** Where each field stands among the entry's numbers, or -1. */
  readonly at: Readonly<Record<NumberField, number>>;
}

type NumberField = Exclude<keyof Columns, "call" | "flags">;
type Fields = Readonly<Record<string, unknown>>;

/** Gathers the entries of one dump into columns. */
export class DumpBuilder {
  length = 0;
  private rows = createRows(16);
  private epochNs: number | undefined;
  private readonly calls: Call[] = [];
  private readonly callIds = new Map<string, number>();
  private readonly ownNumbers = new EntryNumbers();
  private readonly interner: Interner;
  readonly subject: string;

  constructor(subject: string, interner: Interner) {
    this.subject = subject;
    this.interner = interner;
  }

  /** Adds an entry that exists as an object. */
  addFields(fields: Fields): EntryTemplate {
    const template = this.decode(fields);
    this.ownNumbers.count = 0;
    for (const value of Object.values(fields).filter(isNumeric)) {
      const coarse = Number(value);
      this.ownNumbers.push(
        coarse,
        typeof value === "bigint" && Number.isFinite(coarse) ? Number(value - BigInt(coarse)) : 0,
      );
    }
    this.add(template, this.ownNumbers);
    return template;
  }

  decode(fields: Fields): EntryTemplate {
    const entry = validate(entrySchema, fields, `${this.subject}: entry ${this.length}`);
    const [groupName, groupDesc] = entry.process_group;
    const [threadId, threadName] = [entry.thread_id ?? "", entry.thread_name ?? ""];
    const stack = this.interner.stack(entry.frames ?? []);
    const operation = this.interner.operation({
      name: entry.profiling_name,
      isP2p: entry.is_p2p ?? false,
      inputSizes: entry.input_sizes ?? [],
      outputSizes: entry.output_sizes ?? [],
      inputDtypes: entry.input_dtypes ?? [],
      outputDtypes: entry.output_dtypes ?? [],
    });
    const key = JSON.stringify([groupName, groupDesc, operation.id, stack.id, threadId, threadName]);
    const call =
      this.callIds.get(key) ??
      this.calls.push({ groupName, groupDesc, operation: operation.value, frames: stack.value, threadId, threadName }) -
        1;
    this.callIds.set(key, call);

    // Either of `state` and `retired` stands in for the other.
    const completed = entry.state ? entry.state === "completed" : entry.retired;
    const flags =
      (entry.state === "started" ? Flag.Started : 0) |
      (completed ? Flag.Completed : 0) |
      ((entry.retired ?? completed) ? Flag.Retired : 0);
    const numeric = Object.keys(fields).filter((name) => isNumeric(fields[name]));
    const at = {
      recordId: numeric.indexOf("record_id"),
      pgId: numeric.indexOf("pg_id"),
      collectiveSeq: numeric.indexOf("collective_seq_id"),
      p2pSeq: numeric.indexOf("p2p_seq_id"),
      opId: numeric.indexOf("op_id"),
      createdNs: numeric.indexOf("time_created_ns"),
      startedAfterNs: numeric.indexOf("time_discovered_started_ns"),
      completedAfterNs: numeric.indexOf("time_discovered_completed_ns"),
      durationMs: numeric.indexOf("duration_ms"),
      timeoutMs: numeric.indexOf("timeout_ms"),
    };
    return { call, flags, numberCount: numeric.length, at };
  }

  add({ call, flags, at }: EntryTemplate, numbers: EntryNumbers): void {
    if (this.length === this.rows.call.length) this.grow();
    const { rows } = this;
    const row = this.length++;
    rows.call[row] = call;
    rows.flags[row] = flags;
    rows.recordId[row] = numberAt(numbers, at.recordId, row);
    rows.pgId[row] = numberAt(numbers, at.pgId, NOT_RECORDED);
    rows.collectiveSeq[row] = numberAt(numbers, at.collectiveSeq, 0);
    rows.p2pSeq[row] = numberAt(numbers, at.p2pSeq, 0);
    rows.opId[row] = numberAt(numbers, at.opId, NOT_RECORDED);
    rows.durationMs[row] = numberAt(numbers, at.durationMs, NOT_RECORDED);
    rows.timeoutMs[row] = numberAt(numbers, at.timeoutMs, NOT_RECORDED);
    const createdNs = this.timeAt(numbers, at.createdNs) ?? 0;
    rows.createdNs[row] = createdNs;
    rows.startedAfterNs[row] = this.timeAfter(numbers, at.startedAfterNs, createdNs);
    rows.completedAfterNs[row] = this.timeAfter(numbers, at.completedAfterNs, createdNs);
  }

  /** `damage` is what stopped the reader. It is thrown if nothing of use came before it. */
  finish(topLevel: Fields, complete: boolean, damage?: DiagError): Dump {
    const holdsGroups = "pg_config" in topLevel || "pg_status" in topLevel;
    if (this.length === 0 && !holdsGroups && (damage || !("version" in topLevel && "entries" in topLevel))) {
      throw damage ?? notADump(this.subject);
    }
    return {
      ...readHeader(topLevel, this.subject),
      calls: this.calls,
      length: this.length,
      columns: mapColumns((name) => packColumn(this.rows[name].subarray(0, this.length))),
      epochNs: BigInt(this.epochNs ?? 0),
      complete,
      damage: damage?.message,
    };
  }

  /** Nanoseconds after `epochNs`. JSON dumps write an unknown time as 0. */
  private timeAt(numbers: EntryNumbers, position: number): number | undefined {
    if (numberAt(numbers, position, 0) <= 0) return undefined;
    const coarse = numbers.coarse[position] ?? 0;
    this.epochNs ??= Math.round(coarse);
    return Math.round(coarse - this.epochNs + (numbers.fine[position] ?? 0));
  }

  private timeAfter(numbers: EntryNumbers, position: number, createdNs: number): number {
    const timeNs = this.timeAt(numbers, position);
    return timeNs === undefined ? NOT_RECORDED : Math.max(0, timeNs - createdNs);
  }

  private grow(): void {
    if (this.length >= MAX_ENTRIES) throw new DiagError("too_large", `${this.subject}: over ${MAX_ENTRIES} entries`);
    const larger = createRows(Math.min(MAX_ENTRIES, this.length < 2048 ? 2048 : 4 * this.length));
    for (const name of COLUMN_NAMES) larger[name].set(this.rows[name]);
    this.rows = larger;
  }
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function numberAt({ coarse, fine }: EntryNumbers, position: number, otherwise: number): number {
  if (position < 0) return otherwise;
  const value = (coarse[position] ?? Number.NaN) + (fine[position] ?? 0);
  return Math.abs(value) < 2 ** 63 ? value : otherwise;
}

function createRows(capacity: number): Record<keyof Columns, Float64Array> {
  const all = new Float64Array(capacity * COLUMN_NAMES.length);
  return mapColumns((_, index) => all.subarray(index * capacity, (index + 1) * capacity));
}

function mapColumns<T>(create: (name: keyof Columns, index: number) => T): Record<keyof Columns, T> {
  const pairs = COLUMN_NAMES.map((name, index) => [name, create(name, index)]);
  return Object.fromEntries(pairs);
}
