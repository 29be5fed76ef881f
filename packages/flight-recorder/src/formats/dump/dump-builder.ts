import { DiagError } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import { packColumn } from "../../model/column.ts";
import { type Call, COLUMN_NAMES, type Columns, type Dump, NOT_RECORDED } from "../../model/dump.ts";
import { type DecodedEntry, decodeEntry, type Fields, isNumeric } from "./decode-entry.ts";
import { notADump, readHeader } from "./dump-fields.ts";
import type { Interner } from "./interner.ts";

/** PyTorch's default is 2000. */
const MAX_ENTRIES = 2_000_000;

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

/** A decoded entry, with its call as an index into this dump's. */
export interface EntryTemplate extends Omit<DecodedEntry, "call"> {
  readonly call: number;
}

// A dump is read in one go, so all readers can fill the same rows and numbers.
const SHARED_ROWS = createRows(2048);
export const SHARED_NUMBERS = new EntryNumbers();

/** Gathers the entries of one dump into columns. */
export class DumpBuilder {
  length = 0;
  private rows = SHARED_ROWS;
  private epochNs: number | undefined;
  private readonly callIds = new Map<Call, number>();
  readonly interner: Interner;
  readonly subject: string;

  constructor(subject: string, interner: Interner) {
    this.subject = subject;
    this.interner = interner;
  }

  /** Adds an entry that exists as an object. */
  addFields(fields: Fields): EntryTemplate {
    const template = this.templateOf(this.decode(fields));
    SHARED_NUMBERS.count = 0;
    for (const value of Object.values(fields).filter(isNumeric)) {
      const coarse = Number(value);
      SHARED_NUMBERS.push(
        coarse,
        typeof value === "bigint" && Number.isFinite(coarse) ? Number(value - BigInt(coarse)) : 0,
      );
    }
    this.add(template, SHARED_NUMBERS);
    return template;
  }

  decode(fields: Fields): DecodedEntry {
    return decodeEntry(fields, `${this.subject}: entry ${this.length}`, (call) => this.interner.call(call));
  }

  templateOf({ call, flags, numberCount, at }: DecodedEntry): EntryTemplate {
    return { call: getOrSet(this.callIds, call, () => this.callIds.size), flags, numberCount, at };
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
    const header = readHeader(topLevel, this.subject);
    return {
      ...header,
      configs: this.interner.configs(header.configs),
      calls: [...this.callIds.keys()],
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
    const larger = createRows(Math.min(MAX_ENTRIES, 4 * this.length));
    for (const name of COLUMN_NAMES) larger[name].set(this.rows[name]);
    this.rows = larger;
  }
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
  const columns = {} as Record<keyof Columns, T>;
  for (const [index, name] of COLUMN_NAMES.entries()) columns[name] = create(name, index);
  return columns;
}
