import type { TableKind } from "../records.ts";
import type { Table } from "../table.ts";
import type { Spool } from "./spool.ts";
import { SpooledTable } from "./spooled-table.ts";

/** The tabular records of a run, by shader engine and kind. Engines keep the order in which they first came. */
export class EngineTables {
  readonly #spool: Spool;
  readonly #byEngine = new Map<number, Map<TableKind, SpooledTable>>();

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  get engines(): number[] {
    return [...this.#byEngine.keys()];
  }

  addEngine(se: number): Map<TableKind, SpooledTable> {
    const tables = this.#byEngine.get(se) ?? new Map<TableKind, SpooledTable>();
    this.#byEngine.set(se, tables);
    return tables;
  }

  append(se: number, kind: TableKind, table: Table): void {
    const stored = this.get(se, kind);
    stored.append(table);
    this.addEngine(se).set(kind, stored);
  }

  get(se: number, kind: TableKind): SpooledTable {
    return this.#byEngine.get(se)?.get(kind) ?? new SpooledTable(this.#spool);
  }

  /** Removes the rows of one kind, and returns them. */
  take(se: number, kind: TableKind): SpooledTable {
    const stored = this.get(se, kind);
    this.#byEngine.get(se)?.delete(kind);
    return stored;
  }
}
