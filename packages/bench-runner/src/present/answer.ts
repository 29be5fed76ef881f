// The wording that the terminal, Markdown and HTML share. Names are not escaped here: each medium does that.
import { fromJsonNumber } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { count, listSome, shorten } from "@diag/terminal";
import { METRIC } from "../model/metric.ts";
import type { BenchReport, BenchResult, Comparison, GeometricMean, MetricSummary, Verdict } from "../model/report.ts";
import { formatChange, formatInterval, formatValue } from "./quantities.ts";

export type Tone = "bad" | "good" | "doubt";

export const TONE_OF: Readonly<Record<Verdict, Tone>> = {
  slower: "bad",
  inconclusive: "doubt",
  faster: "good",
  equivalent: "good",
};

const BY_URGENCY: readonly Verdict[] = ["slower", "faster", "inconclusive", "equivalent"];
const MAX_NAME_LENGTH = 60;
const SCOPES = new Map<string, string>([
  [METRIC.wall, ""],
  [METRIC.wallMean, " in the mean of its calls"],
]);
// The warnings that limit what the answer covers, and so belong in it.
const CAVEATS = new Map([
  ["unfinished", "The run did not finish."],
  ["uncommitted", "Uncommitted edits were not measured."],
  ["changes_not_run", "Some changed files were not run."],
  ["no_code_changed", "No code differs between the revisions."],
  ["revisions_unverified", "Both sides may have run the same code."],
]);

/** The report in a sentence or two. */
export function answerOf(report: BenchReport): { text: string; tone: Tone } {
  const failed = report.results.filter(({ status }) => status !== "ok");
  const verdicts = new Set(report.comparisons.map(({ verdict }) => verdict));
  const { uncompared = [] } = report;
  const caveats = report.warnings.flatMap(({ code }) => CAVEATS.get(code) ?? []);
  const sentences = [
    failed.length > 0 && `${listSome(failed.map(({ name }) => quoted(name)))} failed.`,
    report.comparisons.length > 0 ? verdictSentence(report) : failed.length === 0 && measuredSentence(report.results),
    report.comparisons.length > 1 && withheldSentences(report.comparisons),
    uncompared.length > 0 && `Not compared: ${listSome(uncompared.map((name) => shorten(name, MAX_NAME_LENGTH)))}.`,
    ...new Set(caveats),
  ];
  const isDoubtful =
    uncompared.length > 0 ||
    caveats.length > 0 ||
    verdicts.has("inconclusive") ||
    (verdicts.size === 0 && candidateCount(report.results) > 1);
  return {
    text: sentences.filter(Boolean).join(" "),
    tone: failed.length > 0 || verdicts.has("slower") ? "bad" : isDoubtful ? "doubt" : "good",
  };
}

function verdictSentence({ comparisons, confidence }: BenchReport): string {
  const [only] = comparisons;
  if (only && comparisons.length === 1) return singleVerdict(only, confidence);
  const tallies = BY_URGENCY.map((verdict) => ({
    verdict,
    found: comparisons.filter((one) => one.verdict === verdict),
  }))
    .filter(({ found }) => found.length > 0)
    .map(({ verdict, found }) => `${found.length} ${verdict}`);
  return `Of ${count(comparisons.length, "comparison")} with ${quoted(only?.baseline ?? "")}: ${tallies.join(", ")}.`;
}

function withheldSentences(comparisons: readonly Comparison[]): string {
  return [...groupBy(comparisons, ({ withheldBecause }) => withheldBecause)]
    .flatMap(([reason, found]) => (reason ? `In ${found.length}, ${reason}.` : []))
    .join(" ");
}

function singleVerdict(comparison: Comparison, confidence: number): string {
  const { verdict, benchmark, metric, method, ratio } = comparison;
  const [candidate, baseline] = [quoted(comparison.candidate), quoted(comparison.baseline)];
  const scope = (benchmark && ` on ${quoted(benchmark)}`) + (SCOPES.get(metric) ?? ` by ${metric}`);
  const level = method === "exact" || method === "range" ? "" : `${formatConfidence(confidence)} interval: `;
  const figures = `${formatChange(ratio)} (${level}${formatInterval(comparison)})${comparison.inTail ? ", from a few runs" : ""}`;
  if (comparison.withheldBecause) {
    return `No telling whether ${candidate} differs from ${baseline}${scope}: ${comparison.withheldBecause}.`;
  }
  if (isNearBudget(comparison)) {
    return `${candidate} differs from ${baseline}${scope}, but no telling whether by over ${comparison.marginPercent}%: ${figures}.`;
  }
  if (verdict === "inconclusive")
    return `No telling whether ${candidate} differs from ${baseline}${scope}: ${figures}.`;
  if (verdict === "equivalent") {
    return `${candidate} is equivalent to ${baseline}${scope}, within ${comparison.marginPercent}%: ${figures}.`;
  }
  return `${candidate} is ${verdict} than ${baseline}${scope}: ${figures}.`;
}

/** The change is real, but is not shown to exceed the margin that the user stated. */
function isNearBudget({ verdict, interval: [low, high] }: Comparison): boolean {
  return verdict === "inconclusive" && (low > 1 || fromJsonNumber(high) < 1);
}

