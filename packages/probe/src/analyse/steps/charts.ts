import { getOrSet, groupBy } from "@diag/stats";
import { addCounts, totalOf } from "../../model/counts.ts";
import type { Counts, ValueRange } from "../../model/record.ts";
import type { Finding } from "../../model/results.ts";
import type { Layout, Save } from "../../model/save.ts";
import type { PhaseOverview, ScalarPoint } from "../../model/viewer-data.ts";
import type { Series } from "../series/series.ts";
import type { StepDigest } from "./digest.ts";

// About one point for each pixel of a chart.
const MAX_POINTS = 500;
const MAX_CATEGORIES = 6;
const MAX_SCALARS_PER_KEY = 64;
const MAX_LISTED_STEPS = 1000;

/** Points in groups of equal size, which doubles whenever there are too many. */
class Groups<Group> {
  readonly all: Group[] = [];
  readonly #join: (earlier: Group, later: Group) => Group;
  #size = 1;
  #filled = 1;

  constructor(join: (earlier: Group, later: Group) => Group) {
    this.#join = join;
  }

  add(point: Group): void {
    if (this.#filled === this.#size && this.all.length === MAX_POINTS) {
      const pairs = groupBy(this.all.splice(0).entries(), ([index]) => index >> 1);
      for (const pair of pairs.values()) this.all.push(pair.map(([, group]) => group).reduce(this.#join));
      this.#filled = this.#size *= 2;
    }
    const open = this.#filled < this.#size ? this.all.pop() : undefined;
    this.all.push(open ? this.#join(open, point) : point);
    this.#filled = open ? this.#filled + 1 : 1;
  }
}

interface Numbers {
  readonly step: number;
  saves: number;
  mean: number;
  low: number;
  high: number;
}

/** A group keeps its least and its greatest, so thinning hides no spike. */
function joinNumbers(earlier: Numbers, later: Numbers): Numbers {
  earlier.saves += later.saves;
  earlier.mean += ((later.mean - earlier.mean) * later.saves) / earlier.saves;
  earlier.low = Math.min(earlier.low, later.low);
  earlier.high = Math.max(earlier.high, later.high);
  return earlier;
}

/** Gathers one phase's charts, step by step, in a memory that hardly grows. */
export class Charts {
  readonly #scalars = new Map<Series, Groups<Numbers>>();
  readonly #shares = new Map<string, Groups<{ step: number; counts: Counts }>>();
  readonly #ranges = new Map<string, ValueRange>();
  readonly #layouts = new Map<Layout, { steps: number[]; ranks: Set<number> }>();

  readonly seeSeries = (series: Series): void => {
    const { column, step, mean, low, high } = series;
    if (column.source !== "number" && column.source !== "array_mean") return;
    getOrSet(this.#scalars, series, () => new Groups(joinNumbers)).add({ step, saves: 1, mean, low, high });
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
    const byName = [...this.#scalars].sort(([a], [b]) => (a.column.name < b.column.name ? -1 : 1));
    const byKey = groupBy(byName, ([{ column }]) => column.key);
    // Of a wide dict, the number that a finding names is charted first.
    const named = new Set(findings.map(({ key, layer }) => `${key}/${layer}`));
    const isNamed = ({ column }: Series): number => Number(named.has(column.name));
    const charted = [...byKey.values()].flatMap((own) =>
      own.toSorted(([a], [b]) => isNamed(b) - isNamed(a)).slice(0, MAX_SCALARS_PER_KEY),
    );
    return {
      keys: this.#keys().map((one) => ({ ...one, numbers: byKey.get(one.key)?.length ?? 0 })),
      ranges: [...this.#ranges],
      scalars: charted.map(([{ column }, { all }]) => ({
        key: column.key,
        name: column.name,
        points: all.map(pointOf),
      })),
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

function pointOf({ step, mean, low, high }: Numbers): ScalarPoint {
  return Number.isFinite(low) && Number.isFinite(high) ? [step, mean, low, high] : [step, null, null, null];
}

function sharesOf(groups: readonly { step: number; counts: Counts }[]): PhaseOverview["shares"][number]["categories"] {
  const commonest = addCounts(groups.flatMap(({ counts }) => counts)).slice(0, MAX_CATEGORIES);
  const tables = groups.map(({ step, counts }) => ({ step, counts: new Map(counts), total: totalOf(counts) }));
  return commonest.map(([name]) => ({
    name,
    points: tables.map(({ step, counts, total }) => [step, (counts.get(name) ?? 0) / total]),
  }));
}
