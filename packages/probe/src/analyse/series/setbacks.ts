// Finds where a loss gives back what it had gained. It works on logarithms, so that only ratios count, and sums up how
// far each value lies over a bar, which stands above the best level by more the noisier the loss is (Page's CUSUM).
//
//   loss     2.0  1.0  0.5  0.5  0.5  0.8  0.9  5.0  0.5       best level 0.5, bar at about 0.7
//   excess     -    -    -    -    -   .1   .3  2.0    -       it begins at 0.8, is sure at 5.0, and recovers at 0.5
//
// So one large jump and a slight rise that lasts are both found, each at the step where it left the bar.
import { Stretch } from "../../model/episode.ts";
import type { Series } from "./series.ts";
import { MAX_STRETCHES } from "./streaks.ts";

// The bar is 1.3 times the level, or two standard deviations if that is more. With five more to be sure, pure noise raises about one
// setback in millions of saves.
const BAR = { least: Math.log(1.3), deviations: 2, wander: 1.5 };
const SURE_DEVIATIONS = 5;
// The level is smoothed until its own noise is about this, within bounds.
const LEVEL_NOISE = 0.05;
// A young run's level averages at most its last sixth, or it would lag behind the first fall and hide a rise.
const YOUNG_PULL = 6;
const MEMORY_SAVES = 200;
// The mean size of the second difference of unit noise.
const SECOND_DIFFERENCE = 1.954;
// A rise under this ratio that lasts so long is the new level, so that a later fault gets its own first step.
const SETTLED = { ratio: 1.5, share: 0.1, saves: 20 };

/** How far a loss has fallen back: as a ratio to its best, and as a share of all that it had gained. */
export interface Fall {
  readonly ratio: number;
  readonly share: number;
  /** The ratio to the level at which it started. */
  readonly overStart: number;
}

export interface Setback {
  readonly stretch: Stretch;
  readonly from: number;
  readonly to: number;
  readonly peak: Fall;
  /** The highest that it stayed for a while, which no single unlucky batch sets. */
  readonly crest: Fall;
  readonly latest: Fall;
  /** The largest ratio between two saves in a row, less the noise. */
  readonly jump: number;
}

/** A rise while it lasts. All is in levels. */
interface Rise {
  readonly stretch: Stretch;
  readonly bar: number;
  readonly noise: number;
  /** How much of its worst value may be luck. */
  readonly luck: number;
  excess: number;
  isSure: boolean;
  relief: number;
  reliefStep: number | undefined;
  worst: number;
  recent: number;
  crest: number;
  jump: number;
}

export class Setbacks {
  readonly #closed: Setback[] = [];
  /** 1 where up is bad, and -1 for a score. */
  readonly #direction: 1 | -1;
  /** Once a value has been negative, levels are asinh(value / scale). */
  #scale = 0;
  #saves = 0;
  #last = 0;
  #beforeLast = 0;
  #noise = 0;
  #wander = 0;
  /** The farthest that an ordinary value has lately stood over the level, which tells of a heavy tail. */
  #reach = 0;
  #level = 0;
  #highest = 0;
  #start = 0;
  #best = 0;
  #base = 0;
  #rise: Rise | undefined;

  constructor(direction: 1 | -1) {
    this.#direction = direction;
  }