function measuredSentence(results: readonly BenchResult[]): string {
  const [only] = results;
  const summary = only && mainSummary(only);
  if (only && summary?.mean != null && results.length === 1) {
    const verb = summary.unit === "seconds" ? "takes" : `has a ${summary.metric} of`;
    return `${quoted(only.name)} ${verb} ${formatValue(summary.mean, summary.unit)}, the mean of ${count(summary.samples.length, "run")}.`;
  }
  if (candidateCount(results) > 1) return "Nothing could be compared.";
  return `Measured ${count(results.length, "benchmark")} under ${quoted(only?.candidate ?? "")}, with nothing to compare them to.`;
}

function candidateCount(results: readonly BenchResult[]): number {
  return new Set(results.map(({ candidate }) => candidate)).size;
}

function quoted(name: string): string {
  return `"${shorten(name, MAX_NAME_LENGTH)}"`;
}

function formatConfidence(confidence: number): string {
  return `${Number((100 * confidence).toFixed(2))}%`;
}

/** The first metric that has samples: the time, unless no tool measured it. */
export function mainSummary(result: BenchResult): MetricSummary | undefined {
  return result.metrics.find(({ samples }) => samples.length > 0);
}

/** Regressions first, each kind by size. */
export function byUrgency(comparisons: readonly Comparison[]): Comparison[] {
  const size = ({ ratio }: Comparison): number => Math.abs(Math.log(ratio));
  return comparisons.toSorted(
    (a, b) => BY_URGENCY.indexOf(a.verdict) - BY_URGENCY.indexOf(b.verdict) || size(b) - size(a),
  );
}

/** The verdict, with what an inconclusive one could have seen. */
function describeVerdict(comparison: Comparison): string {
  const { verdict, withheldBecause, detectablePercent, inTail, marginPercent } = comparison;
  if (withheldBecause) return `inconclusive (${withheldBecause})`;
  if (isNearBudget(comparison)) return `inconclusive (real, may be within ${marginPercent}%)`;
  if (inTail) return `${verdict} (in a few runs)`;
  const smallest = fromJsonNumber(detectablePercent);
  if (verdict !== "inconclusive" || !(smallest < 1e6)) return verdict;
  return `inconclusive (could show ${formatChange(1 + smallest / 100)})`;
}

/** The comparisons as cells under their headings. Columns that would say the same in every row are left out. */
export function comparisonTable(
  report: BenchReport,
  rows: readonly Comparison[],
): { titles: string[]; cells: string[][] } {
  const varies = (key: "candidate" | "metric"): boolean => new Set(report.comparisons.map((one) => one[key])).size > 1;
  const hasBenchmarks = report.comparisons.some(({ benchmark }) => benchmark !== "");
  const results = new Map(
    report.results.map((result) => [JSON.stringify([result.benchmark, result.candidate]), result]),
  );
  const levelOf = ({ benchmark, metric }: Comparison, candidate: string, typical: number | undefined): string => {
    const summary = results.get(JSON.stringify([benchmark, candidate]))?.metrics.find((one) => one.metric === metric);
    return summary?.mean == null ? "" : formatValue(typical ?? summary.mean, summary.unit, 4);
  };
  const columns: [title: string, cell: (comparison: Comparison) => string, shown?: boolean][] = [
    ["Benchmark", ({ benchmark }) => benchmark, hasBenchmarks],
    ["Candidate", ({ candidate }) => candidate, varies("candidate") || !hasBenchmarks],
    ["Metric", ({ metric }) => metric, varies("metric")],
    ["Before", (one) => levelOf(one, one.baseline, one.before)],
    ["After", (one) => levelOf(one, one.candidate, one.after)],
    ["Change", ({ ratio }) => formatChange(ratio)],
    [`${formatConfidence(report.confidence)} interval`, formatInterval],
    ["Verdict", describeVerdict],
  ];
  const shown = columns.filter(([, , isShown = true]) => isShown);
  return { titles: shown.map(([title]) => title), cells: rows.map((row) => shown.map(([, cell]) => cell(row))) };
}

export function describeGeometricMean({
  candidate,
  metric,
  ratio,
  interval,
  benchmarks,
  leftOut,
}: GeometricMean): string {
  const [low, high] = (interval ?? []).map((bound) => formatChange(bound, ratio));
  const isOpen = interval !== undefined && interval[0] < 1 && interval[1] > 1;
  const bounded = isOpen
    ? `between ${low} and ${high}`
    : `${formatChange(ratio)}${low === high ? "" : ` (${low} to ${high})`}`;
  const without = leftOut.length > 0 ? `, without ${listSome(leftOut)}` : "";
  const scope = `over the ${count(benchmarks.length, "common benchmark")}${without}`;
  return `Geometric mean of ${metric} for ${quoted(candidate)}: ${interval ? bounded : "undecided"}, ${scope}.`;
}

/** Comparisons with a real change and a profile that accounts for it. */
export function explainedChanges(report: BenchReport): { title: string; lines: [change: string, name: string][] }[] {
  return byUrgency(report.comparisons)
    .filter(({ verdict, functions }) => functions.length > 0 && (verdict === "slower" || verdict === "faster"))
    .map(({ benchmark, candidate, metric, functions }) => ({
      title: `Where ${metric} changed in ${quoted(benchmark ? `${benchmark} (${candidate})` : candidate)}`,
      lines: functions.map(({ name, baseline, candidate: now }) => [
        (now > baseline ? "+" : "") + formatValue(now - baseline, "count"),
        name,
      ]),
    }));
}
