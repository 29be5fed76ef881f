import { wordsOf } from "../analyse/series/roles.ts";
import type { Series } from "../analyse/series/series.ts";
import { Streaks } from "../analyse/series/streaks.ts";
import type { Episode, Onset } from "../model/episode.ts";
import { HaltWatcher } from "./halted-layers.ts";
import { brief, episodeOf, type Rule, type Watcher } from "./rule.ts";

// It must have changed this often, or it is a constant, such as a reference picture.
const MIN_CHANGES = 2;
// As a rate decays to nothing, the last few saves may be alike: so one more repeat for each 20 saves, up to 20.
const REPEATS = { least: 2, most: 20, savesForOne: 20 };
// A number that had been moving by fewer of its own last digits has only converged, or was rounded.
const MIN_DIGIT_STEPS = 20;
// The first step of a warm-up has a rate of zero, and a loss scaler skips a few.
const MIN_IDLE_SAVES = 3;

function isStillable({ role, column }: Series): boolean {
  if (column.source !== "number") return column.source === "fingerprint";
  // An error rate is a count, which repeats by chance.
  return ["loss", "side_loss", "weight"].includes(role) && !/ (err|error|wer|cer) /.test(wordsOf(column.name));
}

/**
 * `frozen`: an update norm is 0 for three saves; or a picture, array, loss or weight norm that was changing is the very
 * same for three.
 */
export const FROZEN: Rule = {
  kind: "frozen",
  isTestable: ({ series }) => series.some((one) => (isStillable(one) || one.role === "update") && one.savesBefore >= 3),
  watch(series) {
    if (series.role === "update") return watchUpdates(series);
    return isStillable(series) ? new StillnessWatcher(series) : undefined;
  },
  watchRanks: () => new HaltWatcher(),
};

/** Weights that a step leaves as they were. */
function watchUpdates(series: Series): Watcher<Series> {
  const idle = new Streaks<undefined>();
  return {
    see({ low, step }) {
      if (low !== 0) idle.fails(step);
      else idle.holds(series, () => ({ ranks: series.ranksWhere((value) => value === 0), note: undefined }));
    },
    episodes() {
      let longest = 0;
      return idle.all.flatMap(({ stretch }) => {
        const isLong = stretch.saves >= Math.max(MIN_IDLE_SAVES, 3 * longest);
        longest = Math.max(longest, stretch.saves);
        // A layer may be held back at first on purpose.
        const wasHeldBack = stretch.savesBefore === 0 && stretch.recoveredAt !== undefined;
        const facts = { kind: "frozen", stretch, standing: wasHeldBack ? "normal" : "fault" } as const;
        return isLong ? episodeOf(series, facts, "is 0, so the weights stand still") : [];
      });
    },
  };
}

/** Finds a value that had been changing, and is then the very same from save to save. */
class StillnessWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #still = new Streaks<number>();
  #value = Number.NaN;
  #valueBefore = Number.NaN;
  #changes = -1;
  #repeats = 0;
  #firstRepeats: Onset[] = [];
  /** A value that is renewed once an epoch, and saved at each step, rests this long as a habit. */
  #longestRest = 0;

  constructor(series: Series) {
    this.#series = series;
  }

  see(series: Series): void {
    const { mean, step, previousStep, savesBefore } = series;
    if (mean !== this.#value) {
      this.#still.fails(step);
      this.#longestRest = Math.max(this.#longestRest, this.#repeats);
      if (this.#repeats > 0) this.#firstRepeats = [];
      this.#valueBefore = this.#value;
      this.#value = mean;
      this.#changes++;
      this.#repeats = 0;
      return;
    }
    this.#repeats++;
    if (this.#changes < MIN_CHANGES || (this.#repeats > 1 && this.#firstRepeats.length === 0 && !this.#still.isOpen))
      return;
    if (this.#repeats === 1 && !this.#hadBeenMoving()) return;
    this.#firstRepeats.push({ step, previousStep, savesBefore });
    const forLength = Math.min(REPEATS.most, Math.floor((savesBefore - this.#repeats) / REPEATS.savesForOne));
    if (this.#repeats < Math.max(REPEATS.least, forLength, 3 * this.#longestRest)) return;
    for (const onset of this.#firstRepeats.splice(0))
      this.#still.holds(onset, () => ({ ranks: series.ranksWhere(() => true), note: mean }));
  }

  episodes(): Episode[] {
    const series = this.#series;
    return this.#still.all.map(({ stretch, note }) => {
      const what = series.column.source === "fingerprint" ? "stays the very same" : `stays at exactly ${brief(note)}`;
      return episodeOf(
        series,
        { kind: "frozen", stretch, standing: "fault" },
        `${what} after step ${stretch.previousStep}`,
      );
    });
  }

  #hadBeenMoving(): boolean {
    if (this.#series.column.source === "fingerprint") return true;
    const lastDigit = Math.min(lastDigitOf(this.#value), lastDigitOf(this.#valueBefore));
    return this.#value !== 0 && Math.abs(this.#value - this.#valueBefore) > MIN_DIGIT_STEPS * lastDigit;
  }
}

/** The size of a number's last digit, in decimal or in the narrowest float that holds it. */
function lastDigitOf(value: number): number {
  const [digits = "", exponent] = Math.abs(value).toExponential().split("e");
  const decimal = 10 ** (Number(exponent) - Math.max(0, digits.length - 2));
  const power = 2 ** Math.floor(Math.log2(Math.abs(value)));
  const bits = [0, 3, 7, 10, 23].find((some) => Number.isInteger((value / power) * 2 ** some)) ?? 52;
  return Math.max(decimal, power / 2 ** bits);
}
