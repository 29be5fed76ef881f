import { at, quantile } from "@diag/stats";
import type { Series } from "../analyse/series/series.ts";
import { Streaks } from "../analyse/series/streaks.ts";
import type { Episode, Onset } from "../model/episode.ts";
import { onRanks } from "../model/fault.ts";
import { ReplicaWatcher } from "./replicas.ts";
import { brief, type Rule, type Watcher } from "./rule.ts";

// With two ranks there is no telling which of them left.
const MIN_RANKS = 3;
// A rank is out when it lies this many of the others' standard deviations from their median, and also by a margin
// that matters: a tenth of the value, or a fifth of the way from black to white.
const DEVIATIONS = 6;
const MIN_SHARE = 0.1;
const MIN_BRIGHTNESS_LEVELS = 50;
// The others' spread is pooled over this many steps on each side, since few ranks give a poor one.
const POOLED_STEPS = 5;

/**
 * `rank_drift`: of three ranks or more, one stays far from the rest in a number, an array's mean or its pictures'
 * brightness.
 */
export const RANK_DRIFT: Rule = {
  kind: "rank_drift",
  isTestable: ({ series }) => series.some(({ mostRanks, savesBefore }) => mostRanks >= MIN_RANKS && savesBefore > 0),
  watches: "several-ranks",
  watch(series, siblings) {
    if (!["number", "array_mean", "brightness"].includes(series.column.source)) return undefined;
    const drift = new DriftWatcher(series, siblings);
    return series.role === "weight" ? new ReplicaWatcher(series, drift) : drift;
  },
};

interface Outlier extends Onset {
  readonly rankCount: number;
  readonly rank: number;
  readonly value: number;
  readonly median: number;
  readonly othersVariance: number;
}

/** Finds the steps at which one rank stays far from the rest, on the same side, for several saves in a row. */
class DriftWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #caution: number;
  /** The latest saves. A save is judged for good once those after it have come. */
  readonly #window: Outlier[] = [];
  #saves = 0;
  /** The outliers in a row up to the last save that was judged, of which only the first few are kept. */
  #streak: Outlier[] = [];
  readonly #lasting = new Streaks<Outlier>();

  /** `siblings` is how many numbers the key has. Each is a try for chance, so each must lie farther out. */
  constructor(series: Series, siblings: number) {
    this.#series = series;
    this.#caution = Math.sqrt(Math.max(1, Math.log10(siblings)));
  }

  see(series: Series): void {
    if (series.size < MIN_RANKS) return;
    this.#saves++;
    this.#window.push(farthestRank(series));
    if (this.#window.length > 2 * POOLED_STEPS + 1) this.#window.shift();
    if (this.#saves > POOLED_STEPS) this.#judge(this.#window.length - 1 - POOLED_STEPS);
  }

  episodes(): Episode[] {
    const { key, name, layer, source } = this.#series.column;
    // The last saves are judged on a copy, since more may follow them.
    const copy = new DriftWatcher(this.#series, 10 ** (this.#caution ** 2));
    copy.#window.push(...this.#window);
    copy.#saves = this.#saves;
    copy.#streak = [...this.#streak];
    copy.#lasting.copyFrom(this.#lasting);
    for (let index = Math.max(0, this.#window.length - POOLED_STEPS); index < this.#window.length; index++)
      copy.#judge(index);
    // Ranks with fixed prompts of their own differ in brightness from the first step, which is no drift.
    return copy.#lasting.all
      .filter(({ stretch }) => stretch.saves >= this.#needed && (source !== "brightness" || stretch.savesBefore > 0))
      .map(({ stretch, note: { rank, value, median } }) => {
        const message = `"${name}" is ${brief(value)} on ${onRanks([rank])}, against about ${brief(median)} on the others`;
        return { kind: "rank_drift", key, layer, stretch, message, standing: "fault" };
      });
  }

  /** Longer runs give chance more tries, so they need longer streaks. */
  get #needed(): number {
    return Math.max(2, Math.ceil(Math.log10(this.#saves)) + 1);
  }

  #judge(index: number): void {
    const outlier = at(this.#window, index);
    const [isOut, previous] = [this.#isOut(index), this.#streak.at(-1)];
    const goesOn =
      isOut && previous?.rank === outlier.rank && previous.value > previous.median === outlier.value > outlier.median;
    if (!goesOn) {
      this.#lasting.fails(outlier.step);
      this.#streak = [];
    }
    if (!isOut) return;
    this.#streak.push(outlier);
    if (!this.#lasting.isOpen && this.#streak.length < this.#needed) return;
    for (const one of this.#lasting.isOpen ? [outlier] : this.#streak)
      this.#lasting.holds(one, () => ({ ranks: [one.rank], note: one }));
    this.#streak = [outlier];
  }

  #isOut(index: number): boolean {
    const { value, median, rankCount } = at(this.#window, index);
    const margin = this.#series.column.source === "brightness" ? MIN_BRIGHTNESS_LEVELS : MIN_SHARE * Math.abs(median);
    if (Math.abs(value - median) <= margin) return false;
    const near = this.#window.slice(Math.max(0, index - POOLED_STEPS), index + POOLED_STEPS + 1);
    const pooled = Math.sqrt(near.reduce((sum, { othersVariance }) => sum + othersVariance, 0) / near.length);
    // Leaving out the farthest of a few ranks makes the rest look closer than they are.
    return Math.abs(value - median) > (pooled * this.#caution * DEVIATIONS * (rankCount - 1)) / (rankCount - 2);
  }
}

function farthestRank({ step, previousStep, savesBefore, ranks, values, size }: Series): Outlier {
  const sorted = values.slice(0, size).sort((a, b) => a - b);
  const median = quantile(sorted, 0.5);
  const isHigh = Number(sorted.at(-1)) - median >= median - Number(sorted[0]);
  const value = Number(isHigh ? sorted.pop() : sorted.shift());
  const centre = quantile(sorted, 0.5);
  // Among many ranks, a second one that strays must not hide the first.
  const distances = sorted
    .map((other) => (other - centre) ** 2)
    .sort((a, b) => a - b)
    .slice(0, Math.ceil(0.9 * sorted.length));
  const othersVariance = distances.reduce((sum, distance) => sum + distance, 0) / (distances.length - 1);
  const rank = at(ranks, values.indexOf(value));
  return { step, previousStep, savesBefore, rankCount: size, rank, value, median: centre, othersVariance };
}
