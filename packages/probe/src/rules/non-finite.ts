import { count } from "@diag/terminal";
import type { Course } from "../analyse/series/course.ts";
import { wordsOf } from "../analyse/series/roles.ts";
import type { Series } from "../analyse/series/series.ts";
import { Streaks } from "../analyse/series/streaks.ts";
import { numbersOfEntry } from "../analyse/steps/readings.ts";
import type { Episode, Stretch } from "../model/episode.ts";
import { type Fault, onRanks } from "../model/fault.ts";
import type { RankEntry } from "../model/merged-step.ts";
import { isModuleKey } from "../model/module-key.ts";
import type { Item } from "../model/record.ts";
import type { Excuse, Rule, Watcher } from "./rule.ts";

// A loss scaler halves its scale at each overflow, and skips that step. PyTorch's starts at 2^16 and DeepSpeed's at up
// to 2^32. Later it tries a higher scale only every 2,000 steps, so more than one overflow in 20 is not its doing.
// Source: https://docs.pytorch.org/docs/stable/amp.html#gradient-scaling
const SCALER = { firstSteps: 40, laterSteps: 16, stepsBetween: 20 };

/** `non_finite`: a picture, clip, array or number holds NaN or Inf. */
export const NON_FINITE: Rule = {
  kind: "non_finite",
  isTestable: ({ tally }) => tally.numbers + tally.arrays + tally.pictures > 0,
  inKey: (key, entries) => [nonFinite(key, entries)],
  watch: (series) => new NonFiniteWatcher(series),
  watches: "non-finite",
};

function describe(name: string, total: number, ranks: readonly number[]): string {
  return `"${name}" has ${count(total, "NaN or Inf value")} on ${onRanks(ranks)}`;
}

/** In tensors and lists. Numbers that are followed over the steps are left to the watcher. */
function nonFinite(key: string, entries: readonly RankEntry[]): Fault {
  const countOf = (entry: RankEntry): number => {
    const followed = entry.nonFinite ? numbersOfEntry(entry).filter(([, value]) => !Number.isFinite(value)).length : 0;
    return entry.items.reduce((total, item) => total + countIn(item), (entry.nonFinite ?? 0) - followed);
  };
  const ranks = entries.filter((entry) => countOf(entry) > 0).map(({ rank }) => rank);
  const total = entries.reduce((sum, entry) => sum + countOf(entry), 0);
  return { kind: "non_finite", key, ranks, message: describe(key, total, ranks) };
}

/** Among finite values, -Inf alone is how attention and logits are masked. */
function countIn(item: Item): number {
  const isMask = item.type === "array" && item.nan === 0 && item.minusInf === item.inf && item.mean !== null;
  return isMask ? 0 : item.nan + item.inf;
}

class NonFiniteWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #streaks = new Streaks<{ isOnAllRanks: boolean; hasNan: boolean }>();

  constructor(series: Series) {
    this.#series = series;
  }

  see(series: Series): void {
    if (series.isFinite) this.#streaks.fails(series.step);
    else
      this.#streaks.holds(series, () => {
        const ranks = series.ranksWhere((value) => !Number.isFinite(value));
        return { ranks, note: { isOnAllRanks: ranks.length === series.size, hasNan: Number.isNaN(series.high) } };
      });
  }

  episodes(course: Course): Episode[] {
    const { key, name, layer } = this.#series.column;
    const words = wordsOf(key);
    return this.#streaks.all.map(({ stretch, note }) => {
      const isBound =
        stretch.savesBefore === 0 && !note.hasNan && / (best|max \w+ norm|limit|clip|threshold) /.test(words);
      const isGradient = / (grads?|gradients?|gnorm) /.test(words) || this.#series.role === "gradient";
      const excuse: Excuse | undefined = isBound
        ? { standing: "normal", why: "as a bound may" }
        : isGradient && note.isOnAllRanks
          ? this.#scalerExcuse(stretch, course)
          : undefined;
      const isModule = isModuleKey(key);
      const what = isModule
        ? `"${layer}" is the first module whose output is not finite on ${onRanks(stretch.ranks)}`
        : describe(name, stretch.ranks.length, stretch.ranks);
      const message = excuse?.why ? `${what}, ${excuse.why}` : what;
      // The forward pass comes before the loss, and the loss before its gradients.
      const strength = isModule ? Infinity : Number.MAX_VALUE / (isGradient ? 2 : 1);
      return { kind: "non_finite", key, layer, stretch, message, strength, standing: excuse?.standing ?? "fault" };
    });
  }

  #scalerExcuse(stretch: Stretch, course: Course): Excuse | undefined {
    const isStart = stretch.savesBefore === 0 || course.followsEdge(stretch);
    const isShort = stretch.lastStep - stretch.firstStep < (isStart ? SCALER.firstSteps : SCALER.laterSteps);
    const isRare = SCALER.stepsBetween * (this.#streaks.all.length - 5) <= this.#series.step;
    const hasSpread = [...stretch.steps, stretch.recoveredAt ?? -1].some((step) => course.nonFiniteSteps.has(step));
    if (!isShort || !isRare || hasSpread) return undefined;
    if (stretch.recoveredAt === undefined) return { standing: "pending" };
    return { standing: "normal", why: "as when a loss scaler skips a step to find its scale" };
  }
}