  get all(): Setback[] {
    const rise = this.#rise;
    if (!rise?.isSure) return this.#closed;
    // A short one has recovered once it is back under the bar. A long one may be there by chance.
    rise.stretch.recoveredAt = rise.stretch.saves < 5 ? rise.reliefStep : undefined;
    return [...this.#closed, this.#describe(rise)];
  }

  see(series: Series): void {
    const value = this.#direction > 0 ? series.high : series.low;
    if (value < 0 && this.#scale === 0) {
      this.#scale = Math.max(-value, this.#saves > 0 ? this.#valueAt(this.#highest) : 0);
      this.#saves = 0;
      this.#rise = undefined;
    }
    if (value === 0 && this.#scale === 0 && (this.#direction > 0 || this.#saves === 0)) return;
    const level = this.#levelOf(value);
    if (this.#saves === 0) this.#begin(level);
    // A leap has its own first step, even if chance had put the save before it a little high.
    const unsure = this.#rise?.isSure === false ? this.#rise : undefined;
    if (unsure && level - this.#last > BAR.least + SURE_DEVIATIONS * unsure.noise) this.#rise = undefined;
    this.#rise ??= this.#riseAt(level, series);
    if (this.#rise) this.#follow(this.#rise, level, series.step);
    if (!this.#rise?.isSure) this.#learn(level);
    this.#beforeLast = this.#last;
    this.#last = level;
  }

  #levelOf(value: number): number {
    if (this.#scale > 0) return this.#direction * Math.asinh(value / this.#scale);
    return value === 0 ? this.#best + Math.log(100) : this.#direction * Math.log(value);
  }

  #valueAt(level: number): number {
    return this.#scale > 0 ? this.#scale * Math.sinh(this.#direction * level) : Math.exp(this.#direction * level);
  }

  #begin(level: number): void {
    this.#last = this.#beforeLast = this.#level = this.#highest = this.#start = this.#best = this.#base = level;
    this.#noise = this.#wander = this.#reach = 0;
  }

  #riseAt(level: number, series: Series): Rise | undefined {
    // Few saves give a poor idea of the noise, so it is taken to be larger.
    const noise = this.#noise + (3 * this.#noise + 0.5) / Math.max(1, this.#saves);
    const bar = this.#base + Math.hypot(BAR.least, BAR.deviations * noise) + BAR.wander * this.#wander;
    if (level <= bar) return undefined;
    const stretch = new Stretch(
      series,
      series.ranksWhere((value) => this.#levelOf(value) > bar),
    );
    const counts = { excess: 0, relief: 0, jump: 0, reliefStep: undefined, isSure: false };
    const luck = Math.max(2 * noise, this.#reach);
    return { stretch, bar, noise, luck, worst: level, recent: level, crest: -Infinity, ...counts };
  }

  #follow(rise: Rise, level: number, step: number): void {
    const { stretch, bar, noise } = rise;
    if (level > bar) stretch.add(step);
    rise.worst = Math.max(rise.worst, level);
    rise.jump = Math.max(rise.jump, level - this.#last - BAR.deviations * noise);
    rise.recent += (level - rise.recent) / Math.min(stretch.saves + Number(level <= bar), 8);
    if (stretch.saves >= 3) rise.crest = Math.max(rise.crest, rise.recent - noise);
    if (!rise.isSure) {
      rise.excess += level - bar;
      rise.isSure = rise.excess > SURE_DEVIATIONS * noise;
      if (rise.excess <= 0) this.#rise = undefined;
      return;
    }
    rise.relief = Math.max(0, rise.relief + bar - level);
    rise.reliefStep = level > bar ? undefined : (rise.reliefStep ?? step);
    if (rise.reliefStep !== undefined && rise.relief > 1.5 * SURE_DEVIATIONS * noise)
      this.#close(rise, rise.reliefStep);
    else if (
      stretch.saves >= Math.max(SETTLED.saves, Math.min(stretch.savesBefore / 3, MEMORY_SAVES)) &&
      !isMarked(this.#fallTo(rise.crest))
    ) {
      this.#close(rise, step);
      this.#base = this.#level = rise.recent;
    }
  }

  #close(rise: Rise, recoveredAt: number): void {
    rise.stretch.recoveredAt = recoveredAt;
    this.#closed.push(this.#describe(rise));
    this.#rise = undefined;
    if (this.#closed.length <= MAX_STRETCHES) return;
    const ratios = this.#closed.map(({ peak }) => peak.ratio);
    this.#closed.splice(ratios.indexOf(Math.min(...ratios)), 1);
  }

  #learn(level: number): void {
    const [last, beforeLast] = [this.#last, this.#beforeLast];
    this.#saves++;
    const bend = Math.abs(level - 2 * last + beforeLast) / SECOND_DIFFERENCE;
    this.#noise += (bend - this.#noise) * Math.max(2 / MEMORY_SAVES, 2 / (this.#saves + 1));
    this.#reach = Math.max(this.#reach * (1 - 1 / (5 * MEMORY_SAVES)), level - this.#level);
    // The median of three, so that an epoch's short last batch sets no best.
    const steady = Math.max(Math.min(level, last), Math.min(Math.max(level, last), beforeLast));
    const leastPull = Math.max(1 / 32, YOUNG_PULL / this.#saves);
    const pull = Math.min(1 / 2, Math.max(leastPull, (LEVEL_NOISE * LEVEL_NOISE) / (this.#noise * this.#noise)));
    this.#level += (steady - this.#level) * pull;
    this.#wander += (Math.max(0, this.#level - this.#base) - this.#wander) / MEMORY_SAVES;
    this.#highest = Math.max(this.#highest, this.#level);
    this.#base = Math.min(this.#base, this.#level);
    if (this.#level >= this.#best) return;
    this.#best = this.#level;
    this.#start = this.#highest;
  }

  #fallTo(level: number): Fall {
    const [start, best] = [this.#valueAt(this.#start), this.#valueAt(this.#best)];
    const gained = Math.max(Math.abs(start - best), Math.abs(best));
    const share = (this.#direction * (this.#valueAt(level) - best)) / gained;
    return { ratio: Math.exp(level - this.#best), share, overStart: Math.exp(level - this.#start) };
  }

  #describe({ stretch, worst, crest, recent, luck, jump }: Rise): Setback {
    const peak = this.#fallTo(Math.max(crest, worst - luck));
    const [from, to] = [this.#valueAt(this.#base), this.#valueAt(worst)];
    return { stretch, from, to, peak, crest: this.#fallTo(crest), latest: this.#fallTo(recent), jump: Math.exp(jump) };
  }
}

export function isMarked({ ratio, share }: Fall): boolean {
  return ratio >= SETTLED.ratio && share >= SETTLED.share;
}
