import { type CodeIndex, NO_PC } from "./code-index.ts";
import { UNMATCHED, type Wave } from "./wave.ts";

/** The ids of the rows in `code.json`. Rows that the index lacked are numbered on, as waves first use them. */
export class LineNumbers {
  readonly #code: CodeIndex;
  readonly #byRow: number[];
  #next: number;
  #ofWave = new Float64Array();
  #unmatched: number | undefined;
  /** The rows to append to `code.json`, by line. `UNMATCHED` is the blank row for unmatched instructions. */
  readonly added: number[] = [];

  /** With `compat`, new numbers may repeat those of labels and short rows, as in AMD's Python writer. */
  constructor(code: CodeIndex, compat = false) {
    const { rows } = code.document;
    this.#code = code;
    this.#byRow = rows.map((row) => row.line);
    const counted = compat ? rows.filter((row) => row.kind === "instruction") : rows;
    this.#next = counted.reduce((most, row) => Math.max(most, row.line), 0) + 1;
    this.#unmatched = rows[code.find(NO_PC) ?? -1]?.line;
  }

  /** Numbers the rows that were added to the index since the last call. */
  numberNewRows(): void {
    while (this.#byRow.length < this.#code.rows.length) {
      this.added.push(this.#byRow.length);
      this.#byRow.push(this.#next++);
    }
  }

  /** Numbers the blank row, if this is the first wave to need it. */
  numberUnmatched(wave: Wave): void {
    if (this.#unmatched !== undefined || wave.countUnmatched() === 0) return;
    this.added.push(UNMATCHED);
    this.#unmatched = this.#next++;
  }

  /** The line of each instruction. Valid until the next call. */
  ofWave({ row, length }: Wave): Float64Array {
    if (length > this.#ofWave.length) this.#ofWave = new Float64Array(row.length);
    lookUp(row, length, this.#byRow, this.of(UNMATCHED), this.#ofWave);
    return this.#ofWave;
  }

  of(row: number): number {
    return (row === UNMATCHED ? this.#unmatched : this.#byRow[row]) ?? 0;
  }
}

// Apart from its class, a hot loop is compiled sooner and in a fraction of the time.
function lookUp(
  rows: Int32Array,
  length: number,
  byRow: readonly number[],
  unmatched: number,
  lines: Float64Array,
): void {
  for (let index = 0; index < length; index++) {
    const row = rows[index] ?? 0;
    lines[index] = row === UNMATCHED ? unmatched : (byRow[row] ?? 0);
  }
}
