// Each shader engine counts cycles from its own zero. Samples of the shared realtime clock put them on one axis,
// by the formula of AMD's viewer, so that times here are the times there.
import { at } from "@diag/stats";
import { addInt64, type Int64 } from "../../model/int64.ts";
import { COLUMNS } from "../../model/records.ts";
import type { Shape } from "../../model/shape.ts";
import type { EngineTables } from "../../model/storage/engine-tables.ts";

// The viewer starts its sums from one realtime tick to 25 cycles, which stands where samples span no time.
const PRIOR = { ticks: 1, cycles: 25 };
const DEFAULT_HERTZ = 100e6;

interface Sample {
  readonly cycle: number;
  readonly tick: Int64;
}

/** `activeEngines` are those that ran waves. */
export function alignClocks(tables: EngineTables, activeEngines: readonly number[], hertz: number): Shape["clock"] {
  const sampled = tables.engines.flatMap((se) => {
    const [first, last] = firstAndLast(tables, se);
    return first && last ? [{ se, first, last }] : [];
  });
  const running = sampled.filter(({ first }) => first.cycle > 0);
  const ticks = running.reduce((sum, { first, last }) => sum + ticksBetween(first, last), 0);
  const cycles = running.reduce((sum, { first, last }) => sum + last.cycle - first.cycle, 0);
  const isMeasured = ticks > 0 && cycles > 0;
  const cyclesPerMicrosecond = isMeasured ? (cycles / ticks) * ((hertz || DEFAULT_HERTZ) / 1e6) : null;

  const [reference] = sampled;
  if (!reference || sampled.length < 2 || activeEngines.some((active) => !sampled.some(({ se }) => se === active))) {
    return { isAligned: activeEngines.length < 2, shifts: [], cyclesPerMicrosecond };
  }
  const ticksPerCycle = (PRIOR.ticks + (isMeasured ? ticks : 0)) / (PRIOR.cycles + (isMeasured ? cycles : 0));
  const origins = sampled.map(({ first }) => ticksBetween(reference.first, first) - first.cycle * ticksPerCycle);
  const earliest = origins.reduce((least, origin) => Math.min(least, origin));
  const shiftOf = (index: number): number => Math.trunc((at(origins, index) - earliest) / ticksPerCycle);
  return {
    isAligned: true,
    shifts: sampled.map(({ se }, index) => ({ se, cycles: shiftOf(index) })),
    cyclesPerMicrosecond,
  };
}

export function shiftsByEngine({ shifts }: Shape["clock"]): (se: number) => number {
  const byEngine = new Map(shifts.map(({ se, cycles }) => [se, cycles]));
  return (se) => byEngine.get(se) ?? 0;
}

function firstAndLast(tables: EngineTables, se: number): Sample[] {
  const { shaderClock, realtimeClock } = COLUMNS.realtime;
  const ends: Sample[] = [];
  for (const table of tables.get(se, "realtime")) {
    const sampleAt = (row: number): Sample => ({
      cycle: table.get(row, shaderClock),
      tick: table.exact(row, realtimeClock),
    });
    ends[0] ??= sampleAt(0);
    ends[1] = sampleAt(table.length - 1);
  }
  return ends;
}

function ticksBetween(from: Sample, to: Sample): number {
  return Number(addInt64(to.tick, -from.tick));
}
