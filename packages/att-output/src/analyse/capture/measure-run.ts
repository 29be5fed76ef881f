import { createPacer, type TaskOptions } from "@diag/calls";
import type { Runtime } from "@diag/io";
import { at, groupBy } from "@diag/stats";
import { LineNumbers } from "../../model/line-numbers.ts";
import type { Batch } from "../../model/records.ts";
import type { Capture } from "../../model/run.ts";
import { EngineTables } from "../../model/storage/engine-tables.ts";
import { type Spool, withSpool } from "../../model/storage/spool.ts";
import { type StoredWave, WaveStore } from "../../model/storage/wave-store.ts";
import { STATE_NAMES, type Wave } from "../../model/wave.ts";
import { Exposure } from "../latency/exposure.ts";
import { Pipe } from "../latency/pipes.ts";
import type { WaitRules } from "../waits/wait-rules.ts";
import { CaptureLog } from "./capture-log.ts";
import type { WaveKeeper } from "./wave-keeper.ts";

export interface MeasureOptions extends TaskOptions {
  readonly waitRules: WaitRules;
  /** For a timeline. With it, each wave's states are kept too. */
  readonly keeper: WaveKeeper | undefined;
}

/** The spool of `instructions` is emptied after each SIMD; what `lasting` holds stays readable. */
interface Spools {
  readonly instructions: Spool;
  readonly lasting: Spool;
}

// 2.6 million instructions, which is more than most SIMDs have in a capture.
const INSTRUCTION_MEMORY_BYTES = 52 * 2 ** 20;

export function withSpools<T>(runtime: Runtime | undefined, work: (spools: Spools) => Promise<T>): Promise<T> {
  return withSpool(runtime, (lasting) =>
    withSpool(runtime, (instructions) => work({ instructions, lasting }), INSTRUCTION_MEMORY_BYTES),
  );
}

/** All the sums that need the waves' instructions. Waves wait in a spool until their SIMD is complete. */
export class Measurement {
  readonly log: CaptureLog;
  readonly lines: LineNumbers;
  readonly tables: EngineTables;
  readonly store: WaveStore;
  readonly exposedByWave: number[] = [];
  readonly cyclesByState = new Float64Array(STATE_NAMES.length);
  /** Summed over the traced SIMDs: the cycles in which each pipe was busy, and in which any wave was resident. */
  readonly busyCycles = new Float64Array(Pipe.none);
  residentCycles = 0;
  tracedSimds = 0;
  readonly #options: MeasureOptions;
  readonly #target: string | undefined;
  #exposure: Exposure | undefined;

  constructor({ code, hasOnlyTotals, target }: Capture, { instructions, lasting }: Spools, options: MeasureOptions) {
    this.log = new CaptureLog(code);
    if (hasOnlyTotals) this.log.counters.takeTotals(code.rows);
    this.lines = new LineNumbers(code);
    this.tables = new EngineTables(lasting);
    this.store = new WaveStore(instructions, options.keeper ? lasting : undefined);
    this.#options = options;
    this.#target = target;
  }

  /** Made on first use, when the rows of the code and the generation are known. */
  get exposure(): Exposure {
    this.#exposure ??= new Exposure(this.log.code, this.log.gfxip, this.#options.waitRules, this.#target);
    return this.#exposure;
  }

  add(batch: Batch): void {
    const { log } = this;
    log.add(batch);
    if (batch.kind === "engine") this.tables.addEngine(batch.se);
    else if (batch.kind === "rows") this.tables.append(log.se, batch.of, batch.table);
    else if (batch.kind === "wave") {
      this.lines.numberNewRows();
      if (log.totals.unmatched > 0) this.lines.numberUnmatched(batch.wave);
      this.store.add(log.se, batch.wave);
      this.#options.keeper?.offer(batch.wave, this.lines);
      addStates(batch.wave, this.cyclesByState);
    }
  }

  /** Measures the waves that came since the last call. Their SIMDs must get no more. */
  async settle({ signal, onProgress }: TaskOptions): Promise<void> {
    const { store, exposure, exposedByWave } = this;
    const { hiding, matrixIdle } = exposure;
    const pace = createPacer(signal);
    const inOrder = store.waves.slice(exposedByWave.length).sort((a, b) => a.header.begin - b.header.begin);
    for (const waves of groupBy(inOrder, ({ se, header }) => se * 2 ** 16 + header.simd).values()) {
      hiding.clear();
      matrixIdle?.clear();
      exposure.vectorCycles.endSimd();
      for (const records of this.tables.get(at(waves, 0).se, "other_simd")) hiding.addOtherSimd(records);
      for (const stored of waves) {
        const wave = store.loadInstructions(stored);
        hiding.addWave(wave);
        matrixIdle?.addWave(wave);
        await pace();
      }
      for (const wave of waves) {
        exposedByWave.push(exposure.addWave(store.loadInstructions(wave)));
        onProgress?.({ label: "Finding hidden latency", done: exposedByWave.length, total: store.waves.length });
        await pace();
      }
      const resident = coveredCycles(waves);
      // The viewer's rules queue instructions that overlap, so a pipe's queue can outlast the waves.
      this.busyCycles.set(this.busyCycles.map((cycles, pipe) => cycles + Math.min(hiding.busyCycles(pipe), resident)));
      this.residentCycles += resident;
      this.tracedSimds++;
    }
    store.dropInstructions();
  }
}

export async function measureRun(capture: Capture, spools: Spools, options: MeasureOptions): Promise<Measurement> {
  const { signal, onProgress } = options;
  const measurement = new Measurement(capture, spools, options);
  await capture.read((batch) => measurement.add(batch), {
    signal,
    onProgress,
    onSimdEnd: () => measurement.settle({ signal }),
  });
  await measurement.settle(options);
  measurement.exposure.charges.settle();
  return measurement;
}

/** The cycles in which any of the waves was resident. They are in order of their starts. */
export function coveredCycles(inOrder: readonly StoredWave[]): number {
  let [covered, until] = [0, -Infinity];
  for (const { header } of inOrder) {
    covered += Math.max(header.end - Math.max(header.begin, until), 0);
    until = Math.max(until, header.end);
  }
  return covered;
}

function addStates({ state, stateCycles, stateCount }: Wave, cyclesByState: Float64Array): void {
  for (let index = 0; index < stateCount; index++) {
    const kind = state[index] ?? 0;
    if (kind < cyclesByState.length) cyclesByState[kind] = (cyclesByState[kind] ?? 0) + (stateCycles[index] ?? 0);
  }
}
