import { Category, State } from "../../model/wave.ts";
import { TracedWave } from "./traced-wave.ts";

/** Builds a gfx11 or gfx12 wave from its tokens, with the timing rules of AMD's decoder 0.1.6. */
export class RdnaWave extends TracedWave {
  ready(time: number): void {
    this.#enter(State.stall, time);
  }

  issue(time: number, category: number, cycles: number): void {
    const stall = this.state === State.stall && this.last < time ? time - this.last : 0;
    this.wave.addInstruction(time - stall, category, stall, cycles + stall);
    this.#enter(State.exec, time);
  }

  /** A wait leaves a token only when it is over, so it is taken to start where the instruction before it ended. */
  immediate(time: number): void {
    const { wave } = this;
    const start = wave.length > 0 ? Math.min(time, wave.endOf(wave.length - 1)) : time;
    wave.addInstruction(start, Category.immediate, time - start, time - start + 1);
    this.#enter(State.wait, start);
    this.#enter(State.exec, time + 1);
  }

  close(time: number, isWhole: boolean): void {
    const { wave } = this;
    this.#enter(State.empty, time);
    wave.header.end = time;
    const lastEnd = wave.length > 0 ? wave.endOf(wave.length - 1) : time;
    // s_endpgm has no token of its own.
    if (isWhole && lastEnd < time) wave.addInstruction(lastEnd, Category.message, 0, time - lastEnd);
  }

  #enter(state: number, time: number): void {
    this.spendUntil(time, this.state);
    this.state = state;
  }
}
