import { Table } from "../table.ts";
import type { Spool } from "./spool.ts";

/** A table of any length, kept in a spool and read back in the pieces that were appended. */
export class SpooledTable implements Iterable<Table> {
  readonly #spool: Spool;
  readonly #pieces: { offset: number; length: number; wide: [number, bigint][] }[] = [];
  #width = 0;
  length = 0;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  append({ cells, width, length, wide }: Table): void {
    if (length === 0) return;
    this.#pieces.push({ offset: this.#spool.append(cells.subarray(0, width * length)), length, wide: [...wide] });
    this.#width = width;
    this.length += length;
  }

  *[Symbol.iterator](): Iterator<Table> {
    const table = new Table(this.#width);
    for (const { offset, length, wide } of this.#pieces) {
      this.#spool.read(offset, table.reset(length).cells.subarray(0, this.#width * length));
      for (const [index, value] of wide) table.wide.set(index, value);
      yield table;
    }
  }

  forEachRow(visit: (table: Table, row: number) => void): void {
    for (const table of this) for (let row = 0; row < table.length; row++) visit(table, row);
  }
}
