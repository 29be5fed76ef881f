import { type Html, html } from "./html.ts";

export interface ChartSeries {
  readonly name: string;
  /** Points that are not finite leave a gap. */
  readonly points: readonly (readonly [x: number, y: number])[];
  readonly shape: "line" | "dots" | "line-and-dots";
}

export interface Chart {
  /** Read out in place of the picture. */
  readonly description: string;
  readonly series: readonly ChartSeries[];
  readonly xTitle: string;
  readonly formatX?: (x: number) => string;
  readonly formatY?: (y: number) => string;
  /** Vertical lines. `tone` is a theme class. */
  readonly marks?: readonly { x: number; label: string; tone: "bad" | "good" | "doubt" | "faint" }[];
  /** Ticks on x are whole numbers. */
  readonly wholeX?: boolean;
}

const SIZE = { width: 620, height: 240, left: 70, right: 20, top: 18, bottom: 40 } as const;
const SERIES_COLORS = 6;
const MAX_LEGEND_ENTRIES = 12;

/** A small SVG chart with axes and a legend. It needs no script, and runs in browsers as well. */
export function renderChart({ description, series, xTitle, marks = [], wholeX = false, ...formats }: Chart): Html {
  const { formatX = shortNumber, formatY = shortNumber } = formats;
  const finite = series.flatMap(({ points }) => points.filter(isFinitePoint));
  const x = axis(
    [...finite.map((point) => point[0]), ...marks.map((mark) => mark.x)],
    SIZE.left,
    SIZE.width - SIZE.right,
    wholeX,
  );
  const y = axis(
    finite.map((point) => point[1]),
    SIZE.height - SIZE.bottom,
    SIZE.top,
    false,
  );
  const floor = SIZE.height - SIZE.bottom;

  const drawn = series.map(({ points, shape }, index) => {
    const at = (point: readonly [number, number]): string => `${x.place(point[0])} ${y.place(point[1])}`;
    const joined = (nth: number): boolean => isFinitePoint(points[nth - 1] ?? [Number.NaN, 0]);
    const line = points.map((point, nth) => (isFinitePoint(point) ? `${joined(nth) ? "L" : "M"}${at(point)}` : ""));
    const dots = points.filter(isFinitePoint).map((point) => `M${at(point)}h0`);
    return html`<g style="stroke: ${seriesColor(index)}">${shape !== "dots" && html`<path class="line" d="${line.join("")}"/>`}${
      shape !== "line" && html`<path class="dots" d="${dots.join("")}"/>`
    }</g>`;
  });
  const legend = series
    .slice(0, MAX_LEGEND_ENTRIES)
    .map(({ name }, index) => html`<span><i style="background: ${seriesColor(index)}"></i>${name}</span>`);

  return html`<figure class="chart"><svg viewBox="0 0 ${SIZE.width} ${SIZE.height}" role="img" aria-label="${description}">
${y.ticks.map(
  (tick) => html`<path class="grid" d="M${SIZE.left} ${y.place(tick)}H${SIZE.width - SIZE.right}"/>
<text x="${SIZE.left - 8}" y="${y.place(tick)}" dy="4" text-anchor="end">${formatY(tick)}</text>`,
)}
${x.ticks.map((tick) => html`<text x="${x.place(tick)}" y="${floor + 16}" text-anchor="middle">${formatX(tick)}</text>`)}
<text x="${(SIZE.left + SIZE.width - SIZE.right) / 2}" y="${SIZE.height - 4}" text-anchor="middle">${xTitle}</text>
${marks.map(
  (mark) => html`<g class="mark ${mark.tone}"><path d="M${x.place(mark.x)} ${SIZE.top}V${floor}"/>
<text x="${x.place(mark.x)}" y="${SIZE.top - 6}" text-anchor="middle">${mark.label}</text></g>`,
)}
${drawn}</svg>${series.length > 1 && html`<figcaption>${legend}</figcaption>`}</figure>`;
}

/** The theme's colour for the n-th series, as a CSS value. */
export function seriesColor(index: number): string {
  return `var(--series-${(index % SERIES_COLORS) + 1})`;
}

function isFinitePoint([x, y]: readonly [number, number]): boolean {
  return Number.isFinite(x) && Number.isFinite(y);
}

function shortNumber(value: number): string {
  return Number.isInteger(value) && Math.abs(value) < 1e9 ? String(value) : String(Number(value.toPrecision(4)));
}

/** Maps the values' range onto `from`..`to`, with ticks at multiples of 1, 2 or 5. */
function axis(
  values: readonly number[],
  from: number,
  to: number,
  whole: boolean,
): { place(value: number): string; ticks: number[] } {
  const least = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const most = values.reduce((a, b) => Math.max(a, b), least);
  const padding = most > least ? (most - least) * 0.04 : Math.abs(most) * 0.05 || 1;
  const [low, high] = [least - padding, most + padding];
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = Math.max(
    whole ? 1 : 0,
    power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= 6) ?? 10),
  );
  const first = Math.ceil(low / step);
  return {
    place: (value) => (from + ((value - low) / (high - low)) * (to - from)).toFixed(1),
    ticks: Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step),
  };
}
