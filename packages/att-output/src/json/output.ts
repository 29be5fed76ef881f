import { closeSync, openSync, writeSync } from "node:fs";
import type { Table } from "../model/table.ts";
import { Decimal, type JsonValue } from "./value.ts";

/** An array of arrays of integers, taken from tables as it is written. */
export class Rows {
  readonly tables: Iterable<Table>;
  readonly columns: readonly number[] | undefined;

  /** `columns` picks and orders the columns; by default all are written. */
  constructor(tables: Iterable<Table>, columns?: readonly number[]) {
    this.tables = tables;
    this.columns = columns;
  }
}

/** Compact JSON text, made piece by piece as it is written. */
export class Verbatim {
  readonly pieces: Iterable<string>;

  constructor(pieces: Iterable<string>) {
    this.pieces = pieces;
  }
}

/** Fields that are `undefined` are left out. Use a Map where keys are numeric and their order matters. */
export type Writable =
  | JsonValue
  | Rows
  | Verbatim
  | readonly Writable[]
  | ReadonlyMap<string | number, Writable>
  | { readonly [key: string]: Writable | undefined };

const BUFFER_BYTES = 2 ** 18;
// More than any row of integers takes, however it is indented.
const ROW_MARGIN_BYTES = 2 ** 12;
const [NEWLINE, SPACE, COMMA, ZERO, OPEN, CLOSE] = [0x0a, 0x20, 0x2c, 0x30, 0x5b, 0x5d];

/** Streams JSON to files, either compact or with the very bytes of Python's `json.dumps(indent=2)`. */
export class JsonOutput {
  readonly #indent: number;
  // Always full of spaces past `#used`, so that indenting is only a step forward.
  readonly #buffer = Buffer.alloc(BUFFER_BYTES, SPACE);
  #used = 0;
  #file = -1;

  constructor(style: "compact" | "indented") {
    this.#indent = style === "indented" ? 2 : 0;
  }

  writeFile(path: string, document: Writable): void {
    const file = openSync(path, "w");
    try {
      this.writeTo(file, document);
    } finally {
      closeSync(file);
    }
  }

  writeTo(file: number, document: Writable, ending = ""): void {
    this.#file = file;
    this.#value(document, 0);
    this.#text(ending);
    this.#flush();
  }

  #value(value: Writable, depth: number): void {
    if (typeof value === "string") this.#text(quote(value));
    else if (typeof value !== "object" || value === null) this.#text(String(value));
    else if (value instanceof Decimal) this.#text(value.text);
    else if (value instanceof Rows) this.#rows(value, depth);
    else if (value instanceof Verbatim) for (const piece of value.pieces) this.#text(piece);
    else if (Array.isArray(value)) this.#members("[]", value.entries(), depth);
    else this.#members("{}", value instanceof Map ? value : Object.entries(value), depth);
  }

  #members(brackets: "[]" | "{}", members: Iterable<[string | number, Writable | undefined]>, depth: number): void {
    let isEmpty = true;
    for (const [key, member] of members) {
      if (member === undefined) continue;
      const name = brackets === "{}" ? `${quote(String(key))}:${this.#indent ? " " : ""}` : "";
      this.#text((isEmpty ? brackets.charAt(0) : ",") + this.#lineBreak(depth + 1) + name);
      this.#value(member, depth + 1);
      isEmpty = false;
    }
    this.#text(isEmpty ? brackets : this.#lineBreak(depth) + brackets.charAt(1));
  }

  #rows({ tables, columns }: Rows, depth: number): void {
    let isEmpty = true;
    for (const table of tables) {
      if (table.length === 0) continue;
      this.#text(isEmpty ? "[" : ",");
      this.#table(table, Int32Array.from(columns ?? Array(table.width).keys()), depth + 1);
      isEmpty = false;
    }
    this.#text(isEmpty ? "[]" : `${this.#lineBreak(depth)}]`);
  }

  // In compact style both gaps are 0, and the next byte overwrites each line break.
  #table(table: Table, columns: Int32Array, depth: number): void {
    const buffer = this.#buffer;
    const { cells, width, length } = table;
    const rowGap = this.#lineBreak(depth).length;
    const cellGap = this.#lineBreak(depth + 1).length;
    let at = this.#used;
    for (let row = 0; row < length; row++) {
      if (at > BUFFER_BYTES - ROW_MARGIN_BYTES) {
        this.#used = at;
        this.#flush();
        at = 0;
      }
      if (row > 0) buffer[at++] = COMMA;
      buffer[at] = NEWLINE;
      at += rowGap;
      for (let index = 0; index < columns.length; index++) {
        buffer[at] = index === 0 ? OPEN : COMMA;
        buffer[at + 1] = NEWLINE;
        at += 1 + cellGap;
        const column = columns[index] ?? 0;
        const value = cells[row * width + column] ?? 0;
        if (value >= 0 && value < 2 ** 31) at = writeDigits(buffer, at, value | 0);
        else at += buffer.write(String(table.exact(row, column)), at, "latin1");
      }
      buffer[at] = NEWLINE;
      at += rowGap;
      buffer[at++] = CLOSE;
    }
    this.#used = at;
  }

  #lineBreak(depth: number): string {
    return this.#indent ? `\n${" ".repeat(this.#indent * depth)}` : "";
  }

  #text(ascii: string): void {
    for (let rest = ascii; rest !== ""; ) {
      if (this.#used === BUFFER_BYTES) this.#flush();
      const written = this.#buffer.write(rest, this.#used, "latin1");
      this.#used += written;
      rest = rest.slice(written);
    }
  }

  #flush(): void {
    for (let done = 0; done < this.#used; ) done += writeSync(this.#file, this.#buffer, done, this.#used - done);
    this.#buffer.fill(SPACE, 0, this.#used);
    this.#used = 0;
  }
}

/** A JSON string in ASCII, as Python writes it. */
export function quote(text: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\u007f-\uffff]/g, escapeUnit);
}

function writeDigits(buffer: Buffer, start: number, value: number): number {
  if (value < 10) {
    buffer[start] = ZERO + value;
    return start + 1;
  }
  let end = start + 2;
  for (let limit = 100; value >= limit; limit *= 10) end++;
  for (let at = end - 1, rest = value; at >= start; at--) {
    const tens = (rest / 10) | 0;
    buffer[at] = ZERO + rest - 10 * tens;
    rest = tens;
  }
  return end;
}
