import { html, renderChart, renderPage } from "@diag/page";
import { at, median } from "@diag/stats";
import { count, formatTable, inert, listSome, palette, type TextOptions } from "@diag/terminal";
import type { BenchHistory, HistoryTrack } from "../model/history.ts";
import { TONE_OF, type Tone } from "./answer.ts";
import { formatChange, formatValue } from "./quantities.ts";
import { warningList } from "./render-report.ts";

const SHOWN_TRACKS = 15;
const SHOWN_CHANGES = 3;
const TREND_POINTS = 24;
const BARS = "▁▂▃▄▅▆▇█";
// A trend that spans less than this is drawn flat, not stretched into a drama.
const FULL_HEIGHT_RATIO = 1.2;

/**
 * A history for the terminal: each benchmark's latest value, its trend and its change points.
 *
 * @example
 * console.log(formatHistory(await followHistory(["results/"])));
 */
export function formatHistory(history: BenchHistory, options: TextOptions = {}): string {
  const paint = palette(options);
  const { text, tone } = answerOf(history);
  const rows = changedFirst(history.tracks)
    .slice(0, SHOWN_TRACKS)
    .map(({ name, metric, unit, points, changes, latestOverBest = 1 }) => [
      name,
      metric,
      formatValue(at(points, points.length - 1).value, unit),
      latestOverBest === 1 ? "" : formatChange(latestOverBest),
      trendOf(points.map(({ value }) => value)),
      [
        changes.length > SHOWN_CHANGES && "…",
        ...changes.slice(-SHOWN_CHANGES).map(({ label, ratio }) => `${formatChange(ratio)} at ${label}`),
        points.some(({ spike }) => spike) && count(points.filter(({ spike }) => spike).length, "spike"),
      ]
        .filter(Boolean)
        .join(", "),
    ]);
  const table = formatTable(
    [
      { title: "Benchmark", maxWidth: 44 },
      { title: "Metric" },
      { title: "Latest", align: "right" },
      { title: "From best", align: "right" },
      { title: "Trend" },
      { title: "Changes" },
    ],
    rows,
  );
  const hidden = history.tracks.length - SHOWN_TRACKS;
  return [
    paint[tone](inert(text)),
    "",
    ...table,
    ...(hidden > 0 ? [`… and ${hidden} more`] : []),
    ...history.warnings.map(({ message }) => `${paint.doubt("Warning:")} ${inert(message)}`),
  ].join("\n");
}

/**
 * A history as one HTML page, with a chart for each benchmark.
 *
 * @example
 * await writeFile("history.html", renderHistory(await followHistory(["results/"])));
 */
export function renderHistory(history: BenchHistory): string {
  const { text, tone } = answerOf(history);
  const charts = changedFirst(history.tracks).map(
    ({ name, metric, unit, points, changes }) =>
      html`<div><h2>${name} <span class="faint">${metric}</span></h2>${renderChart({
        description: `${metric} of ${name} over ${count(points.length, "result")}`,
        series: [{ name, shape: "line-and-dots", points: points.map(({ value }, index) => [index, value]) }],
        xTitle: "oldest to newest",
        wholeX: true,
        formatX: (index) => points[index]?.label.slice(0, 12) ?? "",
        formatY: (value) => formatValue(value, unit),
        marks: changes.map(({ index, label, ratio, verdict }) => ({
          x: index - 0.5,
          label: `${formatChange(ratio)} at ${label}`,
          tone: TONE_OF[verdict],
        })),
      })}</div>`,
  );
  const body = html`<h1 class="answer ${tone}">${text}</h1>${warningList(history.warnings)}<div class="charts">${charts}</div>`;
  return renderPage({ tool: "bench", title: text, body });
}

const DOUBTS = {
  latest_failed: "Failed in the newest run",
  order_unknown: "Changed among commits of unknown order",
  maybe_spike: "Off in the newest result, which may be one more spike",
  too_few_results: "Too few results to tell",
} as const;

