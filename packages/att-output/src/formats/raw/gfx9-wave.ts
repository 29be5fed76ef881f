import { at } from "@diag/stats";
import type { Pc } from "../../model/code-index.ts";
import { Category, State, type WaveHeader } from "../../model/wave.ts";
import { TracedWave } from "./traced-wave.ts";

/** gfx9 issues once in four cycles, which is also the trace's unit of time. */
export const TICK = 4;

const Issue = { stalled: 1, issued: 2 } as const;

/**
 * Builds a gfx9 wave, with the timing rules of AMD's decoder 0.1.6. An instruction takes two tokens:
 * one when it issues, and a later one that tells its kind.
 */
export class Gfx9Wave extends TracedWave {
  #stallStarts: number[] = [];
  #pending: number[] = [];
  #state: number = State.idle;
  /** The timeline is complete up to this time. */
  #last = 0;

  override open(header: WaveHeader, entry: Pc): void {
    super.open(header, entry);
    this.#stallStarts = [];
    this.#pending = [];
    this.#state = State.idle;
    this.#last = header.begin;
  }

  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  issue(time: number, status: number): void {
    const stateBefore = this.#state;
    if (status === Issue.stalled) this.#stallStarts.push(time);
    else if (status === Issue.issued) {
      this.#pending.push(this.wave.length);
      this.wave.addInstruction(time, Category.none, 0, 0);
    } else this.#immediate(time);
    this.#state = status === Issue.stalled ? State.stall : State.exec;
    this.#spendUntil(time, stateBefore);
  }

  /** True when the oldest pending instruction starts early, which shows that the SIMDs' turns have shifted. */
  isOutOfPhase(): boolean {
    const { wave } = this;
    return wave.length >= 2 && (wave.time[this.#pending[0] ?? 0] ?? 0) < wave.endOf(wave.length - 2);
  }

  /** Completes the oldest pending instruction, whose kind token came `lagTicks` after it had ended. */
  complete(time: number, category: number, lagTicks: number): number {
    const { wave } = this;
    const index = this.#pending.shift() ?? 0;
    const issuedAt = wave.time[index] ?? 0;
    if (index > 0) this.#trim(index - 1, issuedAt);
    const duration = TICK + Math.max(time - issuedAt - TICK * lagTicks, 0);

    let stalledAt: number | undefined;
    while ((this.#stallStarts[0] ?? Infinity) < issuedAt) stalledAt = this.#stallStarts.shift();
    const start = stalledAt === undefined ? issuedAt : Math.max(stalledAt, index > 0 ? wave.endOf(index - 1) : 0);
    wave.time[index] = start;
    wave.category[index] = category;
    wave.stall[index] = Math.max(issuedAt - start, 0);
    wave.duration[index] = Math.max(issuedAt + duration - start, TICK);
    return index;
  }

  /** Drops the oldest pending instruction. */
  discard(): void {
    const { wave } = this;
    const index = this.#pending.shift() ?? 0;
    for (const column of [wave.time, wave.category, wave.stall, wave.duration]) {
      column.copyWithin(index, index + 1, wave.length);
    }
    wave.resize(wave.length - 1);
    this.#pending = this.#pending.map((later) => later - 1);
  }

  close(time: number, isWhole: boolean): void {
    const { wave } = this;
    wave.header.end = time;
    // An instruction whose kind never came cannot be matched.
    if (!isWhole) wave.resize(this.#pending[0] ?? wave.length);
    const last = wave.length - 1;
    if (!isWhole || wave.category[last] !== Category.message) {
      if (time > this.#last) wave.addState(this.#state, time - this.#last);
    } else if (last === 0) wave.resize(0);
    else this.#stretchProgramEnd(last);
  }

  #immediate(time: number): void {
    const { wave } = this;
    const previous = wave.length - 1;
    let start = time;
    if (previous >= 0 && wave.category[previous] !== Category.none) {
      this.#trim(previous, time);
      start = Math.min(wave.endOf(previous), time);
    }
    const duration = time - start + TICK;
    wave.addInstruction(start, Category.immediate, duration, duration);
    this.#spendUntil(start, this.#state);
    wave.addState(State.wait, duration);
    this.#last = start + duration;
  }

  #spendUntil(time: number, state: number): void {
    if (time <= this.#last) return;
    this.wave.extendState(state, time - this.#last);
    this.#last = time;
  }

  #trim(index: number, time: number): void {
    const { wave } = this;
    if (wave.endOf(index) <= time) return;
    const duration = Math.max(time - (wave.time[index] ?? 0), TICK);
    wave.duration[index] = duration;
    wave.stall[index] = Math.min(wave.stall[index] ?? 0, duration);
  }

  /** The time before s_endpgm, in which the wave's stores drain, becomes part of that instruction. */
  #stretchProgramEnd(index: number): void {
    const { wave } = this;
    const start = wave.endOf(index - 1);
    const duration = at(wave.time, index) + TICK - start;
    wave.time[index] = start;
    wave.duration[index] = duration;

    let excess = this.#last - start;
    while (excess > 0 && wave.stateCount > 0) {
      const cycles = at(wave.stateCycles, wave.stateCount - 1);
      if (cycles > excess) wave.stateCycles[wave.stateCount - 1] = cycles - excess;
      else wave.resizeStates(wave.stateCount - 1);
      excess -= cycles;
    }
    wave.addState(State.wait, duration);
  }
}
