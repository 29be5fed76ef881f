import { quantile } from "@diag/stats";
import { COLUMNS } from "../../model/records.ts";
import type { Shape, WaveSpan } from "../../model/shape.ts";
import type { EngineTables } from "../../model/storage/engine-tables.ts";
import { Table } from "../../model/table.ts";
import { ratio, spreadOf } from "../statistics.ts";

// About one for every few pixels of the page's chart.
const STEPS = 200;
// Tukey's fence for far outliers, and a floor that keeps near-identical waves from having stragglers.
const STRAGGLER = { interquartileRanges: 3, timesMedian: 1.5 };

/** Waves that can be gone through more than once, without being held in memory. */
export type WaveSpans = () => Iterable<WaveSpan>;

/** Pairs the starts and ends in the occupancy records. A wave that never ends lasts to its engine's last record. */
export function launchedWaves(tables: EngineTables, shiftOf: (se: number) => number): WaveSpans {
  const column = COLUMNS.occupancy;
  return function* () {
    for (const se of tables.engines) {
      const running = new Map<number, WaveSpan>();
      let latest = -Infinity;
      for (const table of tables.get(se, "occupancy")) {
        for (let row = 0; row < table.length; row++) {
          const [cu, simd, slot] = [
            table.get(row, column.cu),
            table.get(row, column.simd),
            table.get(row, column.slot),
          ];
          const time = table.get(row, column.time) + shiftOf(se);
          const place = (cu * 256 + simd) * 256 + slot;
          const ended = running.get(place);
          latest = Math.max(latest, time);
          if (ended) {
            ended.end = Math.max(time, ended.begin);
            yield ended;
          }
          if (table.get(row, column.start)) running.set(place, { se, cu, simd, slot, begin: time, end: time });
          else running.delete(place);
        }
      }
      for (const wave of running.values()) yield { ...wave, end: latest };
    }
  };
}

/** Occupancy over time, lifetimes and stragglers. */
export function describeWaves(
  spans: WaveSpans,
  isAligned = true,
): Pick<Shape, "occupancy" | "lifetime" | "stragglers"> {
  const lifetimes = new Table(1);
  const computeUnits = new Set<number>();
  const byEngine = new Map<number, { begin: number; end: number }>();
  let [begin, end] = [Infinity, -Infinity];
  for (const wave of spans()) {
    lifetimes.push([wave.end - wave.begin]);
    computeUnits.add(wave.se * 2 ** 16 + wave.cu);
    begin = Math.min(begin, wave.begin);
    end = Math.max(end, wave.end);
    const engine = byEngine.get(wave.se) ?? wave;
    byEngine.set(wave.se, { begin: Math.min(engine.begin, wave.begin), end: Math.max(engine.end, wave.end) });
  }
  if (lifetimes.length === 0) [begin, end] = [0, 0];
  const sorted = lifetimes.cells.subarray(0, lifetimes.length);
  const lifetime = spreadOf(sorted);
  const [lower, median, upper] = [quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75)];
  const fence = Math.max(upper + STRAGGLER.interquartileRanges * (upper - lower), STRAGGLER.timesMedian * median);

  const stragglers: WaveSpan[] = [];
  const wavesByStep = new Float64Array(end > begin ? STEPS : 0);
  const stepCycles = (end - begin) / STEPS;
  for (const wave of spans()) {
    if (wave.end - wave.begin > fence) stragglers.push(wave);
    const [from, to] = [(wave.begin - begin) / stepCycles, (wave.end - begin) / stepCycles];
    for (let step = Math.floor(from); step < Math.min(to, wavesByStep.length); step++) {
      wavesByStep[step] = (wavesByStep[step] ?? 0) + Math.min(to, step + 1) - Math.max(from, step);
    }
  }
  return {
    occupancy: {
      launchedWaves: lifetimes.length,
      computeUnits: computeUnits.size,
      begin,
      end,
      span: isAligned ? end - begin : [...byEngine.values()].reduce((most, e) => Math.max(most, e.end - e.begin), 0),
      meanWaves: ratio(lifetime.mean * lifetime.count, end - begin),
      waves: Array.from(wavesByStep, (waves) => Math.round(100 * waves) / 100),
    },
    lifetime,
    stragglers: stragglers.sort((a, b) => b.end - b.begin - (a.end - a.begin)),
  };
}
