import type { Course } from "../analyse/series/course.ts";
import type { Series } from "../analyse/series/series.ts";
import { Streaks } from "../analyse/series/streaks.ts";
import type { Episode } from "../model/episode.ts";
import { episodeOf, type Watcher } from "./rule.ts";

// Replicas get the same gradients, so their weights agree but for the rounding of the norm.
const SAME = 1e-6;
const APART = 1e-5;
const LASTING_SAVES = 3;

/** Finds weights that started the same on all ranks and have parted for good, however slightly. Adds to `other`. */
export class ReplicaWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #other: Watcher<Series>;
  readonly #apart = new Streaks<undefined>();
  #startedSame: boolean | undefined;

  constructor(series: Series, other: Watcher<Series>) {
    this.#series = series;
    this.#other = other;
  }

  see(series: Series): void {
    this.#other.see(series);
    if (series.size < 2) return;
    const spread = (series.high - series.low) / series.high;
    this.#startedSame ??= spread <= SAME;
    if (!this.#startedSame) return;
    if (spread <= SAME) this.#apart.fails(series.step);
    else if (spread > APART) this.#apart.holds(series, () => ({ ranks: loners(series), note: undefined }));
  }

  episodes(course: Course): Episode[] {
    // Weights that have met again before are averaged now and then, on purpose.
    const [first] = this.#apart.all;
    const own =
      first && first.stretch.recoveredAt === undefined && first.stretch.saves >= LASTING_SAVES ? [first.stretch] : [];
    const what = "was the same on all ranks, and now differs";
    return [
      ...this.#other.episodes(course),
      ...own.map((stretch) => episodeOf(this.#series, { kind: "rank_drift", stretch, standing: "fault" }, what)),
    ];
  }
}

/** The ranks that do not hold what most do. */
function loners(series: Series): number[] {
  const middle = series.values.slice(0, series.size).sort((a, b) => a - b)[series.size >> 1] ?? 0;
  const isUsual = (value: number): boolean => Math.abs(value - middle) <= SAME * middle;
  const hasMajority = 2 * series.ranksWhere(isUsual).length > series.size;
  return series.ranksWhere((value) => !hasMajority || !isUsual(value));
}
