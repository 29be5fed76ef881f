import { Cell, type CodeRow } from "../../model/code-index.ts";
import { Table } from "../../model/table.ts";
import { Category, UNMATCHED, type Wave } from "../../model/wave.ts";

const [HITS, LATENCY, STALL, IDLE, TAKEN, CATEGORY] = [0, 1, 2, 3, 4, 5];
const WIDTH = 6;

export interface Counters {
  readonly hits: number;
  readonly latency: number;
  readonly stall: number;
  readonly idle: number;
  /** How often the row was a branch that was taken. */
  readonly taken: number;
  /** The highest category among its tokens. */
  readonly category: number;
}

/** Hits, latency, stall and idle time of each row of code, counted as rocprofv3 counts them. */
export class RowCounters {
  readonly #table = new Table(WIDTH);

  /** Returns how many instructions it counted, which are those that are matched to code. */
  add(wave: Wave, rowCount: number): number {
    this.#table.reserve(rowCount);
    const { cells } = this.#table;
    const { time, category, stall, duration, row, length } = wave;
    return countInto(cells, time, category, stall, duration, row, length, wave.header.begin);
  }

  /** For code that has its totals and no waves. */
  takeTotals(rows: readonly CodeRow[]): void {
    this.#table.reserve(rows.length);
    for (const [row, { kind, cells }] of rows.entries()) {
      if (kind === "instruction")
        this.#table.cells.set(cells.slice(Cell.hits, Cell.afterIdle).map(Number), WIDTH * row);
    }
  }

  of(row: number): Counters {
    const [hits = 0, latency = 0, stall = 0, idle = 0, taken = 0, category = 0] =
      row === UNMATCHED ? [] : this.#table.cells.subarray(WIDTH * row, WIDTH * (row + 1));
    return { hits, latency, stall, idle, taken, category };
  }
}

// Apart from its class, a hot loop is compiled sooner and in a fraction of the time.
function countInto(
  cells: Float64Array,
  time: Float64Array,
  category: Uint8Array,
  stall: Int32Array,
  duration: Int32Array,
  row: Int32Array,
  length: number,
  begin: number,
): number {
  let counted = 0;
  let busyUntil = begin;
  for (let index = 0; index < length; index++) {
    const at = WIDTH * (row[index] ?? 0);
    if (at < 0) continue;
    counted++;
    const start = time[index] ?? 0;
    const cycles = duration[index] ?? 0;
    const kind = category[index] ?? 0;
    cells[at + HITS] = (cells[at + HITS] ?? 0) + 1;
    cells[at + LATENCY] = (cells[at + LATENCY] ?? 0) + cycles;
    cells[at + STALL] = (cells[at + STALL] ?? 0) + (stall[index] ?? 0);
    if (start > busyUntil) cells[at + IDLE] = (cells[at + IDLE] ?? 0) + start - busyUntil;
    if (kind === Category.taken) cells[at + TAKEN] = (cells[at + TAKEN] ?? 0) + 1;
    if (kind > (cells[at + CATEGORY] ?? 0)) cells[at + CATEGORY] = kind;
    if (start + cycles > busyUntil) busyUntil = start + cycles;
  }
  return counted;
}
