import { at, median } from "@diag/stats";
import { count, formatTable, inert, palette, type TextOptions } from "@diag/terminal";
import type { BenchHistory } from "../model/history.ts";
import { answerOf, changedFirst } from "./history-answer.ts";
import { formatChange, formatValue } from "./quantities.ts";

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

/** The whole history, in which a bar is the median of its stretch. */
function trendOf(all: readonly number[]): string {
  const length = Math.min(TREND_POINTS, all.length);
  const startOf = (bar: number): number => Math.floor((bar * all.length) / length);
  const values = Array.from({ length }, (_, bar) => median(all.slice(startOf(bar), startOf(bar + 1))));
  const least = Math.min(...values);
  const span = Math.log(Math.max(FULL_HEIGHT_RATIO, Math.max(...values) / least));
  return values.map((value) => BARS[Math.round((Math.log(value / least) / span) * (BARS.length - 1))]).join("");
}
