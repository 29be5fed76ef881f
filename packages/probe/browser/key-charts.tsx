import { type Chart, renderChart } from "@diag/page/chart";
import type { JSX } from "preact";
import type { MergedKey } from "../src/model/merged-step.ts";
import type { PhaseOverview, ScalarPoint } from "../src/model/viewer-data.ts";

const MAX_CHARTS = 8;
const MAX_CATEGORIES = 20;
const SHARE_BAR_PIXELS = 200;

/** A key's numbers and category shares over the steps, with the shown step and the key's findings marked. */
export function KeyCharts({
  name: key,
  overview,
  step,
}: {
  name: string;
  overview: PhaseOverview;
  step: number;
}): JSX.Element {
  const findings = overview.findings.filter((finding) => finding.key === key);
  const marks: Chart["marks"] = [
    { x: step, label: "", tone: "faint" },
    ...findings.map(({ firstStep, kind }) => ({ x: firstStep, label: kind, tone: "bad" as const })),
  ];
  const common = { xTitle: "step", wholeX: true, marks };
  const scalars = overview.scalars
    .filter((one) => one.key === key && one.points.length > 1)
    .map(({ name, points }): Chart => ({ ...common, description: name, series: scalarSeries(points) }));
  const shares = overview.shares
    .filter((one) => one.key === key)
    .map(
      ({ categories }): Chart => ({
        ...common,
        description: `Shares of ${key}`,
        formatY: (share) => `${Math.round(100 * share)}%`,
        series: categories.map(({ name, points }) => ({ name, points, shape: shapeFor(points) })),
      }),
    );
  const numbers = overview.keys.find((one) => one.key === key)?.numbers ?? 0;
  return (
    <div class="charts">
      {[...scalars, ...shares].slice(0, MAX_CHARTS).map((chart) => (
        <div key={chart.description}>
          {chart.description !== key && <h3>{chart.description}</h3>}
          <div dangerouslySetInnerHTML={{ __html: renderChart(chart).markup }} />
        </div>
      ))}
      {scalars.length > MAX_CHARTS && (
        <p class="faint">
          Charts show {MAX_CHARTS} of {numbers} numbers. All are checked.
        </p>
      )}
    </div>
  );
}

function scalarSeries(points: readonly ScalarPoint[]): Chart["series"] {
  const names = points.some(([, , min, max]) => min !== max) ? ["mean", "least", "greatest"] : ["value"];
  return names.map((name, index) => ({
    name,
    shape: index === 0 ? shapeFor(points) : "line",
    points: points.map((point) => [point[0], point[index + 1] ?? Number.NaN]),
  }));
}

function shapeFor(points: readonly unknown[]): "line" | "line-and-dots" {
  return points.length > 60 ? "line" : "line-and-dots";
}

/** The counts over all ranks since the start of the run. */
export function Categories({ categories }: Pick<MergedKey, "categories">): JSX.Element {
  return (
    <table class="values">
      {categories.slice(0, MAX_CATEGORIES).map(({ category, count, share }) => (
        <tr key={category}>
          <td>{category}</td>
          <td class="number">{count}</td>
          <td class="number">{(100 * share).toFixed(1)}%</td>
          <td>
            <span class="share" style={{ width: `${SHARE_BAR_PIXELS * share}px` }} />
          </td>
        </tr>
      ))}
      {categories.length > MAX_CATEGORIES && (
        <caption>
          The {MAX_CATEGORIES} most frequent of {categories.length}
        </caption>
      )}
    </table>
  );
}
