import { at } from "@diag/stats";
import type { Margin } from "../../model/criteria.ts";
import { mean } from "../../model/moments.ts";
import type { Centre } from "../statistics/centre.ts";
import { changePoints, detectableStep, hidesChange, levelsAround, scatterOf, thresholdOf } from "./change-points.ts";
import { briefLevels, spikesOf } from "./spikes.ts";

/** What a history's levels show. All sizes are logarithms. */
export interface Shape {
  readonly steps: readonly { index: number; size: number }[];
  readonly spikes: readonly number[];
  /** The mean of each stretch between steps. */
  readonly plateaus: readonly number[];
  /** The newest result stands apart, but so did earlier ones that came back. */
  readonly mayEndInSpike: boolean;
  /** The smallest lasting step that would have been marked four times in five. */
  readonly detectable: number;
  /** The results are too few for finding no step to mean that there is none. */
  readonly isTooShort: boolean;
}

export function shapeOf(levels: readonly Centre[], margin: Margin, alpha: number): Shape {
  const all = levels.map(({ value }) => value);
  const isSpike = new Set(spikesOf(all, scatterOf(levels), margin.up));
  let kept = [...levels.keys()].filter((index) => !isSpike.has(index));
  const cutsIn = (indices: readonly number[]): number[] =>
    changePoints(
      indices.map((index) => at(levels, index)),
      margin,
      alpha,
    );
  let cuts = cutsIn(kept);
  for (;;) {
    const brief = briefLevels(
      kept.map((index) => at(all, index)),
      cuts,
    ).map((nth) => at(kept, nth));
    if (brief.length === 0) break;
    for (const index of brief) isSpike.add(index);
    kept = kept.filter((index) => !isSpike.has(index));
    cuts = cutsIn(kept);
  }
  const spikes = [...isSpike].sort((a, b) => a - b);
  const mayEndInSpike = spikes.length > 0 && cuts.at(-1) === kept.length - 1;
  if (mayEndInSpike) {
    kept.pop();
    cuts = cutsIn(kept);
  }
  const [steady, values] = [kept.map((index) => at(levels, index)), kept.map((index) => at(all, index))];
  const plateaus = [0, ...cuts].map((start, nth) => mean(values.slice(start, cuts[nth])));
  const flattened = plateaus.flatMap((plateau, nth) =>
    steady.slice(cuts[nth - 1] ?? 0, cuts[nth]).map((level) => ({ ...level, value: level.value - plateau })),
  );
  const canTell = kept.length > 1 && Number.isFinite(thresholdOf(steady, alpha).threshold);
  return {
    steps: levelsAround(values, cuts).map(({ step }, nth) => ({ index: at(kept, at(cuts, nth)), size: step })),
    spikes,
    plateaus,
    mayEndInSpike,
    detectable: canTell ? detectableStep(flattened, alpha) : Infinity,
    isTooShort: cuts.length === 0 && (!canTell || hidesChange(steady, margin, alpha)),
  };
}
