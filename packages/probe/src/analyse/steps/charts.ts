import { getOrSet, groupBy } from "@diag/stats";
import { addCounts, totalOf } from "../../model/counts.ts";
import type { Counts, ValueRange } from "../../model/record.ts";
import type { Finding } from "../../model/results.ts";
import type { Layout, Save } from "../../model/save.ts";
import { stridesOf } from "../../model/schedule.ts";
import type { PhaseOverview } from "../../model/viewer-data.ts";
import type { Series } from "../series/series.ts";
import { CurveBuilder } from "./curve.ts";
import type { StepDigest } from "./digest.ts";
import { Groups } from "./groups.ts";

const MAX_CATEGORIES = 6;
const MAX_LISTED_STEPS = 1000;

/** Gathers one phase's charts, step by step, in a memory that hardly grows. */
export class Charts {
  readonly #curves = new Map<Series, CurveBuilder>();
  readonly #shares = new Map<string, Groups<{ step: number; counts: Counts }>>();
  readonly #ranges = new Map<string, ValueRange>();
  readonly #layouts = new Map<Layout, { steps: number[]; ranks: Set<number> }>();

  readonly seeSeries = (series: Series): void => {
    const { source } = series.column;
    if (source === "number" || source === "array_mean")
      getOrSet(this.#curves, series, () => new CurveBuilder(series)).seeStep();
  };

  seeStep(step: number, saves: readonly Save[], digests: readonly StepDigest[]): void {
    for (const { layout, rank } of saves) {
      const { steps, ranks } = getOrSet(this.#layouts, layout, () => ({ steps: [], ranks: new Set<number>() }));
      if (steps.at(-1) !== step) steps.push(step);
      ranks.add(rank);
    }
    for (const [key, counts] of digests.flatMap((digest) => [...digest.counts])) {
      const groups = getOrSet(
        this.#shares,
        key,
        () => new Groups((a, b) => ({ ...a, counts: addCounts([...a.counts, ...b.counts]) })),
      );
      groups.add({ step, counts });
    }
    for (const [slot, range] of digests.flatMap(({ ranges }) => ranges)) {
      const [low, high] = this.#ranges.get(slot) ?? range;
      this.#ranges.set(slot, [Math.min(low, range[0]), Math.max(high, range[1])]);
    }
  }

  overview(findings: readonly Finding[]): PhaseOverview {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const scalars = [...this.#curves.values()].map((one) => one.curve()).sort((a, b) => compare(a.name, b.name));
    const byKey = groupBy(scalars, ({ key }) => key);
    return {
      keys: this.#keys().map((one) => ({ ...one, numbers: byKey.get(one.key)?.length ?? 0 })),
      ranges: [...this.#ranges],
      scalars,
      schedules: [...this.#layouts].map(([{ keys }, { steps }]) => ({ keys: [...keys], strides: stridesOf(steps) })),
      shares: [...this.#shares].map(([key, { all }]) => ({ key, categories: sharesOf(all) })),
      findings,
    };
  }

  #keys(): Omit<PhaseOverview["keys"][number], "numbers">[] {
    const uses = [...this.#layouts].flatMap(([{ keys }, { steps, ranks }]) => {
      const some = thinned(steps, MAX_LISTED_STEPS);
      return [...keys].map((key) => ({ key, steps: some, ranks: [...ranks] }));
    });
    const ascending = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);
    return [...groupBy(uses, ({ key }) => key)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, own]) => ({
        key,
        steps: thinned(ascending(own.flatMap(({ steps }) => steps)), MAX_LISTED_STEPS),
        ranks: ascending(own.flatMap(({ ranks }) => ranks)),
      }));
  }
}

/** At most about `most` of the items, evenly spread, with the first and the last. */
export function thinned<T>(items: readonly T[], most: number): T[] {
  const stride = Math.ceil(items.length / most);
  return items.filter((_, index) => index % stride === 0 || index === items.length - 1);
}

function sharesOf(groups: readonly { step: number; counts: Counts }[]): PhaseOverview["shares"][number]["categories"] {
  const commonest = addCounts(groups.flatMap(({ counts }) => counts)).slice(0, MAX_CATEGORIES);
  const tables = groups.map(({ step, counts }) => ({ step, counts: new Map(counts), total: totalOf(counts) }));
  return commonest.map(([name]) => ({
    name,
    points: tables.map(({ step, counts, total }) => [step, (counts.get(name) ?? 0) / total]),
  }));
}
