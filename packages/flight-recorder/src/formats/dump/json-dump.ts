// PyTorch sorts a JSON dump's keys, so `entries` comes first and a cut file loses `pg_config` and `pg_status`.
// `JSON.parse` would reject that file, round the timestamps and build an object for each entry. So this finds
// where each value ends, and parses only the small ones and the entries whose layout is new.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/FlightRecorder.hpp
import { DiagError, isDiagError } from "@diag/calls";
import { decodeText } from "@diag/io";
import type { Dump } from "../../model/dump.ts";
import type { DumpBuilder, EntryNumbers, EntryTemplate } from "./dump-builder.ts";
import { isRecord } from "./dump-fields.ts";
import type { DumpFormat } from "./dump-format.ts";
import { type Bounds, EntryLayouts } from "./entry-layouts.ts";

const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const SPACE = 0x20;
const NUMBER_SIGNS: readonly number[] = [...new TextEncoder().encode("+-.eE")];
// pg_config.NAME.ranks, in which every dump spells out the whole world.
const RANK_LIST_DEPTH = 2;
const SHARED_TEXT_BYTES = 1024;
// Seconds since 1970, times 10^9, are still exact in a double.
const FINE_DIGITS = 9;

export const JSON_DUMP: DumpFormat = {
  name: "a flight-recorder dump in JSON",
  recognise: ({ text }) => /^\s*\{.*"(pg_config|collective_seq_id|comm_lib_version|nccl_comm_state)"/s.test(text),
  mayBe: ({ text }) => /^\s*\{/.test(text),
  // PyTorch's own bytes open with the brace, and are read as they are. Any others have been through an editor or a shell.
  read: (bytes, builder) =>
    new JsonDumpReader(bytes[0] === OPEN_OBJECT ? bytes : new TextEncoder().encode(decodeText(bytes)), builder).read(),
};

class JsonDumpReader {
  private offset = 0;
  private entriesClosed = false;
  private readonly topLevel = new Map<string, unknown>();
  private readonly layouts: EntryLayouts;
  private readonly bytes: Uint8Array;
  private readonly builder: DumpBuilder;
  private readonly subject: string;

  constructor(bytes: Uint8Array, builder: DumpBuilder) {
    this.bytes = bytes;
    this.builder = builder;
    this.layouts = new EntryLayouts(this.bytes, builder, (offset, numbers) => this.readNumber(offset, numbers));
    this.subject = builder.subject;
  }

  read(): Dump {
    try {
      this.readItems(OPEN_OBJECT, CLOSE_OBJECT, () => this.readMember());
    } catch (error) {
      if (!isDiagError(error) || error.code === "too_large") throw error;
      return this.builder.finish(Object.fromEntries(this.topLevel), this.entriesClosed, error);
    }
    return this.builder.finish(Object.fromEntries(this.topLevel), true);
  }

  private readItems(open: number, close: number, readItem: () => void): void {
    this.expect(open);
    if (this.peek() !== close) {
      for (readItem(); this.peek() === COMMA; readItem()) this.offset++;
    }
    this.expect(close);
  }

  private readKey(): string {
    if (this.peek() !== QUOTE) throw this.malformed();
    const key = String(this.parse(this.scanValue()));
    this.expect(COLON);
    return key;
  }

  private readMember(): void {
    const key = this.readKey();
    if (key === "entries" && this.peek() === OPEN_LIST) {
      this.readItems(OPEN_LIST, CLOSE_LIST, () => this.readEntry());
      this.entriesClosed = true;
      this.topLevel.set(key, null);
    } else {
      this.topLevel.set(key, this.readValue(key === "pg_config" ? RANK_LIST_DEPTH : 0));
    }
  }

  /** Reads objects down to `depth` member by member, so that a long value in them is parsed only once for all dumps. */
  private readValue(depth: number): unknown {
    if (depth > 0 && this.peek() === OPEN_OBJECT) {
      const members: [string, unknown][] = [];
      this.readItems(OPEN_OBJECT, CLOSE_OBJECT, () => members.push([this.readKey(), this.readValue(depth - 1)]));
      return Object.fromEntries(members);
    }
    const { spellings } = this.builder.interner;
    const known = this.peek() === QUOTE ? spellings.at(this.bytes, this.offset) : undefined;
    if (known) {
      this.offset += known.length;
      return known.text;
    }
    const start = this.offset;
    const value = this.parse(this.scanValue());
    if (typeof value === "string" && value.length > SHARED_TEXT_BYTES)
      spellings.add(this.bytes.subarray(start, this.offset), value);
    return value;
  }

  private readEntry(): void {
    const { layouts, builder } = this;
    this.peek();
    const end = layouts.addExpected(this.offset);
    if (end >= 0) {
      this.offset = end;
      return;
    }
    const bounds = this.scanValue();
    const decode = (text: string): EntryTemplate | undefined => {
      const entry = builder.interner.jsonEntries.get(text, () => {
        const fields = this.parseEntry(bounds);
        // An object lists a key that is a number first, and so not in the order of the file.
        return /^\d+$/.test(Object.keys(fields)[0] ?? "") ? undefined : builder.decode(fields);
      });
      return entry && builder.templateOf(entry);
    };
    if (!layouts.addScanned(bounds, decode)) builder.addFields(this.parseEntry(bounds));
  }

  private parseEntry(bounds: Bounds): Record<string, unknown> {
    const fields = this.parse(bounds);
    if (!isRecord(fields)) throw this.malformed();
    return fields;
  }

  /** Steps over one value. */
  private scanValue(): Bounds {
    this.peek();
    const { bytes } = this;
    const bounds = [this.offset];
    for (let offset = this.offset, depth = 0; offset < bytes.length; offset++) {
      const byte = bytes[offset] ?? 0;
      const closes = byte === CLOSE_OBJECT || byte === CLOSE_LIST;
      if (depth === 0 ? closes || byte === COMMA || byte === COLON : closes && depth === 1) {
        this.offset = offset + depth;
        return [...bounds, this.offset];
      }
      if (byte === QUOTE) offset = this.closingQuote(offset);
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
      else if (closes) depth--;
      else if (depth === 1 && (byte === MINUS || isDigit(byte))) {
        const end = this.numberEnd(offset);
        bounds.push(offset, end);
        offset = end - 1;
      }
    }
    throw this.truncated();
  }

  private closingQuote(opening: number): number {
    const { bytes } = this;
    let offset = opening + 1;
    while (offset < bytes.length && bytes[offset] !== QUOTE) {
      offset += bytes[offset] === BACKSLASH ? 2 : 1;
    }
    return offset;
  }

  private numberEnd(start: number): number {
    let end = start;
    while (isInNumber(this.bytes[end] ?? 0)) end++;
    return end;
  }

  private readNumber(start: number, numbers: EntryNumbers): number {
    const { bytes } = this;
    let end = start;
    while (isDigit(bytes[end] ?? 0)) end++;
    if (end > start && (bytes[end] === COMMA || !isInNumber(bytes[end] ?? 0))) {
      const split = Math.max(start, end - FINE_DIGITS);
      numbers.push(this.digits(start, split) * 10 ** FINE_DIGITS, this.digits(split, end));
      return end;
    }
    end = this.numberEnd(start);
    const value = Number.parseFloat(decodeText(bytes.subarray(start, end)));
    numbers.push(value, 0);
    return Number.isNaN(value) ? -1 : end;
  }

  private digits(start: number, end: number): number {
    let value = 0;
    for (let offset = start; offset < end; offset++) value = 10 * value + (this.bytes[offset] ?? ZERO) - ZERO;
    return value;
  }

  private parse([start]: Bounds): unknown {
    try {
      return JSON.parse(decodeText(this.bytes.subarray(start, this.offset)));
    } catch {
      throw this.malformed();
    }
  }

  /** The next byte that is not white space. */
  private peek(): number {
    for (; this.offset < this.bytes.length; this.offset++) {
      const byte = this.bytes[this.offset] ?? 0;
      if (byte > SPACE) return byte;
    }
    throw this.truncated();
  }

  private expect(byte: number): void {
    if (this.peek() !== byte) throw this.malformed();
    this.offset++;
  }

  private malformed(): DiagError {
    return new DiagError("wrong_format", `${this.subject}: not valid JSON near byte ${this.offset}`);
  }

  private truncated(): DiagError {
    const message = `${this.subject}: the JSON breaks off after ${this.bytes.length} bytes. Was the file cut short?`;
    return new DiagError("truncated", message);
  }
}

function isInNumber(byte: number): boolean {
  return isDigit(byte) || NUMBER_SIGNS.includes(byte);
}

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= NINE;
}
