import type { CodeIndex } from "../../model/code-index.ts";
import { UNMATCHED, type Wave } from "../../model/wave.ts";
import { WaitCharges } from "../waits/wait-charges.ts";
import type { WaitRules } from "../waits/wait-rules.ts";
import { HiddenLatency } from "./hidden-latency.ts";
import { MatrixIdle } from "./matrix-idle.ts";
import { CHUNK } from "./pipes.ts";
import { VectorCycles } from "./vector-cycles.ts";

/** Sums up, for each row of code, the cycles that other waves hid and those that they left exposed. */
export class Exposure {
  readonly hiding: HiddenLatency;
  readonly vectorCycles: VectorCycles;
  readonly matrixIdle: MatrixIdle | undefined;
  readonly charges: WaitCharges;
  /** For each row: its hidden idle, stall and issue cycles. */
  readonly hidden: Float64Array;
  /** The sum over the waves of the square of each wave's exposed cycles, from which their spread follows. */
  readonly exposedSquares: Float64Array;
  /** The exposed cycles of unmatched instructions, by the category of their token. */
  readonly unmatchedExposed = new Float64Array(256);
  readonly unmatchedHits = new Float64Array(256);
  readonly #exposedInWave: Float64Array;
  #busyUntil = 0;

  constructor(code: CodeIndex, gfxip: number, rules: WaitRules, target = "") {
    const { length } = code.rows;
    this.hiding = new HiddenLatency(code);
    this.vectorCycles = new VectorCycles(code);
    this.matrixIdle = MatrixIdle.of(code, target);
    this.charges = new WaitCharges(code, gfxip, rules);
    this.hidden = new Float64Array(3 * length);
    this.exposedSquares = new Float64Array(length);
    this.#exposedInWave = new Float64Array(length);
  }

  /** Returns the exposed cycles of the wave's matched instructions. `hiding` and `matrixIdle` must hold all waves of its SIMD. */
  addWave(wave: Wave): number {
    this.#busyUntil = wave.header.begin;
    this.charges.startWave();
    this.vectorCycles.addWave(wave);
    this.matrixIdle?.measure(wave);
    for (let first = 0; first < wave.length; first += CHUNK)
      this.#addChunk(wave, first, this.hiding.measure(wave, first));
    return this.#closeWave(wave);
  }

  #addChunk(wave: Wave, first: number, hiddenInChunk: Int32Array): void {
    const { time, duration, row: rows } = wave;
    const { hidden, charges } = this;
    const { concerns } = charges;
    const inWave = this.#exposedInWave;
    const end = Math.min(first + CHUNK, wave.length);
    let busyUntil = this.#busyUntil;
    for (let index = first, at = 0; index < end; index++, at += 3) {
      const row = rows[index] ?? 0;
      const idle = hiddenInChunk[at] ?? 0;
      const stall = hiddenInChunk[at + 1] ?? 0;
      const issue = hiddenInChunk[at + 2] ?? 0;
      if (row === UNMATCHED) {
        this.#addUnmatched(wave, index, idle + stall + issue);
        continue;
      }
      const start = time[index] ?? 0;
      const finish = start + (duration[index] ?? 0);
      const exposed = finish - Math.min(start, busyUntil) - (idle + stall + issue);
      if (finish > busyUntil) busyUntil = finish;
      hidden[3 * row] = (hidden[3 * row] ?? 0) + idle;
      hidden[3 * row + 1] = (hidden[3 * row + 1] ?? 0) + stall;
      hidden[3 * row + 2] = (hidden[3 * row + 2] ?? 0) + issue;
      inWave[row] = (inWave[row] ?? 0) + exposed;
      if (concerns[row] === 1) charges.step(row, exposed, start, finish);
    }
    this.#busyUntil = busyUntil;
  }

  /** Goes through the rows of the code, or those of the wave if they are fewer. */
  #closeWave({ row: rows, length }: Wave): number {
    const { exposedSquares } = this;
    const inWave = this.#exposedInWave;
    const isShort = length < inWave.length;
    let total = 0;
    for (let index = 0; index < (isShort ? length : inWave.length); index++) {
      const row = isShort ? (rows[index] ?? 0) : index;
      if (row === UNMATCHED) continue;
      const exposed = inWave[row] ?? 0;
      exposedSquares[row] = (exposedSquares[row] ?? 0) + exposed * exposed;
      inWave[row] = 0;
      total += exposed;
    }
    return total;
  }

  #addUnmatched(wave: Wave, index: number, hidden: number): void {
    const category = wave.category[index] ?? 0;
    const idleFrom = index > 0 ? wave.endOf(index - 1) : wave.header.begin;
    const cycles = wave.endOf(index) - Math.min(wave.time[index] ?? 0, idleFrom);
    this.unmatchedExposed[category] = (this.unmatchedExposed[category] ?? 0) + cycles - hidden;
    this.unmatchedHits[category] = (this.unmatchedHits[category] ?? 0) + 1;
  }
}
