// The inner loops of reading and writing JSON. In WebAssembly they run at full speed from the first call, where
// JavaScript would spend as long on compiling as on a million instructions.
import type { Table } from "../../model/table.ts";
import { instantiate, type WasmMemory } from "../../model/wasm-module.ts";

interface Exports extends WasmMemory {
  readonly stoppedAt: { readonly value: number };
  format(
    cells: number,
    rows: number,
    width: number,
    columns: number,
    columnCount: number,
    rowGap: number,
    cellGap: number,
    out: number,
  ): number;
  parse(text: number, cells: number, width: number, optional: number, maxRows: number): number;
}

// The memory holds the cells, then the column numbers, then the text. A cell takes under 48 bytes of text.
const MAX_CELLS = 2 ** 14;
const COLUMNS_AT = 8 * MAX_CELLS;
const TEXT_AT = COLUMNS_AT + 256;
const PARSE_BYTES = { first: 2 ** 12, most: 2 ** 15 };

let loaded: { exports: Exports; bytes: Uint8Array; cells: Float64Array; words: Int32Array } | undefined;

function kernel(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  const exports = instantiate<Exports>("json-rows");
  const { buffer } = exports.memory;
  loaded = { exports, bytes: new Uint8Array(buffer), cells: new Float64Array(buffer), words: new Int32Array(buffer) };
  return loaded;
}

/** The lengths of the line break and indent before a row and before a value. At most 16; 0 for compact text. */
export interface Gaps {
  readonly row: number;
  readonly cell: number;
}

/** The rows as JSON, each after a comma, in pieces that are valid until the next. No value may be beyond 2^53. */
export function* formatRows(table: Table, columns: readonly number[], gaps: Gaps): Generator<Uint8Array> {
  const { exports, bytes, cells, words } = kernel();
  const { width, length } = table;
  const step = Math.floor(MAX_CELLS / width);
  for (let first = 0; first < length; first += step) {
    const rows = Math.min(step, length - first);
    cells.set(table.cells.subarray(first * width, (first + rows) * width));
    words.set(columns, COLUMNS_AT / 4);
    yield bytes.subarray(
      TEXT_AT,
      exports.format(0, rows, width, COLUMNS_AT, columns.length, gaps.row, gaps.cell, TEXT_AT),
    );
  }
}

export type NumberColumn = Float64Array | Int32Array | Uint8Array;

/** As `formatRows`, for the first `length` entries of separate columns. */
export function* formatColumns(columns: readonly NumberColumn[], length: number, gaps: Gaps): Generator<Uint8Array> {
  const { exports, bytes, cells, words } = kernel();
  const step = Math.floor(MAX_CELLS / columns.length);
  for (let first = 0; first < length; first += step) {
    const rows = Math.min(step, length - first);
    // To the kernel, these are rows of one cell whose columns lie far apart.
    for (const [index, column] of columns.entries()) {
      cells.set(column.subarray(first, first + rows), index * step);
      words[COLUMNS_AT / 4 + index] = index * step;
    }
    yield bytes.subarray(TEXT_AT, exports.format(0, rows, 1, COLUMNS_AT, columns.length, gaps.row, gaps.cell, TEXT_AT));
  }
}

/**
 * Appends the plain rows that start at `position`, until the table has `maxRows`, and returns where the next row
 * starts. A plain row is natural numbers of up to 15 digits, from `minWidth` to the table's width, and a comma.
 */
export function parsePlainRows(
  text: Uint8Array,
  position: number,
  table: Table,
  minWidth: number,
  maxRows: number,
): number {
  const { exports, bytes, cells } = kernel();
  const { width } = table;
  // Pieces start smaller, so that little is copied in vain where the rows are not plain.
  for (let at = position, size = PARSE_BYTES.first; ; size = Math.min(8 * size, PARSE_BYTES.most)) {
    const piece = text.subarray(at, at + size);
    bytes.set(piece, TEXT_AT);
    bytes[TEXT_AT + piece.length] = 0;
    const rows = exports.parse(
      TEXT_AT,
      0,
      width,
      width - minWidth,
      Math.min(maxRows - table.length, MAX_CELLS / width - 1),
    );
    table.reserve(table.length + rows);
    table.cells.set(cells.subarray(0, rows * width), table.length * width);
    table.length += rows;
    const taken = exports.stoppedAt.value - TEXT_AT;
    at += taken;
    if (taken < size / 2) return at;
  }
}
