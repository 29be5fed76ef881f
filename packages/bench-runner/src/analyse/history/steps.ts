import { at } from "@diag/stats";
import type { Margin } from "../../model/criteria.ts";
import { mean } from "../../model/moments.ts";
import type { Centre } from "../statistics/centre.ts";
import { changePoints, hidesChange, levelsAround, scatterOf, thresholdOf } from "./change-points.ts";
import { spikesOf } from "./spikes.ts";

/** What a history's levels show. All sizes are logarithms. */
export interface Shape {
  readonly steps: readonly { index: number; size: number }[];
  readonly spikes: readonly number[];
  /** The mean of each stretch between steps. */
  readonly plateaus: readonly number[];
  /** The newest result stands apart, but so did earlier ones that came back. */
  readonly mayEndInSpike: boolean;
  /** The results are too few for finding no step to mean that there is none. */
  readonly isTooShort: boolean;
}

export function shapeOf(levels: readonly Centre[], margin: Margin, alpha: number): Shape {
  const all = levels.map(({ value }) => value);
  const spikes = spikesOf(all, scatterOf(levels), margin.up);
  const isSpike = new Set(spikes);
  const kept = [...levels.keys()].filter((index) => !isSpike.has(index));
  const cutsIn = (indices: readonly number[]): number[] =>
    changePoints(
      indices.map((index) => at(levels, index)),
      margin,
      alpha,
    );
  let cuts = cutsIn(kept);
  const mayEndInSpike = spikes.length > 0 && cuts.at(-1) === kept.length - 1;
  if (mayEndInSpike) {
    kept.pop();
    cuts = cutsIn(kept);
  }
  const [steady, values] = [kept.map((index) => at(levels, index)), kept.map((index) => at(all, index))];
  const canTell = kept.length > 1 && Number.isFinite(thresholdOf(steady, alpha).threshold);
  return {
    steps: levelsAround(values, cuts).map(({ step }, nth) => ({ index: at(kept, at(cuts, nth)), size: step })),
    spikes,
    plateaus: [0, ...cuts].map((start, nth) => mean(values.slice(start, cuts[nth]))),
    mayEndInSpike,
    isTooShort: cuts.length === 0 && (!canTell || hidesChange(steady, margin, alpha)),
  };
}