function answerOf({ tracks, leftOut = [] }: BenchHistory): { text: string; tone: Tone } {
  const decided = tracks.filter(
    ({ undecided, changes }) => !undecided || undecided === "maybe_spike" || changes.length > 0,
  );
  const doubts = Object.entries(DOUBTS).flatMap(([reason, words]) => {
    const names = new Set(tracks.filter(({ undecided }) => undecided === reason).map(({ name }) => `"${name}"`));
    return names.size > 0 ? `${words}: ${listSome([...names])}.` : [];
  });
  const oddFirst = tracks.filter(({ points }) => points[0]?.spike).map(({ name }) => `"${name}"`);
  if (oddFirst.length > 0)
    doubts.push(`Off in the oldest result, which may be a spike or a level: ${listSome(oddFirst)}.`);
  if (leftOut.length > 0) doubts.push(`Left out: ${listSome(leftOut, 3)}.`);
  const { text, tone } =
    decided.length === 0 && tracks.some(({ points }) => points.length > 1)
      ? { text: "No telling whether anything changed.", tone: "doubt" as const }
      : changesIn(decided);
  const hasFailed = tracks.some(({ undecided }) => undecided === "latest_failed");
  return {
    text: [text, ...doubts].join(" "),
    tone: hasFailed || tone === "bad" ? "bad" : doubts.length > 0 ? "doubt" : tone,
  };
}

function changesIn(tracks: readonly HistoryTrack[]): { text: string; tone: Tone } {
  const longest = tracks.reduce((most, { points }) => Math.max(most, points.length), 0);
  if (longest < 2) return { text: "No benchmark has more than one result yet, so there is no history.", tone: "doubt" };
  const changes = tracks.flatMap(({ name, points, changes: own }) =>
    own.map((change) => ({ name, isNewest: change.index === points.length - 1, ...change })),
  );
  // A slowdown is the news, even beside a larger gain.
  const [largest] = changes.sort(
    (a, b) => Number(b.verdict === "slower") - Number(a.verdict === "slower") || sizeOf(b.ratio) - sizeOf(a.ratio),
  );
  const spikes = tracks.flatMap(({ points }) => points.filter(({ spike }) => spike)).length;
  const scope = `in ${count(tracks.length, "benchmark")} over ${count(longest, "result")}`;
  if (!largest && spikes > 0)
    return { text: `No lasting change ${scope}, only ${count(spikes, "spike")}.`, tone: "good" };
  if (!largest) return { text: `No change stands out from the noise ${scope}.`, tone: "good" };
  const what = `"${largest.name}" got ${largest.verdict} at ${largest.label} (${formatChange(largest.ratio)})`;
  return {
    text:
      (changes.length === 1
        ? `${what}, the only change ${scope}.`
        : `${what}, the ${largest.verdict === "slower" ? "worst" : "largest"} of ${changes.length} changes ${scope}.`) +
      (largest.isNewest ? " One result shows it so far." : "") +
      (changes.length > 1 ? distanceFromBest(tracks) : ""),
    tone: largest.verdict === "slower" ? "bad" : "good",
  };
}

function distanceFromBest(tracks: readonly HistoryTrack[]): string {
  const [furthest] = tracks.toSorted((a, b) => sizeOf(b.latestOverBest) - sizeOf(a.latestOverBest));
  if (!furthest?.latestOverBest || furthest.latestOverBest === 1) return "";
  return ` "${furthest.name}" is now ${formatChange(furthest.latestOverBest)} from its best level.`;
}

function sizeOf(ratio = 1): number {
  return Math.abs(Math.log(ratio));
}

function changedFirst(tracks: readonly HistoryTrack[]): HistoryTrack[] {
  return tracks.toSorted((a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length));
}

/** The whole history, in which a bar is the median of its stretch. */
function trendOf(all: readonly number[]): string {
  const length = Math.min(TREND_POINTS, all.length);
  const startOf = (bar: number): number => Math.floor((bar * all.length) / length);
  const values = Array.from({ length }, (_, bar) => median(all.slice(startOf(bar), startOf(bar + 1))));
  const least = Math.min(...values);
  const span = Math.log(Math.max(FULL_HEIGHT_RATIO, Math.max(...values) / least));
  return values.map((value) => BARS[Math.round((Math.log(value / least) / span) * (BARS.length - 1))]).join("");
}
