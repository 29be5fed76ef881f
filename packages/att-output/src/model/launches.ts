import { isNoPc, type Pc, PcMap } from "./code-index.ts";
import { COLUMNS } from "./records.ts";
import type { Table } from "./table.ts";

/** Counts the wave starts and ends in occupancy records. */
export class Launches {
  starts = 0;
  ends = 0;
  readonly #byEntry = new PcMap<{ pc: Pc; waves: number }>();
  readonly #entries: { pc: Pc; waves: number }[] = [];

  add(occupancy: Table): void {
    const column = COLUMNS.occupancy;
    for (let row = 0; row < occupancy.length; row++) {
      if (occupancy.get(row, column.start) === 0) this.ends++;
      else
        this.#addStart({
          codeObjectId: occupancy.exact(row, column.codeObjectId),
          address: occupancy.exact(row, column.address),
        });
    }
  }

  /** The kernels' first instructions, those with the most waves first. */
  entryPoints(): Pc[] {
    return this.#entries.toSorted((a, b) => b.waves - a.waves).flatMap(({ pc }) => (isNoPc(pc) ? [] : [pc]));
  }

  #addStart(pc: Pc): void {
    this.starts++;
    const known = this.#byEntry.get(pc.codeObjectId, pc.address);
    if (known) known.waves++;
    else {
      const entry = { pc, waves: 1 };
      this.#byEntry.set(pc, entry);
      this.#entries.push(entry);
    }
  }
}
