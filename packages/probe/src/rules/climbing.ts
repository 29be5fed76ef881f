// A gradient that is never zeroed grows like a power of time, and may do so from the first step. No usual level can
// tell that from a warm-up, so here it is held against the run's first gradients, and the loss decides.
import type { Course } from "../analyse/series/course.ts";
import type { Series } from "../analyse/series/series.ts";
import { Slides } from "../analyse/series/slides.ts";
import type { Episode, Standing } from "../model/episode.ts";
import { brief, episodeOf, type Watcher } from "./rule.ts";

// Sound gradients spike tenfold. They may grow a hundredfold as a model leaves a plateau, but then its loss falls.
const FACTOR = { odd: 20, grave: 100 };
const MIN_SIZE = 1;
const LEARNT_SHARE = 0.5;
const LASTING_SAVES = 3;
// A sum over many batches moves by less than this share between saves. One batch's gradient mostly moves by more.
const STEADY_CHANGE = 0.1;
const ROUNDING = 1e-5;
// A job that is followed gets this long to show that its loss falls.
const PATIENCE = { saves: 10, steps: 200 };

export class ClimbWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #slides = new Slides(1, FACTOR.odd);
  readonly #latest = new Float64Array(LASTING_SAVES);
  #saves = 0;
  #first = 0;
  #lastLevel = 0;
  #change = 0;

  constructor(series: Series) {
    this.#series = series;
  }

  see(series: Series): void {
    if (series.high <= 0) return;
    this.#first ||= series.high;
    // What it does below its first size is no part of a climb past that.
    this.#slides.see(series, Math.max(series.high, this.#first));
    if (this.#saves > 0) this.#change += (Math.abs(series.logPeak - this.#lastLevel) - this.#change) / LASTING_SAVES;
    this.#lastLevel = series.logPeak;
    this.#latest[this.#saves++ % LASTING_SAVES] = series.high;
  }

  episodes({ firstGradient, lossKept, hasRewards }: Course): Episode[] {
    const [slide, size] = [this.#slides.open, Math.min(...this.#latest)];
    if (!slide || hasRewards || size < MIN_SIZE) return [];
    const { stretch, from } = slide;
    // A layer behind one that starts at zero grows by any factor, but only up to the size of the others.
    const factor = size / Math.max(from, firstGradient);
    const isStuck = lossKept !== undefined && lossKept > LEARNT_SHARE;
    const isClipped = Math.max(...this.#latest) < size * (1 + ROUNDING);
    const isTelling = factor >= FACTOR.grave || (this.#change < STEADY_CHANGE && !isClipped);
    if (factor < FACTOR.odd || !(isStuck || isTelling)) return [];
    const isOld = stretch.saves >= PATIENCE.saves && stretch.lastStep - stretch.firstStep >= PATIENCE.steps;
    const standing: Standing = !isStuck || !isTelling ? "doubt" : isOld ? "fault" : "pending";
    const why = isStuck ? "and stays there while the loss has not halved" : "and stays there";
    const facts = { kind: "exploding", stretch, strength: factor, standing, why } as const;
    return [episodeOf(this.#series, facts, `climbs from about ${brief(from)} to ${brief(size)}`)];
  }
}
