import { Wave, type WaveHeader } from "../wave.ts";
import type { Spool } from "./spool.ts";

export interface StoredWave {
  readonly se: number;
  readonly header: WaveHeader;
  readonly length: number;
  readonly stateCount: number;
  readonly instructionsAt: number;
  readonly statesAt: number;
}

/** Keeps waves in spools, for analyses that must see all of a SIMD's waves before they can judge one. */
export class WaveStore {
  readonly waves: StoredWave[] = [];
  readonly #instructions: Spool;
  readonly #states: Spool | undefined;
  readonly #loaded = new Wave();

  /** Without a spool for them, the states are not kept. */
  constructor(instructions: Spool, states: Spool | undefined) {
    this.#instructions = instructions;
    this.#states = states;
  }

  add(se: number, wave: Wave): void {
    const { header, length, stateCount } = wave;
    const instructionsAt = this.#instructions.append(...instructionColumns(wave));
    const statesAt = this.#states?.append(...stateColumns(wave)) ?? 0;
    this.waves.push({ se, header, length, stateCount, instructionsAt, statesAt });
  }

  /** The wave is valid until the next load. */
  loadInstructions({ header, length, instructionsAt }: StoredWave): Wave {
    const wave = this.#loaded;
    wave.header = header;
    wave.resize(length);
    this.#instructions.read(instructionsAt, ...instructionColumns(wave));
    return wave;
  }

  loadStates({ header, stateCount, statesAt }: StoredWave): Wave {
    const wave = this.#loaded;
    wave.header = header;
    wave.resizeStates(stateCount);
    this.#states?.read(statesAt, ...stateColumns(wave));
    return wave;
  }

  dropInstructions(): void {
    this.#instructions.clear();
  }
}

function instructionColumns({ time, category, stall, duration, row, length }: Wave): ArrayBufferView[] {
  return [
    time.subarray(0, length),
    category.subarray(0, length),
    stall.subarray(0, length),
    duration.subarray(0, length),
    row.subarray(0, length),
  ];
}

function stateColumns({ state, stateCycles, stateCount }: Wave): ArrayBufferView[] {
  return [state.subarray(0, stateCount), stateCycles.subarray(0, stateCount)];
}
