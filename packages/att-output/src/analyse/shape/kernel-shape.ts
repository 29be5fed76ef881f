import { at, groupBy } from "@diag/stats";
import { matrixCycles } from "../../model/architectures.ts";
import type { InstructionReport } from "../../model/report.ts";
import type { Shape, WaveSpan } from "../../model/shape.ts";
import type { StoredWave } from "../../model/storage/wave-store.ts";
import { State } from "../../model/wave.ts";
import { coveredCycles, type Measurement } from "../capture/measure-run.ts";
import { Pipe } from "../latency/pipes.ts";
import { ratio, spreadOf, sumOf } from "../statistics.ts";
import { alignClocks, shiftsByEngine } from "./clocks.ts";
import { describeWaves, launchedWaves } from "./occupancy.ts";

/** `byRow` holds the instructions that ran. */
export function describeShape(
  measurement: Measurement,
  byRow: ReadonlyMap<number, InstructionReport>,
  target: string,
): Shape {
  const { log, tables, store, cyclesByState, busyCycles, residentCycles } = measurement;
  const tracedEngines = new Set(store.waves.map(({ se }) => se));
  const active = tables.engines.filter((se) => tracedEngines.has(se) || tables.get(se, "occupancy").length > 0);
  const clock = alignClocks(tables, active, log.realtimeHertz);
  const shiftOf = shiftsByEngine(clock);
  const tracedSpans = (): WaveSpan[] =>
    store.waves.map(({ se, header: { cu, simd, slot, begin, end } }) => {
      return { se, cu, simd, slot, begin: begin + shiftOf(se), end: end + shiftOf(se) };
    });

  const lifetime = spreadOf(store.waves.map(({ header }) => header.end - header.begin));
  const waveCycles = lifetime.mean * lifetime.count;
  const stateCycles = sumOf([State.idle, State.exec, State.wait, State.stall], (state) => at(cyclesByState, state));
  const stateShare = (state: number): number => ratio(at(cyclesByState, state), stateCycles);
  const pipeShare = (pipe: number): number => ratio(at(busyCycles, pipe), residentCycles);
  const traced = [...byRow].filter(([, { hits }]) => hits > 0 && store.waves.length > 0);
  // The last MFMA of a wave may outlast it.
  const mfmaCycles = sumOf(traced, ([, { category, isa, hits }]) =>
    category === "matrix" ? hits * matrixCycles(isa, target) : 0,
  );
  const barriers = traced.flatMap(([, instruction]) => (instruction.category === "barrier" ? [instruction] : []));
  const barrierCycles = sumOf(barriers, ({ latency, idle }) => latency + idle);
  const hasLaunches = log.launches.starts > 0;
  const waves = describeWaves(hasLaunches ? launchedWaves(tables, shiftOf) : tracedSpans, clock.isAligned);
  const byEngine = groupBy(
    store.waves.toSorted((a, b) => a.header.begin - b.header.begin),
    ({ se }) => se,
  );
  return {
    clock,
    ...waves,
    occupancy: { ...waves.occupancy, span: hasLaunches ? waves.occupancy.span : null },
    traced: {
      simds: measurement.tracedSimds,
      computeUnits: new Set(store.waves.map(({ se, header }) => se * 2 ** 16 + header.cu)).size,
      wavesPerSimd: ratio(waveCycles, residentCycles),
      span: [...byEngine.values()].reduce((most, ofEngine) => Math.max(most, coveredCycles(ofEngine)), 0),
      lifetime,
      exposed: spreadOf(measurement.exposedByWave),
      cyclesPerInstruction: cyclesPerInstruction(store.waves),
    },
    states: {
      idle: stateShare(State.idle),
      exec: stateShare(State.exec),
      wait: stateShare(State.wait),
      stall: stateShare(State.stall),
    },
    pipes: {
      matrix: Math.max(pipeShare(Pipe.matrix), ratio(Math.min(mfmaCycles, residentCycles), residentCycles)),
      vector: ratio(measurement.exposure.vectorCycles.total, residentCycles),
      memory: pipeShare(Pipe.memory),
      scalar: pipeShare(Pipe.scalar),
    },
    branches: traced.flatMap(([row, { category, line, hits }]) => {
      const { taken } = log.counters.of(row);
      return category === "branch" ? [{ line, hits, taken, takenShare: taken / hits }] : [];
    }),
    barriers: {
      hits: sumOf(barriers, ({ hits }) => hits),
      cycles: barrierCycles,
      shareOfWaveTime: ratio(barrierCycles, waveCycles),
    },
  };
}

/** A ratio of sums, whose deviation is that of each wave's distance from what its instruction count predicts. */
function cyclesPerInstruction(waves: readonly StoredWave[]): Shape["traced"]["cyclesPerInstruction"] {
  const lifetimeOf = ({ header }: StoredWave): number => header.end - header.begin;
  const instructions = sumOf(waves, ({ length }) => length);
  const mean = ratio(sumOf(waves, lifetimeOf), instructions);
  const { count, deviation } = spreadOf(waves.map((wave) => lifetimeOf(wave) - mean * wave.length));
  return { count, mean, deviation: ratio(deviation * count, instructions) };
}
