import type { Int64 } from "./int64.ts";

/** Rows of integers in one typed array. The rare value beyond 2^53 is NaN there, and is kept in `wide`. */
export class Table {
  readonly width: number;
  readonly wide = new Map<number, bigint>();
  cells: Float64Array;
  length = 0;

  constructor(width: number) {
    this.width = width;
    this.cells = new Float64Array(16 * width);
  }

  /** The nearest double. */
  get(row: number, column: number): number {
    const value = this.cells[row * this.width + column] ?? 0;
    return Number.isNaN(value) ? Number(this.exact(row, column)) : value;
  }

  exact(row: number, column: number): Int64 {
    const index = row * this.width + column;
    const value = this.cells[index] ?? 0;
    return Number.isNaN(value) ? (this.wide.get(index) ?? 0) : value;
  }

  row(row: number): Int64[] {
    return Array.from({ length: this.width }, (_, column) => this.exact(row, column));
  }

  set(row: number, column: number, value: Int64): void {
    const index = row * this.width + column;
    if (typeof value === "bigint") this.wide.set(index, value);
    this.cells[index] = typeof value === "bigint" ? Number.NaN : value;
  }

  /** Appends a row. Missing columns are 0. */
  push(values: readonly Int64[]): void {
    this.reserve(this.length + 1);
    for (let column = 0; column < this.width; column++) this.set(this.length, column, values[column] ?? 0);
    this.length++;
  }

  reserve(rows: number): void {
    if (rows * this.width <= this.cells.length) return;
    const cells = new Float64Array(Math.max(rows * this.width, 2 * this.cells.length));
    cells.set(this.cells);
    this.cells = cells;
  }

  /** Empties the table, and makes room for `length` rows that the caller will fill. */
  reset(length = 0): this {
    this.reserve(length);
    this.length = length;
    if (this.wide.size > 0) this.wide.clear();
    return this;
  }
}
