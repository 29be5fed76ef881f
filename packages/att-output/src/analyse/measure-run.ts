import { createPacer, type TaskOptions } from "@diag/tasks";
import { groupBy } from "../model/group-by.ts";
import { LineNumbers } from "../model/line-numbers.ts";
import type { Capture } from "../model/run.ts";
import { STATE_NAMES, type Wave } from "../model/wave.ts";
import { EngineTables } from "../storage/engine-tables.ts";
import type { Spool } from "../storage/spool.ts";
import { type StoredWave, WaveStore } from "../storage/wave-store.ts";
import { noteCaptureFaults } from "./capture-faults.ts";
import { CaptureLog } from "./capture-log.ts";
import { Exposure } from "./exposure.ts";
import { WaitCharges } from "./wait-charges.ts";
import type { WaitRules } from "./wait-rules.ts";

export interface MeasureOptions extends TaskOptions {
  readonly waitRules: WaitRules;
  /** Keeps each wave's states, for a timeline. */
  readonly keepsStates: boolean;
}

/** All the sums that need the waves' instructions. The tables and the store last as long as their spool. */
export interface Measurement {
  readonly log: CaptureLog;
  readonly lines: LineNumbers;
  readonly tables: EngineTables;
  readonly store: WaveStore;
  readonly exposure: Exposure;
  readonly charges: WaitCharges;
  readonly exposedByWave: ReadonlyMap<StoredWave, number>;
  readonly cyclesByState: Float64Array;
  /** Summed over the traced SIMDs: the cycles in which each pipe was busy, and in which any wave was resident. */
  readonly busyCycles: Float64Array;
  readonly residentCycles: number;
  readonly tracedSimds: number;
}

/** Reads the capture once into a spool, then goes through that one SIMD at a time. */
export async function measureRun(capture: Capture, spool: Spool, options: MeasureOptions): Promise<Measurement> {
  const log = new CaptureLog(capture.code);
  const lines = new LineNumbers(capture.code);
  const tables = new EngineTables(spool);
  const store = new WaveStore(spool, options);
  const cyclesByState = new Float64Array(STATE_NAMES.length);
  await capture.read((batch) => {
    log.add(batch);
    if (batch.kind === "engine") tables.addEngine(batch.se);
    else if (batch.kind === "rows") tables.append(log.se, batch.of, batch.table);
    else if (batch.kind === "wave") {
      lines.numberNewRows();
      lines.numberUnmatched(batch.wave);
      store.add(log.se, batch.wave);
      addStates(batch.wave, cyclesByState);
    }
  }, options);
  noteCaptureFaults(log, capture.viewer?.isSampled === true);

  const charges = new WaitCharges(capture.code, log.gfxip, options.waitRules);
  const exposure = new Exposure(capture.code, charges);
  const bySimd = await exposeBySimd(store, tables, exposure, options);
  return { log, lines, tables, store, exposure, charges, cyclesByState, ...bySimd };
}

async function exposeBySimd(store: WaveStore, tables: EngineTables, exposure: Exposure, task: TaskOptions) {
  const { hiding } = exposure;
  const pace = createPacer(task.signal);
  const inOrder = store.waves.toSorted((a, b) => a.header.begin - b.header.begin);
  const simds = [...groupBy(inOrder, ({ se, header }) => `${se}/${header.simd}`).values()];
  const exposedByWave = new Map<StoredWave, number>();
  const busyCycles = new Float64Array(hiding.pipes.busyCycles.length);
  let residentCycles = 0;
  for (const waves of simds) {
    hiding.pipes.clear();
    for (const records of tables.get(waves[0]?.se ?? 0, "other_simd")) hiding.addOtherSimd(records);
    for (const wave of waves) {
      hiding.addWave(store.load(wave));
      await pace();
    }
    for (const wave of waves) {
      exposedByWave.set(wave, exposure.addWave(store.load(wave)));
      task.onProgress?.({ label: "Finding hidden latency", done: exposedByWave.size, total: store.waves.length });
      await pace();
    }
    busyCycles.set(busyCycles.map((cycles, pipe) => cycles + (hiding.pipes.busyCycles[pipe] ?? 0)));
    residentCycles += coveredCycles(waves);
  }
  return { exposedByWave, busyCycles, residentCycles, tracedSimds: simds.length };
}

function coveredCycles(inOrder: readonly StoredWave[]): number {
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
