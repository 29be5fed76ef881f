import type { CodeIndex } from "../../model/code-index.ts";
import { classify } from "../../model/isa.ts";
import { Category, type Wave } from "../../model/wave.ts";

const PAGE_CYCLES = 2 ** 14;
// As in the viewer's rules, a matrix instruction holds the vector pipe for this part of its cycles.
const MATRIX_SHARE = 0.75;

/**
 * Counts the cycles in which a SIMD had any vector instruction under way. The viewer's rules queue those that
 * overlap, which can add up to more cycles than there are.
 */
export class VectorCycles {
  total = 0;
  /** A bit for each cycle, by the number of the page. */
  readonly #pages = new Map<number, Int32Array>();
  readonly #isMatrix: Uint8Array;

  constructor({ rows }: CodeIndex) {
    this.#isMatrix = Uint8Array.from(rows, ({ isa }) => Number(classify(isa) === "matrix"));
  }

  addWave({ time, stall, duration, category, row, length, header }: Wave): void {
    let [pageNumber, page]: [number, Int32Array] = [Number.NaN, new Int32Array()];
    let total = 0;
    for (let index = 0; index < length; index++) {
      if (category[index] !== Category.valu) continue;
      const issued = (time[index] ?? 0) + (stall[index] ?? 0);
      const cycles = (duration[index] ?? 0) - (stall[index] ?? 0);
      const held = this.#isMatrix[row[index] ?? 0] === 1 ? Math.floor(MATRIX_SHARE * cycles) : cycles;
      const end = Math.min(issued + held, header.end, Number.MAX_SAFE_INTEGER);
      for (let cycle = Math.max(issued, header.begin, 0); cycle < end; ) {
        const wanted = Math.floor(cycle / PAGE_CYCLES);
        if (wanted !== pageNumber) [pageNumber, page] = [wanted, this.#page(wanted)];
        const at = cycle - wanted * PAGE_CYCLES;
        const bits = Math.min(32 - (at & 31), end - cycle);
        const mask = (-1 >>> (32 - bits)) << (at & 31);
        const word = page[at >> 5] ?? 0;
        total += bits;
        for (let taken = word & mask; taken !== 0; taken &= taken - 1) total--;
        page[at >> 5] = word | mask;
        cycle += bits;
      }
    }
    this.total += total;
  }

  endSimd(): void {
    this.#pages.clear();
  }

  #page(pageNumber: number): Int32Array {
    const page = this.#pages.get(pageNumber) ?? new Int32Array(PAGE_CYCLES / 32);
    this.#pages.set(pageNumber, page);
    return page;
  }
}
