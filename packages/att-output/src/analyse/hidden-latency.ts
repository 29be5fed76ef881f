// A stall costs little if another wave keeps the SIMD busy meanwhile. These are the rules of ROCprof Compute Viewer:
// an instruction's idle, stall and issue windows are hidden where they overlap the better of two sets of pipes.
import type { CodeIndex } from "../model/code-index.ts";
import { classify } from "../model/isa.ts";
import { COLUMNS } from "../model/records.ts";
import type { Table } from "../model/table.ts";
import { Category, type Wave } from "../model/wave.ts";
import { BusyPipes, Pipe, Pipes } from "./busy-pipes.ts";

const NO_PIPE = 4;
const MATRIX_SHARE_OF_VALU = 3 / 4;

const PIPE_BY_CATEGORY = new Uint8Array(256).fill(NO_PIPE);
PIPE_BY_CATEGORY[Category.valu] = Pipe.valu;
for (const category of [Category.lds, Category.vmem, Category.flat]) PIPE_BY_CATEGORY[category] = Pipe.memory;
for (const category of [Category.salu, Category.smem]) PIPE_BY_CATEGORY[category] = Pipe.scalar;

// By an instruction's own pipe: the two sets that may hide it, and those that may hide its issue too.
// The last entry is for waits, branches and the like.
const FIRST_SET = Uint8Array.of(Pipes.valu, Pipes.valu, Pipes.math, Pipes.vector, Pipes.all);
const SECOND_SET = Uint8Array.of(Pipes.matrix, Pipes.matrix, Pipes.memory, Pipes.scalar, 0);
const FIRST_SET_AT_ISSUE = Uint8Array.of(0, 0, Pipes.math, Pipes.vector, Pipes.all);
const SECOND_SET_AT_ISSUE = Uint8Array.of(0, Pipes.matrix, 0, 0, 0);

/** Works on one SIMD at a time: add all of its waves, then measure each instruction. */
export class HiddenLatency {
  readonly pipes = new BusyPipes();
  /** After `measure`: the hidden cycles of each window. */
  idle = 0;
  stall = 0;
  issue = 0;
  /** By row plus one, so that an unmatched instruction has a place too. */
  readonly #isMatrix: Uint8Array;

  constructor(code: CodeIndex) {
    this.#isMatrix = Uint8Array.from([0, ...code.rows.map(({ isa }) => Number(classify(isa) === "matrix"))]);
  }

  addWave(wave: Wave): void {
    const { time, stall, duration, length } = wave;
    for (let index = 0; index < length; index++) {
      const pipe = this.#pipeOf(wave, index);
      if (pipe === NO_PIPE) continue;
      const start = (time[index] ?? 0) + (stall[index] ?? 0);
      const cycles = (duration[index] ?? 0) - (stall[index] ?? 0);
      this.pipes.occupy(pipe, start, cycles);
      if (pipe === Pipe.matrix) this.pipes.occupy(Pipe.valu, start, Math.floor(MATRIX_SHARE_OF_VALU * cycles));
    }
  }

  /** The SIMD shares its memory pipe with a neighbour that is not traced. */
  addOtherSimd(records: Table): void {
    const { time, cycles } = COLUMNS.other_simd;
    for (let row = 0; row < records.length; row++) {
      this.pipes.occupy(Pipe.memory, records.get(row, time), records.get(row, cycles));
    }
  }

  measure(wave: Wave, index: number): void {
    const { pipes } = this;
    const pipe = this.#pipeOf(wave, index);
    const firstSet = FIRST_SET[pipe] ?? 0;
    const secondSet = SECOND_SET[pipe] ?? 0;
    const start = wave.time[index] ?? 0;
    const issued = start + (wave.stall[index] ?? 0);
    const idleFrom = index > 0 ? wave.endOf(index - 1) : wave.header.begin;

    let [idle1, idle2, stall1, stall2, issue1, issue2] = [0, 0, 0, 0, 0, 0];
    if (start > idleFrom) {
      pipes.overlap(idleFrom, start, firstSet, secondSet);
      idle1 = pipes.first;
      idle2 = pipes.second;
    }
    if (issued > start) {
      pipes.overlap(start, issued, firstSet, secondSet);
      stall1 = pipes.first;
      stall2 = pipes.second;
    }
    if (pipe !== Pipe.matrix && (pipe !== Pipe.valu || (pipes.busyCycles[Pipe.matrix] ?? 0) > 0)) {
      pipes.overlap(issued, wave.endOf(index), FIRST_SET_AT_ISSUE[pipe] ?? 0, SECOND_SET_AT_ISSUE[pipe] ?? 0);
      issue1 = pipes.first;
      issue2 = pipes.second;
    }
    const isFirstBetter = idle1 + stall1 + issue1 > idle2 + stall2 + issue2;
    this.idle = isFirstBetter ? idle1 : idle2;
    this.stall = isFirstBetter ? stall1 : stall2;
    this.issue = isFirstBetter ? issue1 : issue2;
  }

  #pipeOf(wave: Wave, index: number): number {
    if (this.#isMatrix[(wave.row[index] ?? 0) + 1] === 1) return Pipe.matrix;
    return PIPE_BY_CATEGORY[wave.category[index] ?? 0] ?? NO_PIPE;
  }
}
