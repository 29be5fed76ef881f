// JSON.parse rounds 64-bit integers, reorders numeric keys and makes an array for each instruction.
// This scanner does none of that: it reads rows of integers straight from bytes into a table.
import { DiagError } from "@diag/calls";
import { bytesOf, decodeText, type Source } from "@diag/io";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { type Int64, toInt64 } from "../../model/int64.ts";
import { Decimal, type JsonValue, toPlain } from "../../model/json-value.ts";
import type { Table } from "../../model/table.ts";
import { MAX_JSON_BYTES } from "./limits.ts";
import { parsePlainRows } from "./rows-kernel.ts";

const QUOTE = 0x22;
const COMMA = 0x2c;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

// Real files nest under ten levels, and the stack holds thousands.
const MAX_DEPTH = 200;
const MAX_KEY_BYTES = 12;
const MAX_LITERAL_BYTES = 64;
const LITERAL = /^(?:true|false|null|-?\d+(\.\d+)?([eE][+-]?\d+)?)/;
const NUMBER_GOES_ON = [...".eE"].map((character) => character.charCodeAt(0));
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });
const KEYWORDS = new Map<string, JsonValue>(Object.entries({ true: true, false: false, null: null }));

export interface RowRules {
  /** Gives the cells of a row that is a single integer. Without it, such a row is an error. */
  readonly unpack?: (packed: Int64) => Int64[];
  /** A shorter row is an error. Default: the table's width. Further values are ignored, and missing ones are 0. */
  readonly minWidth?: number;
  /** Called when the table has this many rows, after which it is emptied. */
  readonly batch?: { readonly rows: number; take(table: Table): void };
}

export class JsonScanner {
  readonly #bytes: Uint8Array;
  readonly #subject: string;
  position = 0;

  /** `subject` opens every error message. */
  constructor(bytes: Uint8Array, subject: string) {
    this.#bytes = getBOMEncoding(bytes) ? new TextEncoder().encode(decodeText(bytes)) : bytes;
    this.#subject = subject;
  }

  atEnd(): boolean {
    return this.#peek() === undefined;
  }

  expectEnd(): void {
    if (!this.atEnd()) throw this.#unexpected("the end of the JSON");
  }

