// wstates<k>.json tells how many waves are in state k at each time when one enters or leaves it, with all shader
// engines pooled. That needs every state change in order of time, so they are filed by pages of time in a spool.

import { join } from "node:path";
import { at } from "@diag/stats";
import type { Spool } from "../../model/storage/spool.ts";
import { SpooledTable } from "../../model/storage/spooled-table.ts";
import { Table } from "../../model/table.ts";
import { State, type Wave } from "../../model/wave.ts";
import { type JsonOutput, Verbatim } from "./json-output.ts";

const PAGE_CYCLES = 2 ** 16;
const STATES = [State.idle, State.exec, State.wait, State.stall];
// A change is its offset in the page, then 3 bits for the state that was left and 3 for the one that was entered.
const [LEFT_SHIFT, ENTERED_SHIFT] = [16, 19];

export class WaveStates {
  readonly #spool: Spool;
  /** For each page, the offset and length of each run of changes in the spool. */
  readonly #runsByPage = new Map<number, number[]>();
  #changes = new Int32Array(0);

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  add({ header, state, stateCycles, stateCount }: Wave): void {
    const changes = this.#reserve(stateCount + 1);
    let time = header.begin;
    let page = Math.floor(time / PAGE_CYCLES);
    let [length, left] = [0, 0];
    for (let index = 0; index <= stateCount; index++) {
      if (Math.floor(time / PAGE_CYCLES) !== page) {
        this.#file(page, length);
        page = Math.floor(time / PAGE_CYCLES);
        length = 0;
      }
      const next = index < stateCount ? (state[index] ?? 0) : State.empty;
      const entered = next <= State.stall ? next : State.empty;
      changes[length++] = (time - page * PAGE_CYCLES) | (left << LEFT_SHIFT) | (entered << ENTERED_SHIFT);
      left = entered;
      if (index < stateCount) time += stateCycles[index] ?? 0;
    }
    this.#file(page, length);
  }

  async write(dir: string, json: JsonOutput, pace: () => Promise<void>): Promise<void> {
    const series = STATES.map((state) => new StateSeries(state, this.#spool));
    for (const [page, runs] of [...this.#runsByPage].sort(([a], [b]) => a - b)) {
      for (let run = 0; run < runs.length; run += 2) {
        const length = at(runs, run + 1);
        const changes = this.#reserve(length).subarray(0, length);
        this.#spool.read(at(runs, run), changes);
        for (const one of series) one.take(changes);
      }
      for (const one of series) one.closePage(page * PAGE_CYCLES);
      await pace();
    }
    for (const { state, points } of series) {
      if (points.length === 0) continue;
      const name = `wstates${state}.json`;
      json.writeFile(join(dir, name), { name, state: columnOf(points, 1), time: columnOf(points, 0) });
      await pace();
    }
  }

  #reserve(length: number): Int32Array {
    if (length > this.#changes.length) this.#changes = new Int32Array(2 * length);
    return this.#changes;
  }

  #file(page: number, length: number): void {
    const runs = this.#runsByPage.get(page) ?? [];
    runs.push(this.#spool.append(this.#changes.subarray(0, length)), length);
    this.#runsByPage.set(page, runs);
  }
}

/** Sums the changes of one state, page by page, into points of [time, waves]. */
class StateSeries {
  readonly state: number;
  readonly points: SpooledTable;
  readonly #steps = new Int32Array(PAGE_CYCLES);
  readonly #isTouched = new Uint8Array(PAGE_CYCLES);
  readonly #touched = new Uint16Array(PAGE_CYCLES);
  readonly #page = new Table(2);
  #touchedCount = 0;
  #waves = 0;

  constructor(state: number, spool: Spool) {
    this.state = state;
    this.points = new SpooledTable(spool);
  }

  take(changes: Int32Array): void {
    for (const change of changes) {
      const isLeft = ((change >> LEFT_SHIFT) & 7) === this.state;
      const isEntered = change >> ENTERED_SHIFT === this.state;
      if (!isLeft && !isEntered) continue;
      const offset = change & (PAGE_CYCLES - 1);
      this.#steps[offset] = (this.#steps[offset] ?? 0) + Number(isEntered) - Number(isLeft);
      if (!this.#isTouched[offset]) this.#touched[this.#touchedCount++] = offset;
      this.#isTouched[offset] = 1;
    }
  }

  closePage(startTime: number): void {
    const { cells } = this.#page.reset(this.#touchedCount);
    let at = 0;
    for (const offset of this.#touched.subarray(0, this.#touchedCount).sort()) {
      this.#waves += this.#steps[offset] ?? 0;
      this.#steps[offset] = this.#isTouched[offset] = 0;
      cells[at++] = startTime + offset;
      cells[at++] = this.#waves;
    }
    this.points.append(this.#page);
    this.#touchedCount = 0;
  }
}

function columnOf(points: SpooledTable, column: number): Verbatim {
  function* pieces(): Generator<string> {
    let separator = "[";
    for (const table of points) {
      yield separator + Array.from({ length: table.length }, (_, row) => table.get(row, column)).join();
      separator = ",";
    }
    yield "]";
  }
  return new Verbatim(pieces());
}
