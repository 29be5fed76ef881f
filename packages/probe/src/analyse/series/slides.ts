// Finds where a value set out on its way to a fault that is certain only later. A slide begins at twice, or half, the
// level that the value had held. One that stalls before it is deep was only a change of level.
//
//   variety   1.2  1.2  0.5  0.5  0.5  0.5  0.5  0.5  0.5  0.2  0.1  0.05
//                       a slide, which stalls ........      the slide that ends in a collapse
import { Stretch } from "../../model/episode.ts";
import type { Series } from "./series.ts";
import { MAX_STRETCHES } from "./streaks.ts";

const DOUBLING = Math.log(2);
// What grows like the square root of time needs three times its age to double.
const STALLED = { saves: 5, ages: 3 };
// The level follows a change for the worse slowly, or it would keep up with a slide.
const PULL = { better: 1 / 2, worse: 1 / 20 };
const TINY = 1e-30;

export interface Slide {
  readonly stretch: Stretch;
  /** The value that it had held. */
  readonly from: number;
}

export class Slides {
  /** Those that were deep, and the one under way. */
  readonly all: Slide[] = [];
  /** 1 for growth, and -1 for shrinking. */
  readonly #direction: 1 | -1;
  readonly #depth: number;
  /** NaN before the first value: a field that has held `undefined` costs an allocation for each number. */
  #held = Number.NaN;
  /** The slide under way, with its level and age when it last doubled. */
  #open: { stretch: Stretch; mark: number; markSaves: number; isDeep: boolean } | undefined;

  /** Once it has gone the factor `deep`, a slide ends only by coming back. */
  constructor(direction: 1 | -1, deep: number) {
    this.#direction = direction;
    this.#depth = Math.log(deep);
  }

  get open(): Slide | undefined {
    return this.#open && this.all.at(-1);
  }

  see(series: Series, value: number): void {
    const level = this.#levelOf(value);
    const held = Number.isNaN(this.#held) ? level : this.#held;
    const open = this.#open;
    const hasStalled =
      open !== undefined &&
      !open.isDeep &&
      level < open.mark + DOUBLING &&
      open.stretch.saves - open.markSaves >= Math.max(STALLED.saves, STALLED.ages * open.markSaves);
    if (level > held + DOUBLING && !hasStalled) {
      this.#extend(series, level, held);
      return;
    }
    if (open) open.stretch.recoveredAt = series.step;
    if (open && (!open.isDeep || this.all.length > MAX_STRETCHES)) this.all.pop();
    this.#open = undefined;
    this.#held = hasStalled ? level : held + (level - held) * (level < held ? PULL.better : PULL.worse);
  }

  #levelOf(value: number): number {
    return this.#direction * Math.log(Math.max(value, TINY));
  }

  #extend(series: Series, level: number, held: number): void {
    if (!this.#open) {
      const ranks = series.ranksWhere((value) => this.#levelOf(value) > held + DOUBLING);
      this.#open = { stretch: new Stretch(series, ranks), mark: held, markSaves: 0, isDeep: false };
      this.all.push({ stretch: this.#open.stretch, from: Math.exp(this.#direction * held) });
    }
    const open = this.#open;
    open.stretch.add(series.step);
    open.isDeep ||= level - held >= this.#depth;
    if (level < open.mark + DOUBLING) return;
    open.mark = level;
    open.markSaves = open.stretch.saves;
  }
}
