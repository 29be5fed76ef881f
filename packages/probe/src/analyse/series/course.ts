import type { Stretch } from "../../model/episode.ts";
import { isGradientNorm } from "./roles.ts";
import type { Series } from "./series.ts";

// A rate that rises to no more than its earlier peak is a restart or a cycle. One that goes past it is a change.
const RESTART_TOLERANCE = 1.05;
// A loss takes a few saves to answer.
const SAVES_TO_ANSWER = 3;
const RECENT_SAVES = 4;

/** What else happened in a phase, by which the rules tell a schedule from a fault. */
export class Course {
  hasRewards = false;
  /** The latest loss, as a share of the highest. */
  lossLeft = 1;
  /** The recent loss, as a share of the first. Unknown without a training loss that starts above zero. */
  lossKept: number | undefined;
  /** The largest of the gradient norms' first finite values. */
  firstGradient = 0;
  resumeSteps: readonly number[] = [];
  /** Where the loss or the weights were NaN or Inf. */
  readonly nonFiniteSteps = new Set<number>();
  readonly #restartSteps: number[] = [];
  readonly #epochSteps: number[] = [];
  readonly #earlier = new Map<Series, { first: number; recent: number; last: number; peak: number }>();
  readonly #gradients = new Set<Series>();

  see(series: Series): void {
    const { role, step, isFinite: isSound } = series;
    if (!isSound && (role === "loss" || role === "weight")) this.nonFiniteSteps.add(step);
    if (isSound && (role === "rate" || role === "epoch" || role === "loss")) this.#follow(series);
    if (isSound && role === "gradient" && !this.#gradients.has(series)) {
      this.#gradients.add(series);
      if (isGradientNorm(series)) this.firstGradient = Math.max(this.firstGradient, series.high);
    }
  }

  #follow(series: Series): void {
    const { role, mean, step } = series;
    const { first = mean, recent = mean, last = mean, peak = mean } = this.#earlier.get(series) ?? {};
    const isRestart = role === "rate" && mean > last && last < peak && mean <= RESTART_TOLERANCE * peak;
    if (isRestart) this.#restartSteps.push(step);
    if (role === "epoch" && Math.floor(mean) !== Math.floor(last)) this.#epochSteps.push(step);
    const smoothed = recent + (mean - recent) / RECENT_SAVES;
    if (role === "loss") {
      this.lossLeft = Math.abs(mean / peak);
      this.lossKept = first > 0 ? smoothed / first : undefined;
    }
    this.#earlier.set(series, { first, recent: smoothed, last: mean, peak: Math.max(peak, mean) });
  }

  followsRestart(stretch: Stretch): boolean {
    return follows(stretch, this.#restartSteps);
  }

  followsEdge(stretch: Stretch): boolean {
    return follows(stretch, this.#epochSteps) || follows(stretch, this.resumeSteps);
  }
}

function follows({ firstStep, previousStep }: Stretch, steps: readonly number[]): boolean {
  const spacing = firstStep - previousStep;
  return steps.some((step) => step >= firstStep - SAVES_TO_ANSWER * spacing && step <= firstStep + spacing);
}
