/** The instruction categories of AMD's decoder. `immediate` covers waits, barriers and nops. */
export const Category = {
  none: 0,
  smem: 1,
  salu: 2,
  vmem: 3,
  flat: 4,
  lds: 5,
  valu: 6,
  taken: 7,
  notTaken: 8,
  immediate: 9,
  contextSwitch: 10,
  message: 11,
  bvh: 12,
} as const;

export const State = { empty: 0, idle: 1, exec: 2, wait: 3, stall: 4 } as const;
export const STATE_NAMES = ["empty", "idle", "exec", "wait", "stall"] as const;

/** The `row` of an instruction that was not matched to code. */
export const UNMATCHED = -1;

/** Where a wave ran and when. Times are shader cycles, on its own shader engine's clock. */
export interface WaveHeader {
  cu: number;
  simd: number;
  slot: number;
  begin: number;
  end: number;
  contexts: number;
  /** The pipe in bits 0-3 and the micro engine in bits 4-6. Like the two ids, unknown to some sources. */
  dispatcher?: number | undefined;
  workgroupId?: number | undefined;
  clusterId?: number | undefined;
}

const FIRST_CAPACITY = 64;
const GROWTH = 2;

/**
 * One wave, in columns of which the first `length` (or `stateCount`) entries count. An instruction is first tried
 * at `time`, issues at `time + stall` and ends at `time + duration`. The states lie end to end from `begin`.
 */
export class Wave {
  header: WaveHeader = { cu: 0, simd: 0, slot: 0, begin: 0, end: 0, contexts: 0 };

  length = 0;
  time = new Float64Array(FIRST_CAPACITY);
  category = new Uint8Array(FIRST_CAPACITY);
  stall = new Int32Array(FIRST_CAPACITY);
  duration = new Int32Array(FIRST_CAPACITY);
  /** Positions in the run's `CodeIndex.rows`, or `UNMATCHED`. */
  row = new Int32Array(FIRST_CAPACITY);

  stateCount = 0;
  state = new Uint8Array(FIRST_CAPACITY);
  stateCycles = new Int32Array(FIRST_CAPACITY);

  /** Sets the number of instructions, keeping those that are there. */
  resize(length: number): void {
    this.length = length;
    if (length > this.time.length) this.#grow(GROWTH * length);
  }

  #grow(capacity: number): void {
    this.time = copyInto(new Float64Array(capacity), this.time);
    this.category = copyInto(new Uint8Array(capacity), this.category);
    this.stall = copyInto(new Int32Array(capacity), this.stall);
    this.duration = copyInto(new Int32Array(capacity), this.duration);
    this.row = copyInto(new Int32Array(capacity), this.row);
  }

  resizeStates(stateCount: number): void {
    this.stateCount = stateCount;
    if (stateCount > this.state.length) this.#growStates(GROWTH * stateCount);
  }

  #growStates(capacity: number): void {
    this.state = copyInto(new Uint8Array(capacity), this.state);
    this.stateCycles = copyInto(new Int32Array(capacity), this.stateCycles);
  }

  addInstruction(time: number, category: number, stall: number, duration: number, row = UNMATCHED): void {
    const index = this.length;
    this.resize(index + 1);
    this.time[index] = time;
    this.category[index] = category;
    this.stall[index] = stall;
    this.duration[index] = duration;
    this.row[index] = row;
  }

  addState(state: number, cycles: number): void {
    const index = this.stateCount;
    this.resizeStates(index + 1);
    this.state[index] = state;
    this.stateCycles[index] = cycles;
  }

  /** As `addState`, but lengthens the last entry if that has the same state. */
  extendState(state: number, cycles: number): void {
    const last = this.stateCount - 1;
    if (last >= 0 && this.state[last] === state) this.stateCycles[last] = (this.stateCycles[last] ?? 0) + cycles;
    else this.addState(state, cycles);
  }

  endOf(index: number): number {
    return (this.time[index] ?? 0) + (this.duration[index] ?? 0);
  }

  countUnmatched(): number {
    const { row, length } = this;
    let unmatched = 0;
    const first = row.subarray(0, length).indexOf(UNMATCHED);
    for (let index = first; index >= 0 && index < length; index++) if (row[index] === UNMATCHED) unmatched++;
    return unmatched;
  }
}

function copyInto<Column extends Float64Array | Int32Array | Uint8Array>(larger: Column, column: Column): Column {
  larger.set(column);
  return larger;
}
