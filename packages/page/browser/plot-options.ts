// A plot as uPlot takes it: https://github.com/leeoniya/uPlot/blob/master/dist/uPlot.d.ts
import uPlot from "uplot";
import { type Plot, type PlotAxis, type PlotSeries, seriesVariable } from "../src/plot.ts";
import { axisText } from "./axis-text.ts";
import { themeColor } from "./theme.ts";

export const PLOT_HEIGHT = 220;
const FONT = "12px system-ui, sans-serif";
const CHARACTER_WIDTH = 7;
const LONG_TICK = /^(.{12}).{2,}/s;
const MAX_LOG_TICKS = 6;
const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((factor) => factor * 10 ** power)).flat();

export function alignedData({ series }: Plot): uPlot.AlignedData {
  const tables = series.map(({ points }): uPlot.AlignedData => {
    return [points.map(([x]) => x), points.map(([, y]) => (Number.isFinite(y) ? y : null))];
  });
  return tables.length > 0 ? uPlot.join(tables) : [[]];
}

export function plotOptions({ series, x, y = {}, marks = [] }: Plot, width: number): uPlot.Options {
  const [border, faint] = [themeColor("--border"), themeColor("--faint")];
  const axis = (own: PlotAxis): uPlot.Axis => ({
    font: FONT,
    stroke: faint,
    grid: { stroke: border, width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : axisText(tick, own).replace(LONG_TICK, "$1…"))),
    ...(own.log && { splits: (_, __, least, most) => powersOfTen(least, most), filter: (_, ticks) => ticks }),
    ...((own.whole || own.labels) && { incrs: WHOLE_STEPS }),
  });
  const longest = (texts: readonly string[] | null): number =>
    Math.max(3, ...(texts ?? []).map(({ length }) => length));
  const markColors = marks.map(({ tone }) => themeColor(`--${tone}`));
  return {
    width,
    height: PLOT_HEIGHT,
    padding: [10, 36, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false } },
    scales: { x: { time: false, distr: x.log ? 3 : 1 }, y: { distr: y.log ? 3 : 1 } },
    axes: [
      { ...axis(x), space: 100, size: 24, ...(x.title && { label: x.title, labelFont: FONT, labelSize: 18 }) },
      { ...axis(y), size: (_, texts) => 12 + CHARACTER_WIDTH * longest(texts) },
    ],
    series: [{}, ...series.map(seriesOptions)],
    hooks: { draw: [(chart) => drawMarks(chart, marks, markColors)] },
  };
}

function powersOfTen(least: number, most: number): number[] {
  const [low, high] = [Math.ceil(Math.log10(least)), Math.floor(Math.log10(most))];
  const stride = Math.max(1, Math.ceil((high - low) / MAX_LOG_TICKS));
  return Array.from({ length: (high - low) / stride + 1 }, (_, index) =>
    Number(`1e${high - index * stride}`),
  ).reverse();
}

function seriesOptions({ shape, color, points }: PlotSeries, index: number): uPlot.Series {
  const stroke = themeColor(color ?? seriesVariable(index));
  const paths = shape === "dots" ? () => null : shape === "steps" ? uPlot.paths.stepped?.({ align: 1 }) : undefined;
  const hasDots = shape.endsWith("dots") || points.length === 1;
  return {
    stroke,
    width: 1.5,
    ...(paths && { paths }),
    // A value between two gaps has no line to show it.
    points: { show: hasDots, size: 6, fill: stroke, ...(!hasDots && { filter: loneValues }) },
  };
}

function loneValues({ data }: uPlot, series: number): number[] {
  const values = data[series] ?? [];
  const lone: number[] = [];
  for (let index = 0; index < values.length; index++) {
    if (
      typeof values[index] === "number" &&
      !values[index - 1] &&
      values[index - 1] !== 0 &&
      values[index + 1] === null
    )
      lone.push(index);
  }
  return lone;
}

function drawMarks(chart: uPlot, marks: NonNullable<Plot["marks"]>, colors: readonly string[]): void {
  const { ctx, bbox } = chart;
  ctx.save();
  ctx.setLineDash([4 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
  ctx.lineWidth = uPlot.pxRatio;
  for (const [index, { x }] of marks.entries()) {
    const left = chart.valToPos(x, "x", true);
    if (left < bbox.left - 1 || left > bbox.left + bbox.width + 1) continue;
    ctx.strokeStyle = colors[index] ?? "";
    ctx.stroke(new Path2D(`M${left} ${bbox.top}v${bbox.height}`));
  }
  ctx.restore();
}
