// PyTorch sorts a JSON dump's keys, so `entries` comes first and a cut file loses `pg_config` and `pg_status`.
// `JSON.parse` would reject that file, round the timestamps and build an object for each entry. So this finds
// where each value ends, and parses only the small ones and the entries whose pattern is new.
import { DiagError, isDiagError } from "@diag/errors";
import type { Dump } from "../model/dump.ts";
import { DumpBuilder, type EntryTemplate } from "./dump-builder.ts";
import { isRecord } from "./dump-fields.ts";
import { EntryPatterns } from "./entry-pattern.ts";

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
// Seconds since 1970, times 10^9, are still exact in a double.
const FINE_DIGITS = 9;

export function readJsonDump(bytes: Uint8Array, subject: string): Dump {
  return new JsonDumpReader(bytes, subject).read();
}

class JsonDumpReader {
  private offset = 0;
  private entriesClosed = false;
  private readonly topLevel = new Map<string, unknown>();
  private readonly patterns = new EntryPatterns<EntryTemplate>();
  private readonly bytes: Buffer;
  private readonly builder: DumpBuilder;
  private readonly subject: string;

  constructor(bytes: Uint8Array, subject: string) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.builder = new DumpBuilder(subject);
    this.subject = subject;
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

  private readMember(): void {
    if (this.peek() !== QUOTE) throw this.malformed();
    const key = String(this.parse(this.scanValue()));
    this.expect(COLON);
    if (key === "entries" && this.peek() === OPEN_LIST) {
      this.readItems(OPEN_LIST, CLOSE_LIST, () => this.readEntry());
      this.entriesClosed = true;
      this.topLevel.set(key, null);
    } else {
      this.topLevel.set(key, this.parse(this.scanValue()));
    }
  }

  private readEntry(): void {
    const { patterns, builder } = this;
    const start = this.scanValue();
    let template = patterns.recall();
    if (!template) {
      const fields = this.parse(start);
      if (!isRecord(fields)) throw this.malformed();
      template = builder.decode(fields);
      // A repeated key, or one that is a number, would put the entry's numbers out of order.
      if (template.numberCount !== patterns.numbers.count || /^\d+$/.test(Object.keys(fields)[0] ?? "")) {
        builder.addFields(fields);
        return;
      }
      patterns.learn(template);
    }
    builder.add(template, patterns.numbers);
  }

  /** Steps over one value, noting its pattern and top-level numbers. Gives the offset where it starts. */
  private scanValue(): number {
    this.peek();
    const { bytes, patterns, offset: start } = this;
    patterns.begin();
    let depth = 0;
    let inText = false;
    let escaped = false;
    // Up to three bytes behind a leading 1.
    let symbol = 1;
    for (let offset = start; offset < bytes.length; offset++) {
      const byte = bytes[offset] ?? 0;
      if (inText) {
        if (escaped) escaped = false;
        else if (byte === QUOTE) inText = false;
        else if (byte === BACKSLASH) escaped = true;
      } else if (depth === 0 && (byte === COMMA || byte === COLON || byte === CLOSE_OBJECT || byte === CLOSE_LIST)) {
        return this.endValue(start, offset, symbol);
      } else if (byte === QUOTE) {
        inText = true;
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        depth++;
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (--depth === 0) return this.endValue(start, offset + 1, symbol);
      } else if (depth === 1 && (byte === MINUS || (byte >= ZERO && byte <= NINE))) {
        offset = this.scanNumber(offset) - 1;
        continue;
      }
      symbol = (symbol << 8) | byte;
      if (symbol >= 1 << 24) {
        patterns.push(symbol);
        symbol = 1;
      }
    }
    throw this.truncated();
  }

  private endValue(start: number, end: number, lastSymbol: number): number {
    this.patterns.push(lastSymbol);
    this.offset = end;
    return start;
  }

  /** Notes the number at `start`, and gives the offset after it. */
  private scanNumber(start: number): number {
    const { bytes } = this;
    let end = start;
    let digitsOnly = true;
    for (; end < bytes.length; end++) {
      const byte = bytes[end] ?? 0;
      if (byte >= ZERO && byte <= NINE) continue;
      if (byte <= SPACE || byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_LIST) break;
      digitsOnly = false;
    }
    const split = Math.max(start, end - FINE_DIGITS);
    if (digitsOnly) this.patterns.numbers.push(this.digits(start, split) * 10 ** FINE_DIGITS, this.digits(split, end));
    else this.patterns.numbers.push(Number(bytes.toString("latin1", start, end)), 0);
    return end;
  }

  private digits(start: number, end: number): number {
    let value = 0;
    for (let offset = start; offset < end; offset++) value = 10 * value + (this.bytes[offset] ?? ZERO) - ZERO;
    return value;
  }

  private parse(start: number): unknown {
    try {
      return JSON.parse(this.bytes.toString("utf8", start, this.offset));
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
