import { type Html, html } from "./html.ts";

export interface PlotSeries {
  readonly name: string;
  /** With x ascending. A y that is null or not finite leaves a gap. */
  readonly points: readonly (readonly [x: number, y: number | null])[];
  readonly shape: "line" | "dots" | "line-and-dots" | "steps";
  /** What else to say of each point, such as its rank or its commit. */
  readonly notes?: readonly string[] | undefined;
  /** A theme colour. Default: the next of the series' colours. */
  readonly color?: `--${string}` | undefined;
}

export interface PlotAxis {
  readonly title?: string | undefined;
  /** "seconds" and "bytes" are scaled. Any other follows the number as it is. */
  readonly unit?: string | undefined;
  readonly whole?: boolean | undefined;
  /** For values above 0. */
  readonly log?: boolean | undefined;
  /** Shown in place of the numbers 0, 1, 2 and so on. */
  readonly labels?: readonly string[] | undefined;
}

/** Plain data, so that it can be written into a page. */
export interface Plot {
  /** Read out in place of the picture. */
  readonly description: string;
  readonly series: readonly PlotSeries[];
  readonly x: PlotAxis;
  readonly y?: PlotAxis | undefined;
  /** Vertical lines. Their labels stand below the plot, where they cannot overprint. */
  readonly marks?: readonly { x: number; label: string; tone: "bad" | "good" | "doubt" | "faint" }[] | undefined;
}

const SERIES_COLORS = 6;

/** The place for a plot with hover, zoom and click, which the page's script then draws. */
export function renderPlot(plot: Plot): Html {
  return html`<figure class="plot" data-plot="${JSON.stringify(plot, shortened)}"></figure>`;
}

/** No plot shows more digits, and the last ones differ from engine to engine. */
function shortened(_key: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(8)) : value;
}

/** The theme's colour for the n-th series, as the name of a CSS variable. */
export function seriesVariable(index: number): `--${string}` {
  return `--series-${(index % SERIES_COLORS) + 1}`;
}

/** The same as a CSS value. */
export function seriesColor(index: number): string {
  return `var(${seriesVariable(index)})`;
}
