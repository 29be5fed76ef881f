import uPlot from "uplot";
import { html } from "../src/html.ts";
import { type Plot, seriesVariable } from "../src/plot.ts";
import { axisText } from "./axis-text.ts";
import { alignedData, PLOT_HEIGHT, plotOptions } from "./plot-options.ts";
import { onThemeChange } from "./theme.ts";

/** A point that was clicked, or chosen with Enter. It bubbles from the figure as the `detail` of a "pick" event. */
export interface Pick {
  readonly series: number;
  readonly index: number;
  readonly x: number;
}

/** The part of the x axis that is shown. The user's change of it bubbles as a "zoom" event, whose `detail` is null for all. */
export type Zoom = { min: number; max: number };

const HINT = "Hover, or use the arrow keys. Drag or + to zoom; double-click or 0 for all.";
const MAX_KEY_ENTRIES = 12;
// A press that moves further than this is a drag.
const CLICK_PIXELS = 3;

/** A plot in a `<figure class="plot">`, at that figure's width. */
export class PlotView {
  private readonly figure: HTMLElement;
  private readonly canvas = document.createElement("div");
  private readonly readout = document.createElement("p");
  private readonly key = document.createElement("figcaption");
  private readonly dot = Object.assign(document.createElement("div"), { className: "point" });
  private readonly closing = new AbortController();
  private plot: Plot;
  private chart: uPlot | undefined;
  private point: Pick | undefined;
  private zoom: Zoom | undefined;

  constructor(figure: HTMLElement, plot: Plot) {
    [this.figure, this.plot] = [figure, plot];
    Object.assign(this.canvas, { tabIndex: 0, role: "application" });
    Object.assign(this.readout, { role: "status", className: "readout", textContent: HINT });
    this.canvas.style.height = `${PLOT_HEIGHT}px`;
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    // uPlot misses a double click whose first click has the chart drawn anew.
    this.canvas.addEventListener("mousedown", ({ detail: clicks }) => clicks === 2 && this.scale(Infinity));
    figure.replaceChildren(this.canvas, this.readout, this.key);
    const resizing = new ResizeObserver(() => this.canvas.clientWidth !== this.chart?.width && this.draw());
    resizing.observe(this.canvas);
    this.closing.signal.addEventListener("abort", () => resizing.disconnect());
    onThemeChange(() => this.draw(), this.closing.signal);
    this.update(plot);
  }

  /** Keeps the zoom. */
  update(plot: Plot): void {
    this.plot = plot;
    this.canvas.ariaLabel = plot.description;
    const series = (plot.series.length > 1 ? plot.series : []).map(({ name, color }, index) => {
      return html`<span><i style="background: var(${color ?? seriesVariable(index)})"></i>${name}</span>`;
    });
    const marks = (plot.marks ?? []).flatMap(({ label, tone }) =>
      label ? html`<span class="${tone}">┆ ${label}</span>` : [],
    );
    const hidden = Math.max(0, series.length + marks.length - MAX_KEY_ENTRIES);
    this.key.innerHTML =
      html`${[...series, ...marks].slice(0, MAX_KEY_ENTRIES)}${hidden > 0 && html`<span>and ${hidden} more</span>`}`.markup;
    this.draw();
  }

  zoomTo(zoom: Zoom | undefined): void {
    if (isSameZoom(zoom, this.zoom)) return;
    this.zoom = zoom;
    this.draw();
  }

  close(): void {
    this.closing.abort();
    this.chart?.destroy();
  }

  private draw(): void {
    const { zoom, canvas } = this;
    this.chart?.destroy();
    this.chart = undefined;
    if (canvas.clientWidth === 0) return;
    const chart = new uPlot(plotOptions(this.plot, canvas.clientWidth), alignedData(this.plot), canvas);
    this.chart = chart;
    if (zoom) chart.setScale("x", zoom);
    // uPlot calls this a moment later, even for a chart that has been replaced since.
    chart.hooks.setScale = [() => chart === this.chart && this.noteZoom(chart)];
    this.dot.hidden = true;
    chart.over.append(this.dot);
    let pressedAt = 0;
    chart.over.addEventListener("pointermove", (event) => this.show(this.nearest(chart, event)));
    chart.over.addEventListener("pointerdown", (event) => {
      pressedAt = event.clientX;
      this.show(this.nearest(chart, event));
    });
    chart.over.addEventListener(
      "pointerup",
      ({ clientX }) => Math.abs(clientX - pressedAt) <= CLICK_PIXELS && this.pick(),
    );
  }

