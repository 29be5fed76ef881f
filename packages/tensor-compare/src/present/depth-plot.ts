import { type Html, html, type PlotSeries, renderPlot } from "@diag/page";
import { at } from "@diag/stats";
import type { Comparison } from "../model/comparison.ts";
import { formatNumber } from "../model/format-number.ts";
import { isAccountedFor, type TensorResult } from "../model/tensor-result.ts";
import type { PageData } from "./page-row.ts";

// A rel_diff is at most 2, so these heights are free to stand for those that have no number.
const NOT_FINITE = 10;
const NOT_MEASURED = 100;

const SERIES: Readonly<Record<string, PlotSeries["color"]>> = {
  passed: "--series-1",
  failed: "--bad",
  "failed, not measured": "--series-4",
  "errored, not measured": "--series-6",
  "skipped, not measured": "--doubt",
};

/** Each tensor's rel_diff in execution order. One that has none is drawn too, unless it is no cause for doubt. */
export function depthPlot({ tensors, firstDivergent }: Comparison, { rows }: PageData): Html {
  const smallest = tensors.reduce(
    (least, { relDiff }) => (Number(relDiff) > 0 ? Math.min(least, Number(relDiff)) : least),
    1e-6,
  );
  const bottom = Number(`1e${Math.max(-20, Math.floor(Math.log10(smallest)) - 1)}`);
  const heightOf = ({ relDiff }: TensorResult): number => {
    if (relDiff === null) return NOT_MEASURED;
    return typeof relDiff === "number" ? Math.max(bottom, Number(relDiff.toPrecision(3))) : NOT_FINITE;
  };
  const series = Object.entries(SERIES).map(([name, color]): PlotSeries => {
    const own = rows.filter(({ index }) => seriesOf(at(tensors, index)) === name);
    const points = own.map(({ index }) => [index, heightOf(at(tensors, index))] as const);
    return { name, shape: "dots", color, points, notes: own.map(({ label }) => label) };
  });
  const isDamage = firstDivergent && at(tensors, firstDivergent.index).reason === "unreadable";
  const label = isDamage ? "first failure" : "first divergence";
  const plot = renderPlot({
    description: "Relative difference of each tensor, in execution order",
    series: series.filter(({ name, points }) => name === "passed" || points.length > 0),
    x: { title: "tensor", whole: true },
    y: { log: true },
    marks: firstDivergent ? [{ x: firstDivergent.index, label, tone: "bad" }] : [],
  });
  return html`${plot}<p class="faint">Each tensor's rel_diff, in execution order; a click opens it. Equal tensors are drawn at ${formatNumber(bottom)}, those with a NaN or Inf at ${NOT_FINITE}, and those that could not be measured at ${NOT_MEASURED}.</p>`;
}

function seriesOf(tensor: TensorResult): string | undefined {
  if (tensor.relDiff !== null) return tensor.status;
  return tensor.status === "passed" || isAccountedFor(tensor) ? undefined : `${tensor.status}, not measured`;
}
