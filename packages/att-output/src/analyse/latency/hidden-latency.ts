// A stall costs little if another wave keeps the SIMD busy meanwhile. These are the rules of ROCprof Compute Viewer:
// an instruction's idle, stall and issue windows are hidden where they overlap the better of two sets of pipes.

import { DiagError } from "@diag/calls";
import { at } from "@diag/stats";
import type { CodeIndex } from "../../model/code-index.ts";
import { classify } from "../../model/isa.ts";
import { COLUMNS } from "../../model/records.ts";
import type { Table } from "../../model/table.ts";
import { instantiate, type WasmMemory } from "../../model/wasm-module.ts";
import { Category, type Wave } from "../../model/wave.ts";
import { At, CHUNK, PAGE_BYTES, PAGE_CYCLES, Pipe, Pipes } from "./pipes.ts";

const PIPE_BY_CATEGORY: Readonly<Record<number, number>> = {
  [Category.valu]: Pipe.valu,
  [Category.lds]: Pipe.memory,
  [Category.vmem]: Pipe.memory,
  [Category.flat]: Pipe.memory,
  [Category.salu]: Pipe.scalar,
  [Category.smem]: Pipe.scalar,
};

// In the order of `Pipe`: the two sets that may hide an instruction, then those that may hide its issue too.
const HIDING_SETS = [
  [Pipes.valu, Pipes.matrix, Pipes.none, Pipes.none],
  [Pipes.valu, Pipes.matrix, Pipes.none, Pipes.matrix],
  [Pipes.math, Pipes.memory, Pipes.math, Pipes.none],
  [Pipes.vector, Pipes.scalar, Pipes.vector, Pipes.none],
  [Pipes.all, Pipes.none, Pipes.all, Pipes.none],
];

// 1 GiB of pages: about a second in which one SIMD never rests.
const MAX_PAGES = 2 ** 17;
const WASM_PAGE_BYTES = 2 ** 16;

interface Exports extends WasmMemory {
  setStretch(from: number, cycles: number, page: number): void;
  occupy(pipe: number, time: number, cycles: number): void;
  addInstructions(count: number): void;
  measureInstructions(count: number, previousEnd: number): void;
}

/** Works on one SIMD at a time: `clear`, add all of its waves, then `measure` each. */
export class HiddenLatency {
  readonly #wasm: Exports;
  readonly #firstPage: number;
  /** The address of each page in which a pipe is busy, by its first cycle. */
  readonly #pages = new Map<number, number>();
  #sortedStarts: Float64Array | undefined;
  #columns: Columns;

  constructor({ rows }: CodeIndex) {
    const host = { seek: (time: number, creates: number) => this.#seek(time, creates === 1) };
    this.#wasm = instantiate<Exports>("busy-pipes", { host });
    this.#columns = columnsIn(this.#wasm.memory.buffer);
    this.#firstPage = At.isMatrix + 32 * Math.ceil((rows.length + 1) / 32);
    const bytes = this.#reserve(this.#firstPage);
    for (let category = 0; category < 256; category++)
      bytes[At.pipeByCategory + category] = PIPE_BY_CATEGORY[category] ?? Pipe.none;
    bytes.set(HIDING_SETS.flat(), At.sets);
    for (let word = 0; word < 4 * (Pipes.all + 1); word++) {
      const [set, pipe] = [word >> 2, word & 3];
      if (set & (1 << pipe)) bytes.fill(0xff, At.masks + 8 * word, At.masks + 8 * (word + 1));
    }
    for (const [row, { isa }] of rows.entries()) bytes[At.isMatrix + 1 + row] = Number(classify(isa) === "matrix");
  }

  clear(): void {
    const { bytes } = this.#columns;
    bytes
      .fill(0, At.totals, At.pipeByCategory)
      .fill(0, this.#firstPage, this.#firstPage + this.#pages.size * PAGE_BYTES);
    this.#pages.clear();
    this.#sortedStarts = undefined;
    this.#wasm.setStretch(0, 0, 0);
  }

  busyCycles(pipe: number): number {
    return Number(new DataView(this.#wasm.memory.buffer).getBigInt64(At.totals + 24 * pipe, true));
  }

  addWave(wave: Wave): void {
    for (let first = 0; first < wave.length; first += CHUNK) this.#wasm.addInstructions(this.#load(wave, first));
  }

  /** The SIMD shares its memory pipe with a neighbour that is not traced. */
  addOtherSimd(records: Table): void {
    const { time, cycles } = COLUMNS.other_simd;
    for (let row = 0; row < records.length; row++) {
      const start = records.get(row, time);
      if (Number.isSafeInteger(2 * start)) this.#wasm.occupy(Pipe.memory, start, records.get(row, cycles));
    }
  }

  /** The hidden idle, stall and issue cycles of up to `CHUNK` instructions from `first` on. Valid until the next call. */
  measure(wave: Wave, first: number): Int32Array {
    this.#wasm.measureInstructions(this.#load(wave, first), first > 0 ? wave.endOf(first - 1) : wave.header.begin);
    return this.#columns.hidden;
  }

  #load(wave: Wave, first: number): number {
    const end = Math.min(first + CHUNK, wave.length);
    const { time, stall, duration, row, category } = this.#columns;
    time.set(wave.time.subarray(first, end));
    stall.set(wave.stall.subarray(first, end));
    duration.set(wave.duration.subarray(first, end));
    row.set(wave.row.subarray(first, end));
    category.set(wave.category.subarray(first, end));
    return end - first;
  }

  #seek(time: number, creates: boolean): void {
    const start = Math.floor(time / PAGE_CYCLES) * PAGE_CYCLES;
    const page = this.#pages.get(start) ?? (creates ? this.#addPage(start) : 0);
    this.#wasm.setStretch(start, page === 0 ? this.#nextPageStart(start) - start : PAGE_CYCLES, page);
  }

  #addPage(start: number): number {
    if (this.#pages.size === MAX_PAGES) {
      throw new DiagError("too_large", `a SIMD is busy for over ${MAX_PAGES * PAGE_CYCLES} cycles, which is the limit`);
    }
    const page = this.#firstPage + this.#pages.size * PAGE_BYTES;
    this.#reserve(page + PAGE_BYTES);
    this.#pages.set(start, page);
    return page;
  }

  #nextPageStart(time: number): number {
    this.#sortedStarts ??= Float64Array.from(this.#pages.keys()).sort();
    let [low, high] = [0, this.#sortedStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (at(this.#sortedStarts, middle) > time) high = middle;
      else low = middle + 1;
    }
    return this.#sortedStarts[low] ?? 2 ** 60;
  }

  #reserve(bytes: number): Uint8Array {
    const { memory } = this.#wasm;
    if (bytes > memory.buffer.byteLength) {
      memory.grow(Math.ceil((1.5 * bytes - memory.buffer.byteLength) / WASM_PAGE_BYTES));
      this.#columns = columnsIn(memory.buffer);
    }
    return this.#columns.bytes;
  }
}

type Columns = ReturnType<typeof columnsIn>;

function columnsIn(buffer: ArrayBuffer) {
  return {
    bytes: new Uint8Array(buffer),
    time: new Float64Array(buffer, At.time, CHUNK),
    stall: new Int32Array(buffer, At.stall, CHUNK),
    duration: new Int32Array(buffer, At.duration, CHUNK),
    row: new Int32Array(buffer, At.row, CHUNK),
    category: new Uint8Array(buffer, At.category, CHUNK),
    hidden: new Int32Array(buffer, At.hidden, 3 * CHUNK),
  };
}
