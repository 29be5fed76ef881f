// A run's overview is cut up for the page, which loads the outline at once, and each curve when it comes into view.
import { groupBy } from "@diag/stats";
import type { Curve, Outline, Overview, PhaseOutline, PhaseOverview } from "../model/viewer-data.ts";

const CURVES_PER_PART = 6;

const partOf = (index: number): number => Math.floor(index / CURVES_PER_PART);

export function outlineOf({ phases, verdict }: Overview): Outline {
  const outlines = Object.entries(phases).map(([phase, overview]) => [phase, phaseOutline(overview)]);
  return { phases: Object.fromEntries(outlines), verdict };
}

export function curveParts({ scalars }: PhaseOverview): Curve[][] {
  const parts = groupBy(scalars.entries(), ([index]) => partOf(index));
  return [...parts.values()].map((part) => part.map(([, curve]) => curve));
}

function phaseOutline({ keys, scalars, schedules, ranges, shares }: PhaseOverview): PhaseOutline {
  return {
    ...{ schedules, ranges, shares },
    keys: keys.map(({ key, ranks }) => ({ key, ranks })),
    curves: scalars.map(({ key, name, layer }, index) => ({ key, name, layer, part: partOf(index) })),
  };
}