  /** Reads an object. `visit` must consume each key's value, or return false to stop there. */
  object(visit: (key: string) => unknown): void {
    this.#expect(OPEN_OBJECT, "a JSON object");
    if (this.#accept(CLOSE_OBJECT)) return;
    do {
      const key = this.#string();
      this.#expect(COLON, '":"');
      if (visit(key) === false) return;
    } while (this.#accept(COMMA));
    this.#expect(CLOSE_OBJECT, '"," or "}"');
  }

  /** Reads an object into plain values for zod, except that each key in `bulk` is consumed by its own function. */
  fields(bulk: Readonly<Record<string, () => unknown>>): Record<string, unknown> {
    const entries: [string, unknown][] = [];
    this.object((key) => {
      if (Object.hasOwn(bulk, key)) bulk[key]?.();
      else entries.push([key, toPlain(this.value())]);
    });
    return Object.fromEntries(entries);
  }

  value(depth = 0): JsonValue {
    if (depth > MAX_DEPTH) throw new DiagError("too_large", `${this.#subject}: nested over ${MAX_DEPTH} levels deep`);
    const first = this.#peek();
    if (first === QUOTE) return this.#string();
    if (first === OPEN_OBJECT) {
      const fields = new Map<string, JsonValue>();
      this.object((key) => fields.set(key, this.value(depth + 1)));
      return fields;
    }
    if (!this.#accept(OPEN_ARRAY)) return this.#literal();
    const items: JsonValue[] = [];
    if (this.#accept(CLOSE_ARRAY)) return items;
    do items.push(this.value(depth + 1));
    while (this.#accept(COMMA));
    this.#expect(CLOSE_ARRAY, '"," or "]"');
    return items;
  }

  /** Passes over a value. Inside an array or object, only the brackets and strings are checked. */
  skip(): void {
    const first = this.#peek();
    if (first !== OPEN_ARRAY && first !== OPEN_OBJECT) {
      this.value();
      return;
    }
    const bytes = this.#bytes;
    let depth = 0;
    for (let at = this.position; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0;
      if (byte === QUOTE) at = this.#closingQuote(at);
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
      else if ((byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) && --depth === 0) {
        this.position = at + 1;
        return;
      }
    }
    throw this.#cutShort();
  }

  /** Consumes the next value if it is `null`. */
  acceptNull(): boolean {
    return this.#peek() === "n".charCodeAt(0) && this.value() === null;
  }

  /** An integer, which may be written as a string of digits. */
  integer(): Int64 {
    const start = this.position;
    const value = this.value();
    if (typeof value === "number" || typeof value === "bigint") return value;
    if (typeof value === "string" && /^-?\d{1,20}$/.test(value)) return toInt64(BigInt(value));
    if (value instanceof Decimal && Number.isSafeInteger(Number(value.text))) return Number(value.text);
    this.position = start;
    throw this.#unexpected("an integer");
  }

  /** Fills `table` from an array of arrays of integers. rocprofv3 writes `null` for an empty one. */
  rows(table: Table, { minWidth = table.width, unpack, batch }: RowRules = {}): Table {
    table.reset();
    if (this.acceptNull()) return table;
    this.#expect(OPEN_ARRAY, "an array of rows");
    if (this.#accept(CLOSE_ARRAY)) return table;
    do {
      this.position = parsePlainRows(this.#bytes, this.position, table, minWidth, (batch?.rows ?? Infinity) - 1);
      if (unpack && this.#peek() !== OPEN_ARRAY) table.push(unpack(this.integer()));
      else this.#anyRow(table, minWidth);
      if (table.length === batch?.rows) {
        batch.take(table);
        table.reset();
      }
    } while (this.#accept(COMMA));
    this.#expect(CLOSE_ARRAY, '"," or "]"');
    return table;
  }

  #anyRow(table: Table, minWidth: number): void {
    const values: Int64[] = [];
    this.#expect(OPEN_ARRAY, "a row");
    const start = this.position;
    if (this.#peek() !== CLOSE_ARRAY) {
      do {
        if (values.length < table.width) values.push(this.integer());
        else this.skip();
      } while (this.#accept(COMMA));
    }
    this.#expect(CLOSE_ARRAY, '"," or "]"');
    if (values.length < minWidth) {
      const found = `the row at byte ${start} has ${values.length} values, and needs ${minWidth}`;
      throw new DiagError("wrong_format", `${this.#subject}: ${found}`);
    }
    table.push(values);
  }

  #literal(): JsonValue {
    const bytes = this.#bytes;
    let at = this.position;
    let natural = 0;
    for (let byte = bytes[at] ?? 0; byte >= ZERO && byte <= NINE; byte = bytes[++at] ?? 0)
      natural = natural * 10 + (byte - ZERO);
    const isPlain = at > this.position && Number.isSafeInteger(natural) && !NUMBER_GOES_ON.includes(bytes[at] ?? 0);
    if (!isPlain) return this.#rareLiteral();
    this.position = at;
    return natural;
  }

  #rareLiteral(): JsonValue {
    const match = LITERAL.exec(UTF8.decode(this.#bytes.subarray(this.position, this.position + MAX_LITERAL_BYTES)));
    if (!match) throw this.#unexpected("a JSON value");
    const [text, fraction, exponent] = match;
    this.position += text.length;
    const keyword = KEYWORDS.get(text);
    if (keyword !== undefined) return keyword;
    if (fraction || exponent) return new Decimal(text);
    return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
  }

  #string(): string {
    if (this.#peek() !== QUOTE) throw this.#unexpected("a string");
    const end = this.#closingQuote(this.position);
    let text = textIn(this.#bytes, this.position + 1, end);
    try {
      if (text.includes("\\")) text = JSON.parse(`"${text}"`);
    } catch {
      throw this.#unexpected("a string with valid escapes");
    }
    this.position = end + 1;
    return text;
  }

  #closingQuote(opening: number): number {
    const bytes = this.#bytes;
    for (let at = opening + 1; at < bytes.length; at += bytes[at] === BACKSLASH ? 2 : 1) {
      if (bytes[at] === QUOTE) return at;
    }
    throw this.#cutShort();
  }

  #skipSpace(): number {
    while (this.position < this.#bytes.length && isSpace(this.#bytes[this.position] ?? 0)) this.position++;
    return this.position;
  }

  #peek(): number | undefined {
    return this.#bytes[this.#skipSpace()];
  }

  #accept(byte: number): boolean {
    const found = this.#peek() === byte;
    if (found) this.position++;
    return found;
  }

  #expect(byte: number, expected: string): void {
    if (!this.#accept(byte)) throw this.#unexpected(expected);
  }

  #unexpected(expected: string): DiagError {
    if (this.atEnd()) return this.#cutShort();
    return new DiagError("wrong_format", `${this.#subject}: expected ${expected} at byte ${this.position}`);
  }

  #cutShort(): DiagError {
    if (this.#bytes.every(isSpace)) return new DiagError("empty_file", `${this.#subject}: the file is empty`);
    return new DiagError("truncated", `${this.#subject}: the JSON ends early. Was the copy cut short?`);
  }
}

/** A whole document. */
export function parseLossless(bytes: Uint8Array, subject: string): JsonValue {
  const scanner = new JsonScanner(bytes, subject);
  const value = scanner.value();
  scanner.expectEnd();
  return value;
}

export function readLossless(file: Source): JsonValue {
  return parseLossless(bytesOf(file, MAX_JSON_BYTES), file.path);
}

/** Most strings are keys of a few ASCII letters, for which a call to the decoder costs more than this loop. */
function textIn(bytes: Uint8Array, start: number, end: number): string {
  let text = "";
  for (let at = start; at < end; at++) {
    const byte = bytes[at] ?? 0;
    if (byte > 0x7f || end - start > MAX_KEY_BYTES) return UTF8.decode(bytes.subarray(start, end));
    text += String.fromCharCode(byte);
  }
  return text;
}

function isSpace(byte: number): boolean {
  return byte <= 0x20 && (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09);
}
