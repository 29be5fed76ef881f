import type { PlotSeries } from "@diag/page/plot";
import { onRanks } from "../src/model/fault.ts";
import type { Curve, ScalarPoint } from "../src/model/viewer-data.ts";

const MAX_DOTS = 60;

/** A series that knows whose value each point is. */
export interface RankedSeries extends PlotSeries {
  readonly ranks: readonly (number | undefined)[];
}

interface Dot {
  readonly step: number;
  readonly value: number | null;
  readonly rank: number | undefined;
  readonly note: string;
}

/** One line where the ranks agree, and else their mean, least and greatest. All but the mean are values that were saved. */
export function seriesOf({ points, ranks, ranksDiffer }: Curve): RankedSeries[] {
  if (ranksDiffer) {
    const lines = { mean: meanDot, greatest: greatestDot, least: leastDot };
    return Object.entries(lines).map(([name, dotOf]) => lineOf(name, points.map(dotOf)));
  }
  const dots = points.flatMap((point) => {
    const [least, greatest] = [leastDot(point), greatestDot(point)];
    const ends = least.step === greatest.step ? [least] : [least, greatest].sort((a, b) => a.step - b.step);
    return ends.map((dot) => (ranks > 1 ? { ...dot, note: noteOf("the ranks agree", point) } : dot));
  });
  return [lineOf("value", dots)];
}

/** The steps at which NaN or Inf begins. */
export function nonFiniteOnsets({ points }: Curve): number[] {
  return points.flatMap(([, , , , , , , , , nonFinite], index) =>
    nonFinite && !points[index - 1]?.[9] ? nonFinite.step : [],
  );
}

export function shapeFor(points: readonly unknown[]): PlotSeries["shape"] {
  return points.length > MAX_DOTS ? "line" : "line-and-dots";
}

function lineOf(name: string, dots: readonly Dot[]): RankedSeries {
  return {
    name,
    shape: shapeFor(dots),
    points: dots.map(({ step, value }) => [step, value]),
    notes: dots.map(({ note }) => note),
    ranks: dots.map(({ rank }) => rank),
  };
}

function meanDot(point: ScalarPoint): Dot {
  const [step, value, , max, lastStep, , , , maxRank] = point;
  const over = lastStep > step ? `over the ranks and steps ${step} to ${lastStep}` : "over the ranks";
  return { step, value, rank: undefined, note: noteOf(max !== null && `${over}, greatest on rank ${maxRank}`, point) };
}

function leastDot(point: ScalarPoint): Dot {
  const [, , value, , , step, rank] = point;
  return { step, value, rank, note: noteOf(value !== null && `rank ${rank}`, point) };
}

function greatestDot(point: ScalarPoint): Dot {
  const [, , , value, , , , step, rank] = point;
  return { step, value, rank, note: noteOf(value !== null && `rank ${rank}`, point) };
}

function noteOf(whose: string | false, { 9: nonFinite }: ScalarPoint): string {
  const others = nonFinite && nonFinite.count > nonFinite.ranks.length ? " and more" : "";
  const lost = nonFinite && `NaN or Inf at step ${nonFinite.step} on ${onRanks(nonFinite.ranks)}${others}`;
  return [whose, lost].filter(Boolean).join(" · ");
}
