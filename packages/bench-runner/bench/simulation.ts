// Replays noise through the real stopping rule and the real verdicts, with a known change put in.
import { readFileSync } from "node:fs";
import { compareSeries } from "../src/analyse/compare/verdict.ts";
import { plainCentre } from "../src/analyse/statistics/centre.ts";
import { differencesOf, plainLevel, unpairedEstimate } from "../src/analyse/statistics/estimate.ts";
import type { SamplingPlan } from "../src/analyse/statistics/stopping.ts";
import { criticalT } from "../src/analyse/statistics/student-t.ts";
import { buildReport } from "../src/build-report.ts";
import { emptySeries, experimentOf, type Series } from "../src/model/experiment.ts";
import { metricOf } from "../src/model/metric.ts";
import type { Comparison } from "../src/model/report.ts";
import { SAVED_RUN, type SavedRun } from "../src/model/saved-run.ts";
import { runRounds } from "../src/node/measure/rounds.ts";

type Random = () => number;
/** Gives the times of consecutive runs of unchanged code. */
export type Noise = (random: Random) => () => number;

const WALL = metricOf("process", { name: "wall", unit: "seconds" });

export const NOISE_TRACE: readonly number[] = JSON.parse(
  readFileSync(new URL("../test/fixtures/noise/aa-busy-vm.json", import.meta.url), "utf8"),
).times;

export const NOISES: Readonly<Record<string, Noise>> = {
  "busy VM trace": (random) => {
    let position = Math.floor(random() * NOISE_TRACE.length);
    return () => Number(NOISE_TRACE[position++ % NOISE_TRACE.length]);
  },
  drift: (random) => {
    let level = 0;
    return () => {
      level += 0.002 + 0.01 * normal(random);
      return Math.exp(level + 0.03 * normal(random));
    };
  },
  // Pareto with index 2: no finite variance.
  "heavy tails": (random) => () => Math.exp(0.01 * normal(random)) * (0.95 + 0.05 / Math.sqrt(1 - random())),
  // One run in ten takes 1.5 to 3 times as long.
  stalls: (random) => () => Math.exp(0.01 * normal(random)) * (random() < 0.1 ? 1.5 + 1.5 * random() : 1),
  "two modes": (random) => () => Math.exp(0.02 * normal(random)) * (random() < 0.3 ? 1.3 : 1),
};

/** A Lehmer generator, which is ample here and repeats from its seed. */
export function seededRandom(seed: number): Random {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

export interface Simulated {
  readonly comparisons: readonly Comparison[];
  readonly meanRounds: number;
}

/** One run of a suite whose candidate takes `ratio` times as long. */
export async function simulateSuite(
  noise: Noise,
  ratio: number,
  size: number,
  plan: SamplingPlan,
  random: Random,
  criteria: SavedRun["criteria"] = {},
): Promise<Simulated> {
  const run = { ...emptyRun(size), criteria };
  const next = noise(random);
  for (const benchmark of run.benchmarks) {
    const measure = async (candidate: string) => ({ values: { wall: next() * (candidate === "new" ? ratio : 1) } });
    const contest = {
      benchmark,
      tool: WALL.tool,
      metrics: [WALL],
      candidates: ["old", "new"],
      plan,
      concurrency: 1,
      measure,
    };
    const record = (event: SavedRun["events"][number]): void => void run.events.push(event);
    await runRounds(contest, [], {
      order: "random",
      random,
      criteria,
      alpha: 0.05 / size,
      record,
      onRound: () => undefined,
    });
  }
  const samples = run.events.filter(({ type }) => type === "sample").length;
  return { comparisons: buildReport(experimentOf(run)).comparisons, meanRounds: samples / 2 / size };
}

/** The yardstick: does a plain paired t-test at 5%, on all `rounds`, find the candidate slower? */
export function pairedTestFindsSlower(noise: Noise, ratio: number, rounds: number, random: Random): boolean {
  const next = noise(random);
  const pairs = Array.from({ length: rounds }, () => (random() < 0.5 ? [next(), next()] : [next(), next()].reverse()));
  const [before, after] = [pairs.map(([first]) => Number(first)), pairs.map(([, second]) => Number(second) * ratio)];
  const { value, variance, degrees } = plainCentre(differencesOf(before, after));
  return value > criticalT(0.05, degrees) * Math.sqrt(variance);
}

/** How often "all of A, then all of B" on the trace gives an interval that misses 1. */
export function unpairedFalseAlarmRate(runs: number, test: "ours" | "welch" = "ours"): number {
  const starts = Array.from({ length: NOISE_TRACE.length - 2 * runs + 1 }, (_, start) => start);
  const alarms = starts.filter((start) => {
    const [before, after] = [NOISE_TRACE.slice(start, start + runs), NOISE_TRACE.slice(start + runs, start + 2 * runs)];
    if (test === "ours") {
      const judging = { criteria: {}, paired: false, alpha: 0.05 };
      const [low, high] = compareSeries(seriesOf(before), seriesOf(after), WALL, judging).interval;
      return low > 1 || Number(high) < 1;
    }
    const { value, variance, degrees } = unpairedEstimate(plainLevel(before, 0), plainLevel(after, 0));
    return Math.abs(value) > criticalT(0.05, degrees) * Math.sqrt(variance);
  });
  return alarms.length / starts.length;
}

function seriesOf(times: number[]): Series {
  return { ...emptySeries("", ""), samples: new Map([[WALL.name, times]]) };
}

function emptyRun(size: number): SavedRun {
  return {
    schema: SAVED_RUN,
    id: "",
    fingerprint: "",
    complete: true,
    startedAt: "",
    machine: { system: "simulated", architecture: "", cpuModel: "", cpuCount: 1, memoryBytes: 0 },
    commit: null,
    order: "random",
    criteria: {},
    benchmarks: Array.from({ length: size }, (_, index) => `benchmark ${index}`),
    candidates: [{ name: "old" }, { name: "new" }],
    metrics: [WALL],
    warnings: [],
    events: [],
  };
}
