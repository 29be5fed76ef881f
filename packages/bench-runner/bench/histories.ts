// Simulated histories of one time a night, with 1% of scatter, put through the real search for steps.
import { shapeOf } from "../src/analyse/history/steps.ts";
import { normal, seededRandom } from "./simulation.ts";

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
  return {
    marked: found.filter((steps) => steps.length > 0).length / trials,
    placed: found.filter((steps) => steps.length === 1 && Math.abs(Number(steps[0]) - length / 2) <= 1).length / trials,
  };
}
