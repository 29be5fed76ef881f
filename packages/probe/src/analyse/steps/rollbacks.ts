// A rank has rolled back when its writer says so, or when it saves a key at a step where it has saved it before, and
// had since gone on. What it had saved from that step on is an abandoned attempt:
//
//   loss     0 10 20 30 40 | 20 30      the first 20, 30 and 40 are abandoned,
//   picture  0       30    |            and so is this 30, which was saved among them
import { getOrSet, groupBy } from "@diag/stats";
import type { Layout, Resume, Save } from "../../model/save.ts";

/** The saves that a rollback went back over. */
interface Window {
  readonly firstStep: number;
  readonly lastStep: number;
  readonly fromMs: number;
  readonly untilMs: number;
}

/** One writer's live saves of one layout and phase, by step. */
interface Stream<S extends Save> {
  readonly like: S;
  readonly saves: S[];
}

/** The saves of each abandoned attempt, the oldest attempt first. */
export function abandonedAttempts<S extends Save>(saves: readonly S[], resumes: readonly Resume[]): S[][] {
  const byRank = groupBy<S | Resume, number>([...resumes, ...saves], ({ rank }) => rank);
  const histories = [...byRank.values()].map((events) => new RankHistory<S>(events));
  const windows = new Map(histories.flatMap(({ rollbacks }) => [...rollbacks].map(([id, { window }]) => [id, window])));
  return [...windows]
    .sort(([, a], [, b]) => a.untilMs - b.untilMs)
    .map(([id, window]) =>
      histories.flatMap((history) => {
        // A rank that has saved nothing since was rolled back with the others, or is no longer part of the job.
        const isCarriedAlong = history.lastMs < window.untilMs;
        return history.rollbacks.get(id)?.saves ?? (isCarriedAlong ? history.abandon(window) : []);
      }),
    );
}

class RankHistory<S extends Save> {
  /** By the step gone back to, and how often that had happened before: the same on all ranks. */
  readonly rollbacks = new Map<string, { window: Window; saves: S[] }>();
  readonly lastMs: number;
  readonly #streams: Stream<S>[] = [];
  readonly #streamsByLayout = new Map<Layout, Stream<S>[]>();
  readonly #lives = new Map<string | undefined, { firstMs: number; lastMs: number }>();
  readonly #returns = new Map<number, number>();

  constructor(events: (S | Resume)[]) {
    events.sort((a, b) => a.writtenAtMs - b.writtenAtMs || a.step - b.step);
    this.lastMs = events.at(-1)?.writtenAtMs ?? 0;
    for (const { writer, writtenAtMs } of events)
      getOrSet(this.#lives, writer, () => ({ firstMs: writtenAtMs, lastMs: 0 })).lastMs = writtenAtMs;
    let highestStep = -1;
    for (const event of events) {
      if (!("layout" in event)) this.#goBack(event, event.keys, true);
      else {
        const mayGoBack = event.phase === "train" && !event.outOfOrder && event.step < highestStep;
        if (mayGoBack) this.#goBack(event, event.layout.keys, false);
        highestStep = Math.max(highestStep, event.step);
        this.#add(event);
      }
    }
  }

  /** Takes out the live saves in the window, of these writers or of any. */
  abandon({ firstStep, lastStep, fromMs }: Window, writers?: ReadonlySet<string | undefined>): S[] {
    const isInside = (save: S): boolean => save.step <= lastStep && save.writtenAtMs >= fromMs && !save.outOfOrder;
    return this.#streams.flatMap(({ like, saves }) => {
      if (writers && !writers.has(like.writer)) return [];
      const later = saves.splice(placeOf(saves, firstStep));
      for (const save of later) if (!isInside(save)) saves.push(save);
      return later.filter(isInside);
    });
  }

  #add(save: S): void {
    const candidates = getOrSet(this.#streamsByLayout, save.layout, () => []);
    let stream = candidates.find(({ like }) => like.writer === save.writer && like.phase === save.phase);
    if (!stream) {
      stream = { like: save, saves: [] };
      candidates.push(stream);
      this.#streams.push(stream);
    }
    stream.saves.splice(placeOf(stream.saves, save.step + 1), 0, save);
  }

  #goBack({ step, writer, writtenAtMs }: S | Resume, keys: Resume["keys"], isStated: boolean): void {
    const related = this.#streams.filter(
      ({ like }) => like.phase === "train" && !this.#runBeside(like.writer, writer) && sharesKey(like.layout, keys),
    );
    const later = related.flatMap(({ saves }) => saves.slice(placeOf(saves, step)));
    const repeats = later.some((save) => save.step === step) && later.some((save) => save.step > step);
    if (later.length === 0 || !(isStated || repeats)) return;

    const firstMs = later.reduce((least, save) => Math.min(least, save.writtenAtMs), Infinity);
    const keptMs = related.flatMap(({ saves }) => saves[placeOf(saves, step) - 1]?.writtenAtMs ?? []);
    const window = {
      firstStep: step,
      lastStep: later.reduce((most, save) => Math.max(most, save.step), step),
      fromMs:
        keptMs.length > 0
          ? Math.min(
              firstMs,
              keptMs.reduce((a, b) => Math.max(a, b)),
            )
          : firstMs,
      untilMs: writtenAtMs,
    };
    const saves = this.abandon(window, new Set(later.map((save) => save.writer)));
    const nth = this.#returns.get(step) ?? 0;
    this.#returns.set(step, nth + 1);
    if (saves.length > 0) this.rollbacks.set(`${step} ${nth}`, { window, saves });
  }

  /** Two writers that were alive at once, such as a data loader's workers, are not two attempts. */
  #runBeside(earlier: string | undefined, later: string | undefined): boolean {
    return earlier !== later && Number(this.#lives.get(earlier)?.lastMs) > Number(this.#lives.get(later)?.firstMs);
  }
}

/** Where the saves from `step` on begin. It is mostly near the end. */
function placeOf(saves: readonly Save[], step: number): number {
  return saves.findLastIndex((save) => save.step < step) + 1;
}

function sharesKey(layout: Layout, keys: Resume["keys"]): boolean {
  if (keys === "all") return true;
  for (const key of keys) if (layout.keys.has(key)) return true;
  return false;
}