  private noteZoom({ scales, data: [xs] }: uPlot): void {
    const [min, max] = [scales.x?.min ?? 0, scales.x?.max ?? 0];
    const zoom = min > Number(xs[0]) || max < Number(xs[xs.length - 1]) ? { min, max } : undefined;
    this.dot.hidden = true;
    // A zoom that was asked for stays, though it may hold all the points that have come so far.
    if (isSameZoom(zoom, this.zoom) || isSameZoom({ min, max }, this.zoom)) return;
    this.zoom = zoom;
    this.figure.dispatchEvent(new CustomEvent("zoom", { detail: zoom, bubbles: true }));
  }

  private nearest(chart: uPlot, { clientX, clientY }: PointerEvent): Pick | undefined {
    const { left, top } = chart.over.getBoundingClientRect();
    let [best, least]: [Pick | undefined, number] = [undefined, Infinity];
    for (const [series, { points }] of this.plot.series.entries()) {
      for (const [index, [x, y]] of points.entries()) {
        const across = Math.abs(chart.valToPos(x, "x") - clientX + left);
        if (across >= least || !Number.isFinite(y)) continue;
        // Height counts for less, so that the pointer need not follow a curve to walk along it.
        const distance = across + Math.abs(chart.valToPos(Number(y), "y") - clientY + top) / 8;
        if (distance < least) [best, least] = [{ series, index, x }, distance];
      }
    }
    return best;
  }

  private show(point: Pick | undefined): void {
    const { chart, plot } = this;
    const series = point && plot.series[point.series];
    if (!chart || !point || !series) return;
    this.point = point;
    const y = series.points[point.index]?.[1] ?? Number.NaN;
    const where = `${plot.x.labels ? "" : (plot.x.title ?? "")} ${axisText(point.x, plot.x)}`.trim();
    const value = Number.isFinite(y) ? axisText(y, plot.y ?? {}) : "no finite value";
    this.readout.textContent = [where, `${series.name}: ${value}`, series.notes?.[point.index]]
      .filter(Boolean)
      .join(" · ");
    this.dot.hidden = !Number.isFinite(y);
    this.dot.style.translate = `${chart.valToPos(point.x, "x")}px ${chart.valToPos(y, "y")}px`;
  }

  private pick(): void {
    if (this.point) this.figure.dispatchEvent(new CustomEvent("pick", { detail: this.point, bubbles: true }));
  }

  private press(event: KeyboardEvent): void {
    const { series = 0, index = -1 } = this.point ?? {};
    const stride = event.shiftKey ? 10 : 1;
    const action: (() => void) | undefined = {
      ArrowLeft: () => this.goTo(series, index - stride),
      ArrowRight: () => this.goTo(series, index + stride),
      ArrowUp: () => this.switchTo(series - 1),
      ArrowDown: () => this.switchTo(series + 1),
      Home: () => this.goTo(series, 0),
      End: () => this.goTo(series, Infinity),
      Enter: () => this.pick(),
      "+": () => this.scale(0.5),
      "-": () => this.scale(2),
      "0": () => this.scale(Infinity),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    // The page may have keys of its own.
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  private goTo(series: number, wanted: number): void {
    const { points = [] } = this.plot.series[series] ?? {};
    const index = Math.max(0, Math.min(points.length - 1, wanted));
    const [x] = points[index] ?? [];
    if (x === undefined) return;
    this.point = { series, index, x };
    if (this.zoom && (x < this.zoom.min || x > this.zoom.max)) this.scale(1);
    else this.show(this.point);
  }

  private switchTo(series: number): void {
    const index = this.plot.series[series]?.points.findIndex(([x]) => x >= (this.point?.x ?? -Infinity));
    if (index !== undefined) this.goTo(series, index < 0 ? Infinity : index);
  }

  /** Around the current point. */
  private scale(factor: number): void {
    const { chart } = this;
    if (!chart) return;
    const [xs] = chart.data;
    const whole = { min: Number(xs[0]), max: Number(xs[xs.length - 1]) };
    const { min, max } = this.zoom ?? whole;
    const [middle, half] = [this.point?.x ?? (min + max) / 2, (factor * (max - min)) / 2];
    chart.batch(() =>
      chart.setScale("x", { min: Math.max(whole.min, middle - half), max: Math.min(whole.max, middle + half) }),
    );
    this.show(this.point);
  }
}

function isSameZoom(a: Zoom | undefined, b: Zoom | undefined): boolean {
  return a?.min === b?.min && a?.max === b?.max;
}
