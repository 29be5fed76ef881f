import { getOrSet, median } from "@diag/stats";
import { type Episode, Stretch } from "../model/episode.ts";
import { onRanks } from "../model/fault.ts";
import type { Layout } from "../model/save.ts";
import type { Attendance, Rule, Watcher } from "./rule.ts";

// A rank is only late until its step has been quiet for twice the usual wait between ranks, within these bounds.
const MIN_PATIENCE_MS = 5000;
const MAX_PATIENCE_MS = 120_000;
// A job is stopped for a silent rank only after this many times as long.
const PATIENCE_TO_STOP = 4;
const KEPT_STAGGERS = 1000;

/** `silent_rank`: a rank saved nothing at a step where others saved a shared key. */
export const SILENT_RANK: Rule = {
  kind: "silent_rank",
  isTestable: ({ hasSharedKey }) => hasSharedKey,
  watchRanks: () => new SilenceWatcher(),
};

/** The steps since the last full one at which the same ranks lacked, and the others saved the same keys. */
interface Absence {
  readonly missing: readonly number[];
  readonly layouts: readonly Layout[];
  readonly steps: { step: number; arrivedAtMs: number }[];
  recoveredAt?: number;
}

/**
 * Finds the steps at which a rank saved nothing, though others saved a key that is not just one rank's. A rank is
 * expected once it has been seen, or from the start if a writer stated the world size.
 */
class SilenceWatcher implements Watcher<Attendance> {
  readonly #seen = new Set<number>();
  readonly #writers = new Map<Layout, Set<number>>();
  readonly #staggersMs: number[] = [];
  readonly #absences: Absence[] = [];
  readonly #open = new Map<string, Absence>();

  see({ step, saves, ranks, worldSize, arrivedAtMs }: Attendance): void {
    for (const rank of ranks) this.#seen.add(rank);
    for (const { layout, rank } of saves) getOrSet(this.#writers, layout, () => new Set()).add(rank);
    if (ranks.length > 1) this.#noteStagger(saves);
    // A job that resumes on fewer ranks says so by its world size.
    const expected = worldSize > 0 ? [...new Array(worldSize).keys()] : [...this.#seen].sort((a, b) => a - b);
    const present = new Set(ranks);
    const missing = expected.filter((rank) => !present.has(rank));
    if (missing.length === 0) {
      for (const absence of this.#open.values()) absence.recoveredAt = step;
      this.#open.clear();
      return;
    }
    const layouts = [...new Set(saves.filter(({ unscheduled }) => !unscheduled).map(({ layout }) => layout))];
    const id = JSON.stringify([missing, layouts.map(({ id: layoutId }) => layoutId)]);
    const absence = getOrSet(this.#open, id, () => ({ missing, layouts, steps: [] }));
    if (absence.steps.push({ step, arrivedAtMs }) === 1) this.#absences.push(absence);
  }

  episodes(): Episode[] {
    const usualMs = this.#staggersMs.length > 0 ? median(this.#staggersMs) : 0;
    const patienceMs = Math.min(MAX_PATIENCE_MS, Math.max(MIN_PATIENCE_MS, 2 * usualMs));
    const [nowMs, shared] = [Date.now(), sharedKeysOf(this.#writers)];
    const sharing = new Set([...this.#writers.keys()].filter(({ keys }) => [...keys].some((key) => shared.has(key))));
    return this.#absences
      .filter(({ layouts }) => layouts.some((layout) => sharing.has(layout)))
      .flatMap(({ missing, steps, recoveredAt }) => {
        const episodeOf = (own: Absence["steps"], standing: Episode["standing"], message: string): Episode[] => {
          const step = own[0]?.step;
          if (step === undefined) return [];
          const stretch = new Stretch({ step, previousStep: step, savesBefore: 0 }, missing);
          for (const one of own) stretch.add(one.step);
          stretch.recoveredAt = recoveredAt;
          return [{ kind: "silent_rank", key: null, stretch, standing, message }];
        };
        const quietFor = (waitMs: number): Absence["steps"] =>
          steps.filter(({ arrivedAtMs }) => nowMs - arrivedAtMs >= waitMs);
        const standing = quietFor(PATIENCE_TO_STOP * patienceMs).length > 0 ? "fault" : "pending";
        const late = steps.filter(({ arrivedAtMs }) => nowMs - arrivedAtMs < patienceMs);
        return [
          ...episodeOf(quietFor(patienceMs), standing, `${onRanks(missing)} saved nothing`),
          ...late.flatMap((one) =>
            episodeOf([one], "late", `the others have only just saved, and ${onRanks(missing)} may yet do so`),
          ),
        ];
      });
  }

  /** The longest wait between one rank's save and the next rank's. */
  #noteStagger(saves: Attendance["saves"]): void {
    const times = [...new Map(saves.map(({ rank, writtenAtMs }) => [rank, writtenAtMs])).values()].sort(
      (a, b) => a - b,
    );
    const longestMs = times.reduce((most, time, index) => Math.max(most, time - (times[index - 1] ?? time)), 0);
    if (this.#staggersMs.push(longestMs) > KEPT_STAGGERS) this.#staggersMs.shift();
  }
}

function sharedKeysOf(writers: ReadonlyMap<Layout, ReadonlySet<number>>): Set<string> {
  const firstWriters = new Map<string, number>();
  const shared = new Set<string>();
  for (const [{ keys }, ranks] of writers) {
    const [rank = 0] = ranks;
    for (const key of keys) if (ranks.size > 1 || getOrSet(firstWriters, key, () => rank) !== rank) shared.add(key);
  }
  return shared;
}
