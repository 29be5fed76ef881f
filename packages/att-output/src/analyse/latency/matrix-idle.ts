// A kernel that lives on MFMAs loses time only while the matrix pipe rests. Its waves take turns on purpose, so most of
// their stalls cost nothing, and a wave at a barrier only waits for the others. Each idle cycle of a SIMD's pipe is
// shared among its waves that are not at a barrier, or among all if there is none:
//
//   wave A    mfma     mfma     barrier    barrier    barrier   ds_read
//   wave B    barrier  barrier  ds_write   s_waitcnt  barrier   v_add
//   pipe      busy     busy     idle       idle       idle      idle
//   counts    -        -        ds_write   s_waitcnt  barriers  half each
import { at } from "@diag/stats";
import { matrixCycles } from "../../model/architectures.ts";
import type { CodeIndex } from "../../model/code-index.ts";
import { classify } from "../../model/isa.ts";
import { UNMATCHED, type Wave } from "../../model/wave.ts";

/** The times at which stretches of one kind start and end. */
class Stretches {
  readonly starts: number[] = [];
  readonly ends: number[] = [];

  add(start: number, end: number): void {
    if (this.ends.at(-1) === start) this.ends[this.ends.length - 1] = end;
    else if (end > start) {
      this.starts.push(start);
      this.ends.push(end);
    }
  }

  /** How many hold each time. The times must not fall. */
  counter(): (time: number) => number {
    const [starts, ends] = [Float64Array.from(this.starts).sort(), Float64Array.from(this.ends).sort()];
    let [started, ended] = [0, 0];
    return (time) => {
      while ((starts[started] ?? Infinity) <= time) started++;
      while ((ends[ended] ?? Infinity) <= time) ended++;
      return started - ended;
    };
  }
}

/** What a cycle counts for one wave, from each of `times` to the next. */
interface Weights {
  readonly times: Float64Array;
  readonly running: Float64Array;
  readonly atBarrier: Float64Array;
}

/** Works on one SIMD at a time: `clear`, add all of its waves, then `measure` each. */
export class MatrixIdle {
  /** For each row: its part of the cycles in which the matrix pipe was idle. */
  readonly cycles: Float64Array;
  readonly #pipeCycles: Uint8Array;
  readonly #isBarrier: Uint8Array;
  #busy = new Stretches();
  #resident = new Stretches();
  #atBarrier = new Stretches();
  #weights: Weights | undefined;

  /** Nothing for code without MFMAs. */
  static of({ rows }: CodeIndex, target: string): MatrixIdle | undefined {
    const pipeCycles = Uint8Array.from(rows, ({ isa }) => (isa.includes("mfma") ? matrixCycles(isa, target) : 0));
    if (!pipeCycles.some(Boolean)) return undefined;
    return new MatrixIdle(
      pipeCycles,
      Uint8Array.from(rows, ({ isa }) => Number(classify(isa) === "barrier")),
    );
  }

  private constructor(pipeCycles: Uint8Array, isBarrier: Uint8Array) {
    this.cycles = new Float64Array(pipeCycles.length);
    this.#pipeCycles = pipeCycles;
    this.#isBarrier = isBarrier;
  }

  clear(): void {
    [this.#busy, this.#resident, this.#atBarrier] = [new Stretches(), new Stretches(), new Stretches()];
    this.#weights = undefined;
  }

  addWave(wave: Wave): void {
    let [from, busyUntil] = [wave.header.begin, -Infinity];
    for (let index = 0; index < wave.length; index++) {
      const row = wave.row[index] ?? UNMATCHED;
      const until = Math.max(from, wave.endOf(index));
      const held = this.#pipeCycles[row] ?? 0;
      if (held > 0) {
        const start = Math.max(busyUntil, (wave.time[index] ?? 0) + (wave.stall[index] ?? 0));
        busyUntil = start + held;
        this.#busy.add(start, busyUntil);
      } else if (this.#isBarrier[row] === 1) this.#atBarrier.add(from, until);
      from = until;
    }
    this.#resident.add(wave.header.begin, from);
  }

  measure(wave: Wave): void {
    this.#weights ??= this.#weigh();
    const { times, running, atBarrier } = this.#weights;
    let from = wave.header.begin;
    let step = lastAtOrBefore(times, from);
    for (let index = 0; index < wave.length; index++) {
      const row = wave.row[index] ?? UNMATCHED;
      const weights = this.#isBarrier[row] === 1 ? atBarrier : running;
      let cycles = 0;
      for (const until = wave.endOf(index); from < until; ) {
        while ((times[step + 1] ?? Infinity) <= from) step++;
        const next = Math.min(until, times[step + 1] ?? Infinity);
        cycles += (next - from) * (weights[step] ?? 0);
        from = next;
      }
      if (row !== UNMATCHED) this.cycles[row] = (this.cycles[row] ?? 0) + cycles;
    }
  }

  #weigh(): Weights {
    const kinds = [this.#busy, this.#resident, this.#atBarrier];
    const times = Float64Array.from(
      ([] as number[]).concat(...kinds.flatMap(({ starts, ends }) => [starts, ends])),
    ).sort();
    const [busyAt, residentAt, waitingAt] = [this.#busy.counter(), this.#resident.counter(), this.#atBarrier.counter()];
    const [running, atBarrier] = [new Float64Array(times.length), new Float64Array(times.length)];
    for (const [step, time] of times.entries()) {
      if (busyAt(time) > 0) continue;
      const waiting = waitingAt(time);
      const others = residentAt(time) - waiting;
      if (others > 0) running[step] = 1 / others;
      else if (waiting > 0) atBarrier[step] = 1 / waiting;
    }
    return { times, running, atBarrier };
  }
}

function lastAtOrBefore(times: Float64Array, time: number): number {
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (at(times, middle) > time) high = middle;
    else low = middle;
  }
  return low;
}
