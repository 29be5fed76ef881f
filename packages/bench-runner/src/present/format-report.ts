import { type Column, count, formatTable, inert, palette, shorten, type TextOptions } from "@diag/terminal";
import { METRIC, type Unit } from "../model/metric.ts";
import type { BenchReport, BenchResult, Comparison, MetricSummary } from "../model/report.ts";
import {
  answerOf,
  byUrgency,
  comparisonTable,
  describeGeometricMean,
  explainedChanges,
  mainSummary,
  TONE_OF,
} from "./answer.ts";
import { formatTime, formatValue } from "./quantities.ts";
import type { Presentation } from "./times-table.ts";

// What fits one screen. The JSON and the page hold everything.
const SHOWN = { rows: 12, failures: 3, stderrLines: 5, explained: 2, functions: 4, means: 3 } as const;
const NAME_WIDTH = 44;
const LINE_WIDTH = 200;

export interface FormatReportOptions extends TextOptions, Presentation {
  /** Leave out the table of measurements, where another table shows them. */
  readonly verdictsOnly?: boolean | undefined;
}

/**
 * A report for the terminal: the answer, then the evidence, then what to try.
 *
 * @example
 * console.log(formatReport(await timeCommands({ commands: ["./old", "./new"] })));
 */
export function formatReport(report: BenchReport, options: FormatReportOptions = {}): string {
  const paint = palette(options);
  const { text, tone } = answerOf(report);
  const blocks = [
    [paint[tone](inert(text))],
    options.verdictsOnly ? [] : measurementLines(report, options),
    report.comparisons.length > 1 ? comparisonLines(report, options) : typicalLine(report),
    report.geometricMeans.slice(0, SHOWN.means).map((mean) => inert(describeGeometricMean(mean))),
    ...explainedChanges(report)
      .slice(0, SHOWN.explained)
      .map(({ title, lines }) => [
        `${inert(title)}:`,
        ...lines
          .slice(0, SHOWN.functions)
          .map(([change, name]) => `${change.padStart(16)}  ${inert(shorten(name, LINE_WIDTH))}`),
      ]),
    ...failureBlocks(report.results),
    [...adviceLines(report), ...report.warnings.map(({ message }) => `${paint.doubt("Warning:")} ${inert(message)}`)],
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function measurementLines({ results, comparisons }: BenchReport, { timeUnit, sort }: Presentation): string[] {
  const measured = results.filter((result) => result.status === "ok" && mainSummary(result));
  if (measured.length === 0) return [];
  if (sort === "mean-time") measured.sort((a, b) => Number(mainSummary(a)?.mean) - Number(mainSummary(b)?.mean));
  const show = (value: number, unit: Unit): string =>
    timeUnit && unit === "seconds" ? formatTime(value, timeUnit) : formatValue(value, unit);
  const titles = ["Name", "Runs", "Typical", "Mean", "Std dev", "Min", "Max", "User", "System", "Peak memory"];
  const only = onlyEstimate(comparisons);
  const typicalOf = ({ benchmark, candidate }: BenchResult, { metric, unit }: MetricSummary): string => {
    if (only?.benchmark !== benchmark || only.metric !== metric || only.inTail) return "";
    const value = candidate === only.baseline ? only.before : candidate === only.candidate ? only.after : undefined;
    if (value === undefined) return "";
    return timeUnit && unit === "seconds" ? show(value, unit) : formatValue(value, unit, 4);
  };
  const rows = measured.slice(0, SHOWN.rows).map((result) => {
    const main = mainSummary(result);
    const meanOf = (metric: string): number | null | undefined =>
      result.metrics.find((one) => one.metric === metric)?.mean;
    return [
      result.name,
      String(main?.samples.length),
      main ? typicalOf(result, main) : "",
      ...[main?.mean, main?.stddev, main?.min, main?.max].map((value) =>
        main && value != null ? show(value, main.unit) : "",
      ),
      ...[meanOf(METRIC.user), meanOf(METRIC.system)].map((value) => (value == null ? "" : show(value, "seconds"))),
      result.peakRssBytes === null ? "" : formatValue(result.peakRssBytes, "bytes"),
    ];
  });
  const used = [...titles.keys()].filter((column) => rows.some((row) => row[column]));
  const columns = used.map(
    (column): Column => ({ title: String(titles[column]), align: column ? "right" : "left", maxWidth: NAME_WIDTH }),
  );
  const cells = rows.map((row) => used.map((column) => String(row[column])));
  return [...formatTable(columns, cells), ...moreLine(measured.length - SHOWN.rows, "result")];
}

/** Stalls move the means of the table, so they need not agree with the change. These figures do. */
function typicalLine(report: BenchReport): string[] {
  const only = onlyEstimate(report.comparisons);
  if (!only) return [];
  const { titles, cells } = comparisonTable(report, [only]);
  const [before, after] = ["Before", "After"].map((title) => cells[0]?.[titles.indexOf(title)]);
  return [
    `${only.metric === METRIC.wallMean ? "The mean call" : only.inTail ? "The geometric mean" : "A typical run"}: ${before} before, ${after} after. The change is between these.`,
  ];
}

function onlyEstimate([only, another]: readonly Comparison[]): Comparison | undefined {
  return another || only?.before === undefined || only.method === "exact" || only.method === "range" ? undefined : only;
}

function comparisonLines(report: BenchReport, options: TextOptions): string[] {
  const shown = byUrgency(report.comparisons).slice(0, SHOWN.rows);
  const { titles, cells } = comparisonTable(report, shown);
  const columns = titles.map(
    (title): Column => ({
      title,
      align: /^(Before|After|Change)$/.test(title) ? "right" : "left",
      maxWidth: NAME_WIDTH,
    }),
  );
  const [heading = "", ...lines] = formatTable(columns, cells);
  const painted = shown.map(({ verdict }, index) => palette(options)[TONE_OF[verdict]](String(lines[index])));
  return [heading, ...painted, ...moreLine(report.comparisons.length - SHOWN.rows, "comparison")];
}

function failureBlocks(results: readonly BenchResult[]): string[][] {
  const failures = results.flatMap(({ name, failure }) => (failure ? { name, ...failure } : []));
  const blocks = failures.slice(0, SHOWN.failures).map(({ name, message, stderr }) => {
    const lastLines = stderr
      .split(/\r?\n/)
      .filter((line) => line.trim() !== "")
      .slice(-SHOWN.stderrLines);
    return [
      inert(`${shorten(name, LINE_WIDTH)}: ${message}`),
      ...lastLines.map((line) => `    ${inert(shorten(line, LINE_WIDTH))}`),
    ];
  });
  return [...blocks, moreLine(failures.length - SHOWN.failures, "failure")];
}

function adviceLines({ comparisons }: BenchReport): string[] {
  const open = comparisons.filter(
    ({ verdict, method, withheld }) => verdict === "inconclusive" && !withheld && method === "paired",
  );
  const [only] = open;
  if (!only) return [];
  const smallest = Number(only.detectablePercent);
  const reach =
    comparisons.length === 1 && smallest < 1e6 ? `These samples could show a change of ${smallest.toFixed(1)}%. ` : "";
  return [`${reach}To settle it, allow more rounds (--max-time, --runs), or count instructions (-t callgrind).`];
}

function moreLine(hidden: number, noun: string): string[] {
  return hidden > 0 ? [`… and ${count(hidden, `more ${noun}`)}`] : [];
}
