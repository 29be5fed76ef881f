import type { Course } from "../analyse/series/course.ts";
import { type Excursion, Excursions, SETTLING_SAVES } from "../analyse/series/excursions.ts";
import { type Role, wordsOf } from "../analyse/series/roles.ts";
import type { Series } from "../analyse/series/series.ts";
import { type Episode, Stretch } from "../model/episode.ts";
import { brief, type Excuse, episodeOf, type Rule, type Watcher } from "./rule.ts";

const WATCHED: readonly Role[] = ["gradient", "weight", "activation", "loss", "rate"];
const FACTOR = 1000;
const LASTING_SAVES = 3;
// Where the loss is down to this share, gradients fade because the task is solved, unless they drop at a stroke.
const SOLVED = { lossLeft: 0.01, abruptJump: 1e5 };
// Adam's usual epsilon. A gradient below it hardly moves a weight.
const NO_GRADIENT = 1e-8;

function isWatched({ role, column }: Series): boolean {
  // A discriminator that is never wrong teaches the generator nothing.
  return WATCHED.includes(role) || (role === "contested_loss" && / (d|disc|discriminator) /.test(wordsOf(column.name)));
}

/**
 * `vanishing`: a gradient, weight, activation or discriminator's loss stays under a thousandth of its usual level, or
 * the loss drops to exactly 0.
 */
export const VANISHING: Rule = {
  kind: "vanishing",
  isTestable: ({ series }) =>
    series.some((one) => isWatched(one) && one.role !== "rate" && one.savesBefore >= SETTLING_SAVES),
  watch: (series) => (isWatched(series) ? new VanishingWatcher(series) : undefined),
};

class VanishingWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #excursions = new Excursions(-1, FACTOR);
  /** From the first save, for as long as a gradient has been all but zero. */
  #starved: Stretch | undefined;

  constructor(series: Series) {
    this.#series = series;
  }

  see(series: Series): void {
    this.#excursions.see(series);
    if (series.savesBefore === 0 && series.role === "gradient")
      this.#starved = new Stretch(
        series,
        series.ranksWhere(() => true),
      );
    if (this.#starved && Math.max(series.high, -series.low) >= NO_GRADIENT) this.#starved = undefined;
    this.#starved?.add(series.step);
  }

  episodes(course: Course): Episode[] {
    const [series, starved] = [this.#series, this.#starved];
    if (starved && starved.saves >= LASTING_SAVES) {
      const facts = {
        kind: "vanishing",
        stretch: starved,
        standing: "normal",
        why: "which is right only for an unused layer",
      } as const;
      return [episodeOf(series, facts, `has always been under ${NO_GRADIENT}`)];
    }
    return this.#excursions.all
      .filter(({ farSaves }) => farSaves > 0)
      .map((excursion) => {
        const { stretch, from, to, factor } = excursion;
        const strength = series.role === "rate" ? Infinity : factor;
        const facts = { kind: "vanishing", stretch, strength, ...this.#judge(excursion, course) } as const;
        return episodeOf(series, facts, `shrinks from about ${brief(from)} to ${brief(to)}`);
      });
  }

  #judge({ stretch, to, jump, farSaves, farSavesBefore }: Excursion, { lossLeft, hasRewards }: Course): Excuse {
    const { role } = this.#series;
    // An expert that gets no token, or a hinge that is met, is zero now and then.
    if (role === "rate" || farSaves < Math.max(LASTING_SAVES, 3 * farSavesBefore)) return { standing: "sign" };
    const isAbrupt = jump >= SOLVED.abruptJump;
    if (role === "loss" && (to !== 0 || this.#series.mean !== 0 || hasRewards || farSavesBefore > 0))
      return { standing: "sign" };
    if (role === "gradient" && (lossLeft === 0 || (lossLeft < SOLVED.lossLeft && !isAbrupt)))
      return { standing: "sign" };
    if (stretch.recoveredAt !== undefined) return { standing: "normal", why: "for a while" };
    return { standing: farSaves < 10 ? "pending" : "fault" };
  }
}
