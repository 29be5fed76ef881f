import type { CodeIndex } from "../model/code-index.ts";
import { UNMATCHED, type Wave } from "../model/wave.ts";
import { HiddenLatency } from "./hidden-latency.ts";
import type { WaitCharges } from "./wait-charges.ts";

/** Sums up, for each row of code, the cycles that other waves hid and those that they left exposed. */
export class Exposure {
  readonly hiding: HiddenLatency;
  readonly hiddenIdle: Float64Array;
  readonly hiddenStall: Float64Array;
  readonly hiddenIssue: Float64Array;
  /** The sum over the waves of the square of each wave's exposed cycles, from which their spread follows. */
  readonly exposedSquares: Float64Array;
  /** The exposed cycles of unmatched instructions, by the category of their token. */
  readonly unmatchedExposed = new Float64Array(256);
  readonly unmatchedHits = new Float64Array(256);
  readonly #charges: WaitCharges;
  readonly #inWave: Float64Array;
  readonly #lastWaveOfRow: Int32Array;
  readonly #rowsOfWave: Int32Array;
  #waveNumber = 0;

  constructor(code: CodeIndex, charges: WaitCharges) {
    const { length } = code.rows;
    this.hiding = new HiddenLatency(code);
    this.hiddenIdle = new Float64Array(length);
    this.hiddenStall = new Float64Array(length);
    this.hiddenIssue = new Float64Array(length);
    this.exposedSquares = new Float64Array(length);
    this.#charges = charges;
    this.#inWave = new Float64Array(length);
    this.#lastWaveOfRow = new Int32Array(length);
    this.#rowsOfWave = new Int32Array(length);
  }

  /** Returns the exposed cycles of the wave's matched instructions. `hiding` must hold all waves of its SIMD. */
  addWave(wave: Wave): number {
    const { hiding, hiddenIdle, hiddenStall, hiddenIssue } = this;
    const inWave = this.#inWave;
    const waveNumber = ++this.#waveNumber;
    let rowCount = 0;
    let busyUntil = wave.header.begin;
    this.#charges.startWave();
    for (let index = 0; index < wave.length; index++) {
      hiding.measure(wave, index);
      const row = wave.row[index] ?? 0;
      if (row === UNMATCHED) {
        this.#addUnmatched(wave, index);
        continue;
      }
      const end = wave.endOf(index);
      const idle = Math.max((wave.time[index] ?? 0) - busyUntil, 0);
      const exposed = (wave.duration[index] ?? 0) + idle - hiding.idle - hiding.stall - hiding.issue;
      if (end > busyUntil) busyUntil = end;
      hiddenIdle[row] = (hiddenIdle[row] ?? 0) + hiding.idle;
      hiddenStall[row] = (hiddenStall[row] ?? 0) + hiding.stall;
      hiddenIssue[row] = (hiddenIssue[row] ?? 0) + hiding.issue;
      if (this.#lastWaveOfRow[row] !== waveNumber) {
        this.#lastWaveOfRow[row] = waveNumber;
        this.#rowsOfWave[rowCount++] = row;
      }
      inWave[row] = (inWave[row] ?? 0) + exposed;
      this.#charges.step(row, exposed);
    }
    return this.#closeWave(rowCount);
  }

  #closeWave(rowCount: number): number {
    let total = 0;
    for (let index = 0; index < rowCount; index++) {
      const row = this.#rowsOfWave[index] ?? 0;
      const exposed = this.#inWave[row] ?? 0;
      this.exposedSquares[row] = (this.exposedSquares[row] ?? 0) + exposed * exposed;
      this.#inWave[row] = 0;
      total += exposed;
    }
    return total;
  }

  #addUnmatched(wave: Wave, index: number): void {
    const { idle, stall, issue } = this.hiding;
    const category = wave.category[index] ?? 0;
    const idleFrom = index > 0 ? wave.endOf(index - 1) : wave.header.begin;
    const cycles = wave.endOf(index) - Math.min(wave.time[index] ?? 0, idleFrom);
    this.unmatchedExposed[category] = (this.unmatchedExposed[category] ?? 0) + cycles - idle - stall - issue;
    this.unmatchedHits[category] = (this.unmatchedHits[category] ?? 0) + 1;
  }
}
