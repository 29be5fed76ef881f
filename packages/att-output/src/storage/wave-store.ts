import { Wave, type WaveHeader } from "../model/wave.ts";
import type { Spool } from "./spool.ts";

export interface StoredWave {
  readonly se: number;
  readonly header: WaveHeader;
  readonly length: number;
  readonly stateCount: number;
  readonly offset: number;
}

/** Keeps waves in a spool, for analyses that must see all of a SIMD's waves before they can judge one. */
export class WaveStore {
  readonly #spool: Spool;
  readonly #keepsStates: boolean;
  readonly #loaded = new Wave();
  readonly waves: StoredWave[] = [];

  constructor(spool: Spool, { keepsStates }: { keepsStates: boolean }) {
    this.#spool = spool;
    this.#keepsStates = keepsStates;
  }

  add(se: number, wave: Wave): void {
    const stateCount = this.#keepsStates ? wave.stateCount : 0;
    const offset = this.#spool.append(...columnsOf(wave, stateCount));
    this.waves.push({ se, header: wave.header, length: wave.length, stateCount, offset });
  }

  /** The wave is valid until the next call. */
  load({ header, length, stateCount, offset }: StoredWave): Wave {
    const wave = this.#loaded;
    wave.header = header;
    wave.resize(length);
    wave.resizeStates(stateCount);
    this.#spool.read(offset, ...columnsOf(wave, stateCount));
    return wave;
  }
}

function columnsOf(wave: Wave, stateCount: number): NodeJS.ArrayBufferView[] {
  const instructions = [wave.time, wave.category, wave.stall, wave.duration, wave.row];
  return [
    ...instructions.map((column) => column.subarray(0, wave.length)),
    ...[wave.state, wave.stateCycles].map((column) => column.subarray(0, stateCount)),
  ];
}
