import type { Experiment, Series } from "../model/experiment.ts";
import type { Metric } from "../model/metric.ts";
import type { Candidate } from "../model/saved-run.ts";

/** Another program's results. They ran one candidate after another, so nothing is paired. */
export function importedExperiment(
  series: readonly Series[],
  metrics: readonly Metric[],
  candidates: readonly Candidate[] = [...new Set(series.map(({ candidate }) => candidate))].map((name) => ({ name })),
): Experiment {
  return {
    benchmarks: [...new Set(series.map(({ benchmark }) => benchmark))],
    candidates,
    metrics,
    series,
    paired: false,
    criteria: {},
    warnings: [],
    lookAt: () => ({ errorShare: 1 }),
    origin: null,
  };
}
