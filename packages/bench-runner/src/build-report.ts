import { geometricMeans } from "./analyse/compare/geometric-means.ts";
import { gapOf, matchesOf } from "./analyse/compare/matches.ts";
import { resultOf } from "./analyse/compare/summaries.ts";
import { compareSeries, isComparable } from "./analyse/compare/verdict.ts";
import { withStallsFolded } from "./analyse/compare/worker-stalls.ts";
import { DEFAULT_CONFIDENCE } from "./model/criteria.ts";
import type { Experiment, Match } from "./model/experiment.ts";
import { type BenchReport, type Comparison, REPORT } from "./model/report.ts";
import { REPORT_RULES } from "./rules/table.ts";

/** Summarises every series, and compares each candidate with the first. */
export function buildReport(experiment: Experiment, assumeSteady = false): BenchReport {
  const { criteria, paired } = experiment;
  const confidence = criteria.confidence ?? DEFAULT_CONFIDENCE;
  const matches = matchesOf(experiment);
  const comparable = matches.filter(({ baseline, candidate, metric }) => isComparable(baseline, candidate, metric));
  // Bonferroni: the comparisons split the budget, so the confidence holds for the report as a whole.
  const alphaEach = (1 - confidence) / comparable.length;
  const judged = comparable.map(({ baseline, candidate, metric }) => {
    const { errorShare, anytime } = experiment.lookAt(candidate.benchmark, metric.tool);
    const alpha = alphaEach * errorShare;
    const comparison = compareSeries(baseline, candidate, metric, { criteria, paired, assumeSteady, alpha, anytime });
    return withhold(comparison, { baseline, candidate, metric }, experiment);
  });
  const comparisons = withStallsFolded(judged, criteria);
  const found = REPORT_RULES.flatMap((rule) => rule.check?.({ experiment, matches, comparisons }) ?? []);
  const earlier = (experiment.earlierWarnings ?? []).filter(({ code }) => !found.some((again) => again.code === code));
  const candidates = new Map(experiment.candidates.map((candidate) => [candidate.name, candidate]));
  return {
    schema: REPORT,
    confidence,
    machine: experiment.origin?.machine ?? null,
    results: experiment.series.map((series) =>
      resultOf(series, experiment.metrics, candidates.get(series.candidate)?.parameters ?? {}),
    ),
    comparisons,
    geometricMeans: geometricMeans(
      comparisons.filter(({ withheld }) => !withheld),
      experiment.benchmarks,
    ),
    uncompared: [...new Set([...(experiment.leftOut ?? []), ...matches.flatMap(gapOf)])],
    warnings: [...experiment.warnings, ...earlier, ...found],
  };
}

/** The comparison, made `inconclusive` if a rule finds that its samples do not earn its verdict. */
function withhold(comparison: Comparison, { baseline, candidate, metric }: Match, experiment: Experiment): Comparison {
  const [before = {}, after = {}] = [baseline, candidate].map(({ circumstances }) => circumstances.get(metric.tool));
  for (const rule of REPORT_RULES) {
    const withheldBecause = rule.withhold?.({ experiment, comparison, before, after });
    if (withheldBecause) return { ...comparison, verdict: "inconclusive", withheld: rule.name, withheldBecause };
  }
  return comparison;
}
