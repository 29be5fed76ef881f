// Simulated histories of one time a night, with 1% of scatter, put through the real search for steps.
import { shapeOf } from "../src/analyse/history/steps.ts";
import { DRIFT_ALLOWANCE, robustLevel } from "../src/analyse/statistics/estimate.ts";
import { NOISE_TRACE, normal, seededRandom } from "./simulation.ts";

const MARGIN = { percent: 2, up: Math.log(1.02), down: Math.log(1.02), isBudget: false };

export interface Nights {
  readonly length: number;
  /** How many nights, anywhere, are off by 10% to 50%: three in four of them upwards. */
  readonly spikes: number;
  /** The level from the middle on. */
  readonly step: number;
}

/** The share of histories with any step marked, and with just one, within a night of the middle. */
export function historyRates({ length, spikes, step }: Nights, trials: number): { marked: number; placed: number } {
  const random = seededRandom(7);
  const found = Array.from({ length: trials }, () => {
    const odd = new Set(Array.from({ length: spikes }, () => Math.floor(random() * length)));
    const levels = Array.from({ length }, (_, night) => {
      const spike = odd.has(night) ? Math.log(1.1 + 0.4 * random()) * (random() < 0.75 ? 1 : -1) : 0;
      const value = 0.01 * normal(random) + spike + (night >= length / 2 ? Math.log(step) : 0);
      return { value, variance: Infinity, degrees: 0 };
    });
    return shapeOf(levels, MARGIN, 0.05).steps.map(({ index }) => index);
  });
  return ratesOf(found, length);
}

function ratesOf(found: readonly number[][], length: number): { marked: number; placed: number } {
  const isPlaced = (steps: number[]): boolean => steps.length === 1 && Math.abs(Number(steps[0]) - length / 2) <= 1;
  return {
    marked: found.filter((steps) => steps.length > 0).length / found.length,
    placed: found.filter(isPlaced).length / found.length,
  };
}

const RUNS_A_RESULT = 10;

/** The share with any step marked, for results of ten runs on the busy VM: each taken at another time, or all of them in a row. */
export function tracedHistoryRate(length: number, isInARow: boolean, trials: number): number {
  const random = seededRandom(7);
  const anywhere = (): number => Math.floor(random() * NOISE_TRACE.length);
  const found = Array.from({ length: trials }, () => {
    const first = anywhere();
    const levels = Array.from({ length }, (_, night) => {
      const start = isInARow ? first + night * RUNS_A_RESULT : anywhere();
      const timeOf = (run: number): number => Number(NOISE_TRACE[(start + run) % NOISE_TRACE.length]);
      const times = Array.from({ length: RUNS_A_RESULT }, (_, run) => timeOf(run));
      return robustLevel(times, DRIFT_ALLOWANCE);
    });
    return shapeOf(levels, MARGIN, 0.05).steps.map(({ index }) => index);
  });
  return ratesOf(found, length).marked;
}
