import { closeSync, openSync, writeFileSync } from "node:fs";
import { formatColumns, formatRows, type Gaps, type NumberColumn } from "../../formats/json/rows-kernel.ts";
import { Decimal, type JsonValue } from "../../model/json-value.ts";
import type { Table } from "../../model/table.ts";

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

/** An array of arrays of integers, from the first `length` entries of its columns. */
export class Columns {
  readonly columns: readonly NumberColumn[];
  readonly length: number;

  constructor(columns: readonly NumberColumn[], length: number) {
    this.columns = columns;
    this.length = length;
  }
}

/** Compact JSON text, made piece by piece as it is written. */
export class Verbatim {
  readonly pieces: Iterable<string>;

  constructor(pieces: Iterable<string>) {
    this.pieces = pieces;
  }
}

/** Fields that are `undefined` are left out, and a function is called when its turn comes. Use a Map where keys are numeric and their order matters. */
export type Writable =
  | JsonValue
  | Rows
  | Columns
  | Verbatim
  | (() => Writable)
  | readonly Writable[]
  | ReadonlyMap<string | number, Writable>
  | { readonly [key: string]: Writable | undefined };

const BUFFER_BYTES = 2 ** 16;

/** Streams JSON to files, either compact or with the very bytes of Python's `json.dumps(indent=2)`. */
export class JsonOutput {
  readonly #indent: number;
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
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
    if (typeof value === "function") this.#value(value(), depth);
    else if (isScalar(value)) this.#text(scalarText(value));
    else if (Array.isArray(value) && value.length > 0 && value.every(isScalar)) {
      const lineBreak = this.#lineBreak(depth + 1);
      this.#text(`[${lineBreak}${value.map(scalarText).join(`,${lineBreak}`)}${this.#lineBreak(depth)}]`);
    } else if (value instanceof Decimal) this.#text(value.text);
    else if (value instanceof Rows) this.#rows(value, depth);
    else if (value instanceof Columns) this.#columns(value, depth);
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

  #gaps(depth: number): Gaps {
    return { row: this.#lineBreak(depth + 1).length, cell: this.#lineBreak(depth + 2).length };
  }

  #columns({ columns, length }: Columns, depth: number): void {
    let isEmpty = true;
    for (const piece of formatColumns(columns, length, this.#gaps(depth))) {
      if (isEmpty) piece[0] = "[".charCodeAt(0);
      this.#bytes(piece);
      isEmpty = false;
    }
    this.#text(isEmpty ? "[]" : `${this.#lineBreak(depth)}]`);
  }

  #rows({ tables, columns }: Rows, depth: number): void {
    const gaps = this.#gaps(depth);
    let isEmpty = true;
    for (const table of tables) {
      const chosen = columns ?? [...Array(table.width).keys()];
      if (table.wide.size === 0) {
        for (const piece of formatRows(table, chosen, gaps)) {
          if (isEmpty) piece[0] = "[".charCodeAt(0);
          this.#bytes(piece);
          isEmpty = false;
        }
        continue;
      }
      for (let row = 0; row < table.length; row++) {
        this.#text((isEmpty ? "[" : ",") + this.#lineBreak(depth + 1));
        this.#value(
          chosen.map((column) => table.exact(row, column)),
          depth + 1,
        );
        isEmpty = false;
      }
    }
    this.#text(isEmpty ? "[]" : `${this.#lineBreak(depth)}]`);
  }

  #lineBreak(depth: number): string {
    return this.#indent ? `\n${" ".repeat(this.#indent * depth)}` : "";
  }

  #text(ascii: string): void {
    if (this.#used + ascii.length > BUFFER_BYTES) this.#bytes(Buffer.from(ascii, "latin1"));
    else this.#used += this.#buffer.write(ascii, this.#used, "latin1");
  }

  #bytes(bytes: Uint8Array): void {
    if (this.#used + bytes.length > BUFFER_BYTES) this.#flush();
    if (bytes.length > BUFFER_BYTES) writeFileSync(this.#file, bytes);
    else {
      this.#buffer.set(bytes, this.#used);
      this.#used += bytes.length;
    }
  }

  #flush(): void {
    writeFileSync(this.#file, this.#buffer.subarray(0, this.#used));
    this.#used = 0;
  }
}

type Scalar = null | boolean | number | bigint | string;

function isScalar(value: unknown): value is Scalar {
  return value === null || (typeof value !== "object" && typeof value !== "function");
}

function scalarText(value: Scalar): string {
  return typeof value === "string" ? quote(value) : String(value);
}

/** A JSON string in ASCII, as Python writes it. */
function quote(text: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\u007f-\uffff]/g, escapeUnit);
}
