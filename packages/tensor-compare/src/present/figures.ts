// SVG for the page and for the PNG files alike. This file also runs in browsers.
import { type Html, html } from "@diag/page/html";
import { at } from "@diag/stats";
import { formatNumber } from "../model/format-number.ts";
import { decodeLevels, LOWEST_POWER, NOT_FINITE, TOP_LEVEL } from "../model/levels.ts";
import type { Pictures } from "../model/tensor-result.ts";

export interface Figure {
  readonly width: number;
  readonly height: number;
  readonly body: Html;
}

export interface LabelledRow {
  readonly label: string;
  readonly levels: Uint8Array;
}

// Dark to bright, in steps of even lightness. Magenta lies outside it, and marks what is not finite.
const RAMP = [
  [22, 18, 58],
  [48, 84, 140],
  [34, 146, 140],
  [110, 202, 92],
  [252, 232, 60],
];
const SHADES = 32;
const PANEL = { width: 300, height: 190, gapX: 30, gapY: 64, top: 24 };
const [MAX_GRID_ROWS, MAX_GRID_COLUMNS] = [240, 128];
const LABEL_WIDTH = 300;

function colorOf(shade: number): string {
  if (shade === SHADES) return "#ff2bd6";
  const position = (shade / (SHADES - 1)) * (RAMP.length - 1);
  const [from = [], to = from] = RAMP.slice(Math.floor(position));
  return `rgb(${from.map((value, channel) => Math.round(value + (at(to, channel) - value) * (position % 1))).join()})`;
}

/** Rows of cells stretched over a box, as one path per colour. Rows may differ in length. */
function cells(rows: readonly Uint8Array[], width: number, height: number): Html {
  const paths = new Map<number, string>();
  rows.forEach((levels, row) => {
    const step = width / levels.length;
    levels.forEach((level, column) => {
      const shade = level === NOT_FINITE ? SHADES : Math.round((level / TOP_LEVEL) * (SHADES - 1));
      paths.set(
        shade,
        `${paths.get(shade) ?? ""}M${(column * step).toFixed(2)} ${row}h${(step + 0.02).toFixed(2)}v1h-${(step + 0.02).toFixed(2)}z`,
      );
    });
  });
  const drawn = [...paths].map(([shade, path]) => html`<path fill="${colorOf(shade)}" d="${path}"/>`);
  return html`<g shape-rendering="crispEdges" transform="scale(1 ${height / Math.max(1, rows.length)})">${drawn}</g>`;
}

function text(x: number, y: number, content: string, anchor = "start"): Html {
  // XML has no way to write control characters.
  return html`<text x="${x}" y="${y}" text-anchor="${anchor}">${content.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd")}</text>`;
}

function placed(x: number, y: number, content: Html): Html {
  return html`<g transform="translate(${x} ${y})">${content}</g>`;
}

function axisEnds(low: string, high: string, y: number, width = PANEL.width): Html {
  return html`${text(0, y, low)}${text(width, y, high, "end")}`;
}

function colorScale(low: string, high: string): Html {
  const levels = Uint8Array.from({ length: SHADES }, (_, shade) => Math.round((shade / (SHADES - 1)) * TOP_LEVEL));
  return html`${cells([levels], PANEL.width, 7)}${axisEnds(low, high, 21)}`;
}

/** Bars on a log scale, so that a few outliers show. */
function bars(series: readonly { counts: readonly number[]; color: string }[]): Html {
  const most = Math.log1p(Math.max(1, ...series.flatMap(({ counts }) => counts)));
  const drawn = series.map(({ counts, color }) => {
    const step = PANEL.width / counts.length;
    const path = counts.map(
      (amount, bin) =>
        `M${bin * step} ${PANEL.height}v-${((Math.log1p(amount) / most) * PANEL.height).toFixed(1)}h${step - 1}V${PANEL.height}z`,
    );
    return html`<path fill="${color}" fill-opacity="0.6" d="${path.join("")}"/>`;
  });
  return html`${drawn}`;
}

