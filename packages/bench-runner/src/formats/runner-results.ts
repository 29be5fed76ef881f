// What the readers of other benchmark runners share: a flat list of figures becomes an experiment of one candidate.
import { DiagError } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { type Experiment, emptySeries, type Origin, type Series, spreadOf } from "../model/experiment.ts";
import { METRIC, type Metric, type MetricDefinition, metricOf } from "../model/metric.ts";
import type { Machine, Spread } from "../model/saved-run.ts";
import { importedExperiment } from "./imported.ts";

export const TIME: MetricDefinition = { name: METRIC.wall, unit: "seconds" };
export const SECONDS_PER = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, min: 60, hr: 3600, day: 86_400 } as const;
/** Under normal noise. */
export const DEVIATIONS_PER_IQR = 1 / 1.349;

// With two samples a side, an interval is over five times as wide as their scatter.
const ENOUGH_SAMPLES = 3;
// With fewer processes than this, their means say too little.
const ENOUGH_PROCESSES = 3;
const TOOL = "process";

/** Samples of one metric, or why the benchmark has none. Those of one name and metric add up. */
export type Figure = { readonly benchmark: string } & (
  | { readonly metric: MetricDefinition; readonly samples: readonly number[]; readonly spread?: Spread | undefined }
  | { readonly failure: string }
  | { readonly skipped: true }
);

export interface Runner {
  readonly name: string;
  /** How to make it keep more samples. */
  readonly advice: string;
}

export function runnerResults(runner: Runner, path: string, figures: readonly Figure[], origin?: Origin): Experiment {
  const [byName, metrics, skipped] = [new Map<string, Series>(), new Map<string, Metric>(), new Set<string>()];
  for (const figure of figures) {
    if ("skipped" in figure) {
      skipped.add(figure.benchmark);
      continue;
    }
    const series = getOrSet(byName, figure.benchmark, () => emptySeries(figure.benchmark, runner.name));
    if ("failure" in figure) {
      series.failure ??= { message: figure.failure, stderr: "", timedOut: false };
      continue;
    }
    const { name } = getOrSet(metrics, figure.metric.name, () => metricOf(TOOL, figure.metric));
    if (figure.samples.length === 0) series.unavailable.add(name);
    for (const sample of figure.samples) getOrSet(series.samples, name, () => []).push(sample);
    if (figure.spread) {
      series.circumstances.set(TOOL, {
        spreads: { ...series.circumstances.get(TOOL)?.spreads, [name]: figure.spread },
      });
    }
  }
  if (byName.size === 0) throw new DiagError("no_results", `${path}: holds no benchmark that ran`);
  if (metrics.size === 0) metrics.set(TIME.name, metricOf(TOOL, TIME));
  const hasFew = (series: Series, metric: Metric): boolean =>
    (spreadOf(series, metric)?.count ?? series.samples.get(metric.name)?.length ?? Infinity) < ENOUGH_SAMPLES;
  const judged = [...metrics.values()].filter(({ compared, repeatable }) => compared && !repeatable);
  const few = [...byName].flatMap(([name, series]) => (judged.some((metric) => hasFew(series, metric)) ? name : []));
  const message = `Too few samples of ${listSome(few)} for two files to decide much. ${runner.advice}`;
  return {
    ...importedExperiment([...byName.values()], [...metrics.values()]),
    leftOut: [...skipped],
    warnings: few.length > 0 ? [{ code: "too_few_samples", message }] : [],
    origin: origin ?? null,
  };
}

/** For a file that keeps only a centre and a standard deviation. */
export function summed(centre: number, deviation: number, count: number): { samples: number[]; spread?: Spread } {
  return { samples: [centre], ...(centre > 0 && deviation > 0 && { spread: { count, relative: deviation / centre } }) };
}

/** Values within one process are not independent, so each process gives one sample where there are enough of them. */
export function samplesOfProcesses(processes: readonly (readonly number[])[]): number[] {
  if (processes.length < ENOUGH_PROCESSES) return processes.flat();
  return processes.map((values) => values.reduce((total, value) => total + value, 0) / values.length);
}

export function machineOf(cpuModel: string | null | undefined, cpuCount?: number | null): Machine | undefined {
  if (!cpuModel) return undefined;
  return { system: "", architecture: "", cpuModel, cpuCount: cpuCount || 0, memoryBytes: 0 };
}
