// Finds where a size, such as a norm, leaves its usual level. That level follows the values, but by at most 3/n in the
// logarithm at the nth save. So it keeps up with whatever grows like a power of time, as counters, warm-ups and
// weights from zero do, and it falls behind a jump or an exponential.
import { Stretch } from "../../model/episode.ts";
import type { Series } from "./series.ts";
import { MAX_STRETCHES } from "./streaks.ts";

const FOLLOWED_POWER = 3;
// The first values only set the level: layers that start at zero leap there.
export const SETTLING_SAVES = 3;
const MARGIN = Math.log(2);
const NOTABLE_FACTOR = 3;
const ZERO_LEVEL = 700;
// The mean size of the difference of unit noise.
const DIFFERENCE = 1.128;

export interface Excursion {
  readonly stretch: Stretch;
  readonly from: number;
  to: number;
  /** How many times the usual level it reached, less the noise. */
  factor: number;
  /** How many times the farthest that the series had been before. */
  overRecord: number;
  /** The largest ratio between two saves in a row. */
  jump: number;
  /** How many saves lay past the alarm, and the most that an earlier excursion had. */
  farSaves: number;
  readonly farSavesBefore: number;
}

export class Excursions {
  readonly #closed: Excursion[] = [];
  /** 1 for growth, and -1 for shrinking. */
  readonly #direction: 1 | -1;
  readonly #alarm: number;
  #saves = 0;
  #last = 0;
  #usual = 0;
  #noise = 0;
  #record = 0;
  #mostFarSaves = 0;
  #open: Excursion | undefined;
  /** The usual level and two deviations, as they were when the open excursion began. */
  #origin = 0;

  /** Once it is past the factor `alarm`, an excursion ends only by coming back. */
  constructor(direction: 1 | -1, alarm: number) {
    this.#direction = direction;
    this.#alarm = alarm;
  }

  get all(): Excursion[] {
    return this.#open && this.#open.factor >= NOTABLE_FACTOR ? [...this.#closed, this.#open] : this.#closed;
  }

  see(series: Series): void {
    const value = this.#direction > 0 ? Math.max(series.high, -series.low) : series.low;
    if (value === 0 && (this.#direction > 0 || this.#saves === 0)) {
      this.#close(series.step);
      return;
    }
    const level = this.#direction > 0 ? series.logPeak : Math.min(-series.logLow, ZERO_LEVEL);
    if (this.#saves < SETTLING_SAVES) {
      if (value === 0) return;
      this.#usual = this.#record = level;
    }
    const bar = (this.#open?.farSaves ? this.#origin : this.#usual + 2 * this.#noise) + MARGIN;
    if (level > bar) this.#extend(series, value, level, bar);
    else if (this.#open) this.#close(series.step);
    if (!this.#open?.farSaves) this.#learn(level);
    this.#last = level;
  }

  #levelOf(value: number): number {
    return value === 0 ? -this.#direction * ZERO_LEVEL : this.#direction * Math.log(Math.abs(value));
  }

  #extend(series: Series, value: number, level: number, bar: number): void {
    // A leap has its own first step, even if chance had put the save before it a little high.
    const isLeap = level - this.#last > Math.log(NOTABLE_FACTOR) + 2 * this.#noise;
    if (!this.#open || (isLeap && this.#open.factor < NOTABLE_FACTOR)) {
      this.#origin = bar - MARGIN;
      const stretch = new Stretch(
        series,
        series.ranksWhere((own) => this.#levelOf(own) > bar),
      );
      const sizes = { from: Math.exp(this.#direction * this.#usual), to: value, factor: 0, overRecord: 0, jump: 0 };
      this.#open = { stretch, ...sizes, farSaves: 0, farSavesBefore: this.#mostFarSaves };
    }
    const [open, factor] = [this.#open, Math.exp(level - this.#origin)];
    open.stretch.add(series.step);
    open.jump = Math.max(open.jump, Math.exp(level - this.#last));
    if (factor >= this.#alarm) open.farSaves++;
    if (factor <= open.factor) return;
    open.factor = factor;
    open.to = value;
    open.overRecord = Math.exp(level - this.#record);
  }

  #close(step: number): void {
    const open = this.#open;
    if (!open) return;
    this.#open = undefined;
    open.stretch.recoveredAt = step;
    const isNew = open.farSaves > this.#mostFarSaves || (open.overRecord > 1.5 && open.farSaves >= this.#mostFarSaves);
    if (isNew && open.factor >= NOTABLE_FACTOR && this.#closed.length < MAX_STRETCHES) this.#closed.push(open);
    this.#mostFarSaves = Math.max(this.#mostFarSaves, open.farSaves);
    if (open.farSaves === 0) this.#record = Math.max(this.#record, this.#levelOf(open.to));
  }

  #learn(level: number): void {
    const reach = FOLLOWED_POWER / ++this.#saves;
    this.#usual += Math.max(-reach, Math.min(reach, (level - this.#usual) / 2));
    if (this.#open || this.#saves <= SETTLING_SAVES) return;
    this.#record = Math.max(this.#record, level);
    const change = Math.min(3, Math.abs(level - this.#last)) / DIFFERENCE;
    this.#noise += (change - this.#noise) / Math.min(100, this.#saves - SETTLING_SAVES + 1);
  }
}
