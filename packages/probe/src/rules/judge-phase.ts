import { at, getOrSet, groupBy } from "@diag/stats";
import { Course } from "../analyse/series/course.ts";
import { isReward, roleOf } from "../analyse/series/roles.ts";
import { Series } from "../analyse/series/series.ts";
import type { StepDigest, Tally } from "../analyse/steps/digest.ts";
import { Roster } from "../analyse/steps/roster.ts";
import type { Episode } from "../model/episode.ts";
import type { Fault } from "../model/fault.ts";
import type { Phase } from "../model/record.ts";
import type { Layout, Reading } from "../model/save.ts";
import { datedBack } from "./fading.ts";
import type { Attendance, Rule, Watcher } from "./rule.ts";
import { Spells } from "./spells.ts";
import { RULES } from "./table.ts";

export type PhaseEpisode = Episode & { readonly phase: Phase };

/** One step of one attempt. */
export interface Moment extends Attendance {
  /** By rank, and then by time. */
  readonly readings: readonly Reading[];
  readonly faults: readonly Fault[];
  readonly digests: readonly StepDigest[];
  /** How many numbers lie in logs, and so in no digest. */
  readonly loggedNumbers: number;
}

interface Watched {
  readonly series: Series;
  readonly ofFinite: readonly Watcher<Series>[];
  readonly ofSeveralRanks: readonly Watcher<Series>[];
  readonly ofNonFinite: readonly Watcher<Series>[];
}

/** Is shown one phase of one attempt, step by step, and hands each step to the rules. It keeps no step. */
export class PhaseJudge {
  readonly phase: Phase;
  readonly course = new Course();
  readonly roster = new Roster();
  readonly tally: Tally = { numbers: 0, arrays: 0, pictures: 0 };
  readonly compared = { withinRank: false, acrossRanks: false };
  readonly ranks = new Set<number>();
  readonly oddities = new Map<
    string,
    { code: string; key: string | null; message: string; phase: Phase; step: number }
  >();
  steps = 0;
  firstStep = Infinity;
  lastStep = -1;
  lastSavedAtMs = 0;
  worldSize = 0;
  hasSharedKey = false;
  readonly #watched = new Map<string, Watched>();
  readonly #byLayout = new Map<Layout, (Watched | undefined)[]>();
  readonly #rankWatchers = RULES.flatMap((rule) => rule.watchRanks?.() ?? []);
  readonly #filled: Watched[] = [];
  readonly #spells = new Spells();

  constructor(phase: Phase) {
    this.phase = phase;
  }

  get series(): Series[] {
    return [...this.#watched.values()].map(({ series }) => series);
  }

  /** `onSeries` is shown each series that this step has. */
  see(moment: Moment, onSeries?: (series: Series) => void): void {
    this.#count(moment);
    for (const save of moment.saves) this.roster.see(save);
    for (const watcher of this.#rankWatchers) watcher.see(moment);
    const { step, faults } = moment;
    const isOddity = ({ kind }: Fault): boolean => kind === "some_blank" || kind === "earlier_save";
    for (const { kind: code, key, message } of faults.filter(isOddity))
      getOrSet(this.oddities, `${code} ${key}`, () => ({ code, key, message, step, phase: this.phase }));
    this.#spells.see(
      moment,
      faults.filter((fault) => !isOddity(fault)),
    );

    const filled = this.#fill(moment);
    for (let index = 0; index < filled; index++) {
      const watched = at(this.#filled, index);
      this.#show(watched);
      onSeries?.(watched.series);
    }
  }

  #show({ series, ofFinite, ofSeveralRanks, ofNonFinite }: Watched): void {
    series.endStep();
    this.course.see(series);
    if (!series.isFinite || !series.wasFinite) for (const watcher of ofNonFinite) watcher.see(series);
    if (!series.isFinite) return;
    for (const watcher of ofFinite) watcher.see(series);
    if (series.size > 1) for (const watcher of ofSeveralRanks) watcher.see(series);
  }

  episodes(): PhaseEpisode[] {
    const watchers = [
      ...this.#rankWatchers,
      ...[...this.#watched.values()].flatMap((one) => [...one.ofNonFinite, ...one.ofFinite, ...one.ofSeveralRanks]),
    ];
    const all = [...this.#spells.episodes(), ...watchers.flatMap((watcher) => watcher.episodes(this.course))];
    return datedBack(all).map((episode) => ({ ...episode, phase: this.phase }));
  }

  #count({ step, saves, worldSize, digests, loggedNumbers }: Moment): void {
    this.steps++;
    this.firstStep = Math.min(this.firstStep, step);
    this.lastStep = step;
    this.worldSize = Math.max(this.worldSize, worldSize);
    this.tally.numbers += loggedNumbers;
    for (const { rank, writtenAtMs } of saves) {
      this.ranks.add(rank);
      this.lastSavedAtMs = Math.max(this.lastSavedAtMs, writtenAtMs);
    }
    this.hasSharedKey ||= saves.some(
      ({ rank, layout }) => rank !== saves[0]?.rank && [...layout.keys].some((key) => saves[0]?.layout.keys.has(key)),
    );
    for (const { tally, compared } of digests) {
      for (const field of ["numbers", "arrays", "pictures"] as const) this.tally[field] += tally[field];
      this.compared.withinRank ||= compared.withinRank;
      this.compared.acrossRanks ||= compared.acrossRanks;
    }
  }

  /** Gives how many series it has put first in `#filled`. */
  #fill({ step, readings }: Moment): number {
    let filled = 0;
    for (const { rank, layout, values } of readings) {
      const places = getOrSet(this.#byLayout, layout, () => this.#watch(layout));
      for (let index = 0; index < places.length; index++) {
        const watched = places[index];
        if (!watched) continue;
        if (watched.series.step !== step) {
          watched.series.startStep(step);
          this.#filled[filled++] = watched;
        }
        watched.series.add(rank, values, index);
      }
    }
    return filled;
  }

  #watch({ keys, columns }: Layout): (Watched | undefined)[] {
    this.course.hasRewards ||= [...keys].some(isReward);
    const byKey = groupBy(
      columns.filter((column) => column?.source === "number"),
      (column) => column?.key,
    );
    return columns.map(
      (column) =>
        column &&
        getOrSet(this.#watched, column.name, () => {
          const series = new Series(column, roleOf(column, this.phase !== "train"));
          const siblings = byKey.get(column.key)?.length ?? 1;
          const of = (steps: Rule["watches"]): Watcher<Series>[] =>
            RULES.filter(({ watches = "finite" }) => watches === steps).flatMap(
              (rule) => rule.watch?.(series, siblings) ?? [],
            );
          return { series, ofFinite: of("finite"), ofSeveralRanks: of("several-ranks"), ofNonFinite: of("non-finite") };
        }),
    );
  }
}
