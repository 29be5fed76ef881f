import { html, renderChart, renderPage } from "@diag/page";
import { at, median } from "@diag/stats";
import { count, formatTable, inert, listSome, palette, type TextOptions } from "@diag/terminal";
import type { BenchHistory, HistoryTrack } from "../model/history.ts";
import { TONE_OF, type Tone } from "./answer.ts";
import { formatChange, formatValue } from "./quantities.ts";
import { warningList } from "./render-report.ts";

type Change = HistoryTrack["changes"][number];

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
    .map(({ name, metric, unit, points, changes, latestOverBest = 1, detectablePercent }) => [
      name,
      metric,
      formatValue(at(points, points.length - 1).value, unit),
      latestOverBest === 1 ? "" : formatChange(latestOverBest),
      trendOf(points.map(({ value }) => value)),
      [
        changes.length > SHOWN_CHANGES && "…",
        ...changes.slice(-SHOWN_CHANGES).map(({ label, ratio }) => `${formatChange(ratio)} at ${label}`),
        points.some(({ spike }) => spike) && count(points.filter(({ spike }) => spike).length, "spike"),
        changes.length === 0 && detectablePercent && `could show ${formatChange(1 + detectablePercent / 100)}`,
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
  const total = tracks.flatMap(({ changes }) => changes).length;
  const scope = `in ${count(tracks.length, "benchmark")} over ${count(longest, "result")}`;
  // As for the gate, what counts is each benchmark's latest change. A slowdown is the news, even beside a larger gain.
  const [largest] = tracks
    .flatMap((track) => track.changes.slice(-1).map((change) => ({ track, ...change })))
    .sort(
      (a, b) => Number(b.verdict === "slower") - Number(a.verdict === "slower") || sizeOf(b.ratio) - sizeOf(a.ratio),
    );
  if (!largest) return noChangeIn(tracks, scope);
  const { name, points, changes } = largest.track;
  const describe = ({ verdict, label, ratio }: Change): string => `got ${verdict} at ${label} (${formatChange(ratio)})`;
  const earlier = changes.findLast(({ verdict }) => verdict === "slower");
  const repaired = earlier && largest.verdict === "faster" ? `, after it ${describe(earlier)}` : "";
  const among = total === 1 ? `, the only change ${scope}.` : `. There are ${total} changes ${scope}.`;
  const hidden = largest.verdict === "faster" && hiddenByNoise(tracks);
  return {
    text:
      `"${name}" ${describe(largest)}${repaired}${among}` +
      (largest.index === points.length - 1 ? " One result shows it so far." : "") +
      (total > 1 ? distanceFromBest(tracks) : "") +
      (hidden ? ` Noise could hide ${hidden}.` : ""),
    tone: largest.verdict === "slower" ? "bad" : hidden || repaired ? "doubt" : "good",
  };
}

function noChangeIn(tracks: readonly HistoryTrack[], scope: string): { text: string; tone: Tone } {
  const spikes = tracks.flatMap(({ points }) => points.filter(({ spike }) => spike)).length;
  const found =
    spikes > 0 ? `No lasting change ${scope}, only ${count(spikes, "spike")}` : `No change stands out ${scope}`;
  const hidden = hiddenByNoise(tracks);
  return hidden
    ? { text: `${found}, but noise could hide ${hidden}.`, tone: "doubt" }
    : { text: `${found}.`, tone: "good" };
}

function hiddenByNoise(tracks: readonly HistoryTrack[]): string | undefined {
  const [noisiest] = tracks.toSorted((a, b) => (b.detectablePercent ?? 0) - (a.detectablePercent ?? 0));
  if (!noisiest?.detectablePercent) return undefined;
  const size = formatChange(1 + noisiest.detectablePercent / 100);
  return `a step of ${size}${tracks.length > 1 ? ` in "${noisiest.name}"` : ""}, and more among the newest results`;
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
