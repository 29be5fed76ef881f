import { fromJsonNumber, type Warning } from "@diag/calls";
import { type Html, html, type PlotSeries, renderPage, renderPlot } from "@diag/page";
import { groupBy } from "@diag/stats";
import { formatBytes } from "@diag/terminal";
import { ascending } from "../model/moments.ts";
import type { BenchReport, BenchResult, Comparison } from "../model/report.ts";
import {
  answerOf,
  byUrgency,
  comparisonTable,
  describeGeometricMean,
  explainedChanges,
  mainSummary,
  TONE_OF,
} from "./answer.ts";
import { plotUnit } from "./quantities.ts";

const BAR = { width: 220, height: 16 } as const;
// One wild interval must not squeeze all the others into a dot.
const WIDEST_LOG_RATIO = Math.log(4);

/**
 * A report as one HTML page: the intervals, and each benchmark's distributions and run order.
 *
 * @example
 * await writeFile("bench.html", renderReport(await compareResults(["main.json", "branch.json"])));
 */
export function renderReport(report: BenchReport): string {
  const { text, tone } = answerOf(report);
  const byBenchmark = groupBy(report.results, ({ benchmark }) => benchmark);
  const { machine } = report;
  const body = html`<h1 class="answer ${tone}">${text}</h1>
${warningList(report.warnings)}
${report.results.map(({ name, failure }) => failure && html`<h2 class="bad">${name}: ${failure.message}</h2>${failure.stderr && html`<pre tabindex="0">${failure.stderr}</pre>`}`)}
${report.comparisons.length > 0 && intervalTable(report)}
${report.geometricMeans.map((mean) => html`<p>${describeGeometricMean(mean)}</p>`)}
${explainedChanges(report).map(
  ({ title, lines }) => html`<h2>${title}</h2>
<div class="scroll" tabindex="0"><table>${lines.map(([change, name]) => html`<tr><td class="number">${change}</td><td><code>${name}</code></td></tr>`)}</table></div>`,
)}
${[...byBenchmark].map(([benchmark, results]) => sampleCharts(benchmark, results))}
${machine && html`<p class="faint">Measured on ${machine.cpuCount} x ${machine.cpuModel}, ${formatBytes(machine.memoryBytes)}, ${machine.system}.</p>`}`;
  return renderPage({ tool: "bench", title: text, body });
}

export function warningList(warnings: readonly Warning[]): Html {
  return html`${warnings.map(({ message }) => html`<p><b class="doubt">Warning:</b> ${message}</p>`)}`;
}

function intervalTable(report: BenchReport): Html {
  const rows = byUrgency(report.comparisons);
  const { titles, cells } = comparisonTable(report, rows);
  const reaches = rows.flatMap(({ interval, marginPercent }) => [
    ...interval.map(fromJsonNumber),
    1 + marginPercent / 50,
  ]);
  const reach = Math.min(
    WIDEST_LOG_RATIO,
    reaches.reduce((most, ratio) => Math.max(most, Math.abs(Math.log(ratio))), 1e-3),
  );
  return html`<h2>Intervals</h2><div class="scroll" tabindex="0"><table>
<tr>${titles.map((title) => html`<th>${title}</th>`)}<th style="text-align: center">faster | slower</th></tr>
${rows.map((row, index) => html`<tr>${cells[index]?.map((cell) => html`<td>${cell}</td>`)}<td>${intervalBar(row, reach)}</td></tr>`)}
</table></div><p class="faint">The grey band is the margin within which a change counts as equivalent.</p>`;
}

function intervalBar({ ratio, interval, marginPercent, verdict, higherIsBetter }: Comparison, reach: number): Html {
  const at = (value: number): string => {
    const share = Math.max(-1, Math.min(1, Math.log(value) / (higherIsBetter ? -reach : reach)));
    return (BAR.width / 2 + share * (BAR.width / 2 - 5)).toFixed(1);
  };
  const [margin, middle] = [1 + marginPercent / 100, BAR.height / 2];
  return html`<svg width="${BAR.width}" height="${BAR.height}" class="${TONE_OF[verdict]}" role="img" aria-label="${verdict}">
<path d="M${at(1 / margin)} ${middle}H${at(margin)}" stroke="var(--border)" stroke-width="${BAR.height}"/>
<path d="M${at(1)} 0V${BAR.height}" stroke="var(--faint)"/>
<path d="M${at(interval[0])} ${middle}H${at(fromJsonNumber(interval[1]))}" stroke="currentcolor" stroke-width="2"/>
<circle cx="${at(ratio)}" cy="${middle}" r="4" fill="currentcolor"/></svg>`;
}

function sampleCharts(benchmark: string, results: readonly BenchResult[]): Html | undefined {
  const shown = results.map(mainSummary).find((summary) => summary !== undefined);
  if (!shown) return undefined;
  const { unit, factor } = plotUnit(shown.unit);
  const sampled = results.map(({ candidate, metrics }) => ({
    name: candidate,
    samples: metrics.find(({ metric }) => metric === shown.metric)?.samples.map((value) => factor * value) ?? [],
  }));
  const distributions = sampled.map(
    ({ name, samples }): PlotSeries => ({
      name,
      shape: "line-and-dots",
      points: ascending(samples).map((value, rank) => [value, (100 * (rank + 1)) / samples.length]),
    }),
  );
  const inRunOrder = sampled.map(
    ({ name, samples }): PlotSeries => ({
      name,
      shape: "line-and-dots",
      points: samples.map((value, round) => [round + 1, value]),
    }),
  );
  return html`<h2>${benchmark || "Samples"}</h2><div class="charts">
<div><h3>Distribution: the share of runs at or below a value</h3>${renderPlot({
    description: `Cumulative distribution of ${shown.metric}`,
    series: distributions,
    x: { title: shown.metric, unit },
    y: { unit: "%" },
  })}</div>
<div><h3>Run order</h3>${renderPlot({
    description: `${shown.metric} in run order`,
    series: inRunOrder,
    x: { title: "round", whole: true },
    y: { unit },
  })}</div></div>`;
}
