import { NO_PC, type Pc } from "../../model/code-index.ts";
import { Wave, type WaveHeader } from "../../model/wave.ts";

/** A wave slot of the traced compute unit. It records one wave after another into the same columns. */
export abstract class TracedWave {
  readonly wave: Wave;
  isOpen = false;
  entry: Pc = NO_PC;
  /** From this instruction on, the trace no longer says which code ran. */
  matchLimit = Infinity;
  /** The instructions that may have set the pc from a register. */
  jumps: number[] = [];

  constructor(wave = new Wave()) {
    this.wave = wave;
  }

  open(header: WaveHeader, entry: Pc): void {
    this.wave.header = header;
    this.wave.resize(0);
    this.wave.resizeStates(0);
    this.isOpen = true;
    this.entry = entry;
    this.matchLimit = Infinity;
    this.jumps = [];
  }

  loseTrack(): void {
    this.matchLimit = Math.min(this.matchLimit, this.wave.length);
  }

  /** Completes the wave. `isWhole` is false when the trace holds no end for it. */
  abstract close(time: number, isWhole: boolean): void;
}