/** Both tensors and their difference as heatmaps and histograms, and one against the other. */
export function tensorPanels(maps: NonNullable<Pictures["maps"]>): [title: string, figure: Figure][] {
  const [low = "", high = ""] = maps.valueRange.map(formatNumber);
  const maxDiff = formatNumber(maps.maxDiff);
  const below = PANEL.height + 15;
  const heatmap = (encoded: string, columns: number): Html => {
    const levels = decodeLevels(encoded);
    return cells(
      Array.from({ length: levels.length / columns }, (_, row) => levels.subarray(row * columns, (row + 1) * columns)),
      PANEL.width,
      PANEL.height,
    );
  };
  const scaled = (encoded: string, from: string, to: string): Html =>
    html`${heatmap(encoded, maps.columns)}${placed(0, PANEL.height + 4, colorScale(from, to))}`;
  const points = [...decodeLevels(maps.scatter)].map((level, index) =>
    index % 2 === 0
      ? `M${((level / TOP_LEVEL) * PANEL.width).toFixed(1)} `
      : `${((1 - level / TOP_LEVEL) * PANEL.height).toFixed(1)}h0.01`,
  );
  const diagonal = html`<path d="M0 ${PANEL.height}L${PANEL.width} 0M0 0V${PANEL.height}H${PANEL.width}" fill="none" stroke="#888" stroke-width="0.7"/>`;
  const { histograms } = maps;
  const panels: [title: string, content: Html][] = [
    ["baseline (tokens down, channels across)", scaled(maps.baseline, low, high)],
    ["target", scaled(maps.target, low, high)],
    ["absolute difference", scaled(maps.difference, "0", maxDiff)],
    [
      "target against baseline, density",
      html`${heatmap(maps.density, Math.sqrt(decodeLevels(maps.density).length))}${axisEnds(low, high, below)}`,
    ],
    [
      "log counts: baseline blue, target orange",
      html`${bars([
        { counts: histograms.baseline, color: "#2b8cde" },
        { counts: histograms.target, color: "#f08a3c" },
      ])}${axisEnds(low, high, below)}`,
    ],
    [
      "absolute differences, log count",
      html`${bars([{ counts: histograms.difference, color: "#d9534f" }])}${axisEnds("0", maxDiff, below)}`,
    ],
    [
      "target against baseline, a sample",
      html`${diagonal}<path d="${points.join("")}" stroke="#2b8cde" stroke-width="3" stroke-linecap="round"/>${axisEnds(low, high, below)}`,
    ],
  ];
  const size = { width: PANEL.width, height: PANEL.height + PANEL.gapY };
  return panels.map(([title, content]) => [
    title,
    { ...size, body: placed(0, PANEL.top, html`${text(0, -8, title)}${content}`) },
  ]);
}

/** All panels in one figure, four to a row. */
export function tensorFigure(maps: NonNullable<Pictures["maps"]>): Figure {
  const body = tensorPanels(maps).map(([, panel], index) =>
    placed((index % 4) * (panel.width + PANEL.gapX), Math.floor(index / 4) * panel.height, panel.body),
  );
  return { width: 4 * PANEL.width + 3 * PANEL.gapX, height: 2 * (PANEL.height + PANEL.gapY), body: html`${body}` };
}

/** Relative differences, a row per tensor. Where there are too many, neighbours share a row, which shows their worst. */
export function errorGrid(rows: readonly LabelledRow[], left: string, right: string): Figure {
  const share = Math.ceil(rows.length / MAX_GRID_ROWS);
  const merged = Array.from({ length: Math.ceil(rows.length / Math.max(1, share)) }, (_, index) =>
    worstOf(rows.slice(index * share, (index + 1) * share)),
  );
  const rowHeight = Math.max(2.5, Math.min(16, 600 / merged.length));
  const [width, height, labelEvery] = [900, merged.length * rowHeight, Math.ceil(13 / rowHeight)];
  const labels = merged.flatMap(({ label }, row) =>
    row % labelEvery === 0
      ? text(-8, row * rowHeight + 11, label.length > 44 ? `…${label.slice(-43)}` : label, "end")
      : [],
  );
  const scale = html`${colorScale(`rel_diff 1e${LOWEST_POWER} or less`, "1")}${text(PANEL.width + 12, 8, "magenta: NaN or Inf")}`;
  const grid = html`${axisEnds(left, right, -6, width)}${labels}${cells(
    merged.map(({ levels }) => levels),
    width,
    height,
  )}${placed(0, height + 10, scale)}`;
  return { width: LABEL_WIDTH + width, height: height + 60, body: placed(LABEL_WIDTH, 20, grid) };
}

function worstOf(rows: readonly LabelledRow[]): LabelledRow {
  const length = Math.max(...rows.map(({ levels }) => levels.length));
  const levels = Uint8Array.from({ length }, (_, column) =>
    Math.max(...rows.map((row) => row.levels[Math.floor((column * row.levels.length) / length)] ?? 0)),
  );
  const share = Math.ceil(length / MAX_GRID_COLUMNS);
  const worst = (column: number): number => Math.max(...levels.subarray(column * share, (column + 1) * share));
  return {
    label: rows[0]?.label ?? "",
    levels: Uint8Array.from({ length: Math.ceil(length / share) }, (_, column) => worst(column)),
  };
}

/** For a page: at its own size, so that its text stays legible and takes the page's colour. */
export function inlineSvg({ width, height, body }: Figure, description: string): Html {
  return html`<svg class="figure" width="${width}" height="${height}" role="img" aria-label="${description}" fill="currentColor" font-size="12">${body}</svg>`;
}

/** For a file: titled, on white. */
export function standaloneSvg({ width, height, body }: Figure, title: string): string {
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${width + 40}" height="${Math.ceil(height) + 60}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/><g font-size="16">${text(20, 28, title)}</g>${placed(20, 44, body)}</svg>`
    .markup;
}
