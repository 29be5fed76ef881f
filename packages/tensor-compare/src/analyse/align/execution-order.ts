// Each rank counts its own dumps, so only the order within a rank is recorded. The ranks' orders are merged,
// and where they leave a choice, as between pipeline stages, the other run or the direction of the pass decides.

import { isDiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { otherSide, type Pair, type SideName } from "../../model/pair.ts";
import type { Entry, Run } from "../../model/run.ts";
import type { Bundle } from "./bundles.ts";

export function inExecutionOrder(bundles: readonly Bundle[], runs: Pair<Run>): Bundle[] {
  const lead: SideName = runs.target.ordered || !runs.baseline.ordered ? "target" : "baseline";
  const other = otherSide(lead);
  const merged = mergeChains(chainsOf(bundles, lead), precedence(runs, lead));

  // What only the other run has goes behind its predecessor there.
  const followers = new Map<Bundle | undefined, Bundle[]>();
  const placed = new Set(merged);
  for (const chain of placed.size < bundles.length ? chainsOf(bundles, other) : []) {
    let anchor: Bundle | undefined;
    for (const bundle of chain) {
      if (bundle[lead].length > 0) anchor = bundle;
      if (placed.has(bundle)) continue;
      placed.add(bundle);
      const list = followers.get(anchor) ?? [];
      followers.set(anchor, list);
      list.push(bundle);
    }
  }
  return [
    ...(followers.get(undefined) ?? []),
    ...merged.flatMap((bundle) => [bundle, ...(followers.get(bundle) ?? [])]),
  ];
}

/** For each rank, its bundles in the order in which it dumped them. Ranks that agree give one chain. */
function chainsOf(bundles: readonly Bundle[], side: SideName): Bundle[][] {
  const dumps = bundles.flatMap((bundle, id) => bundle[side].map((entry) => ({ bundle, id, entry })));
  const chains = new Map<string, Bundle[]>();
  for (const group of groupBy(dumps, ({ entry }) => entry.rank).values()) {
    group.sort((a, b) => a.entry.step - b.entry.step || a.entry.index - b.entry.index);
    chains.set(group.map(({ id }) => id).join(), [...new Set(group.map(({ bundle }) => bundle))]);
  }
  return [...chains.values()];
}

function mergeChains(chains: readonly Bundle[][], compare: (a: Bundle, b: Bundle) => number): Bundle[] {
  if (chains.length <= 1) return chains[0] ?? [];
  const holders = groupBy(chains.flat(), (bundle) => bundle);
  const stacks = chains.map((chain) => chain.toReversed());
  const merged = new Set<Bundle>();
  for (;;) {
    const heads = groupBy(
      stacks.flatMap((stack) => stack.at(-1) ?? []),
      (bundle) => bundle,
    );
    if (heads.size === 0) return [...merged];
    // A bundle is ready once every rank that has it has reached it. Ranks that contradict each other leave none ready.
    const ready = [...heads].flatMap(([bundle, at]) => (at.length === holders.get(bundle)?.length ? [bundle] : []));
    merged.add(
      (ready.length > 0 ? ready : [...heads.keys()]).reduce((first, next) => (compare(next, first) < 0 ? next : first)),
    );
    for (const stack of stacks) stack.length = stack.findLastIndex((bundle) => !merged.has(bundle)) + 1;
  }
}

function precedence(runs: Pair<Run>, lead: SideName): (a: Bundle, b: Bundle) => number {
  const other = otherSide(lead);
  const stages = new Map<number, number>();
  const stageOf = (entry: Entry): number => {
    const stage = stages.get(entry.rank) ?? readStage(entry);
    if (stage !== undefined) stages.set(entry.rank, stage);
    runs[lead].release();
    return stage ?? entry.rank;
  };
  return (a, b) => {
    const [first, second, firstTwin, secondTwin] = [a[lead][0], b[lead][0], a[other][0], b[other][0]];
    if (!first || !second) return 0;
    if (first.step !== second.step) return first.step - second.step;
    if (runs[other].ordered && firstTwin && firstTwin.rank === secondTwin?.rank)
      return firstTwin.index - secondTwin.index;
    const [backward, secondBackward] = [isGradient(a), isGradient(b)];
    if (backward !== secondBackward) return backward ? 1 : -1;
    // Layers come before stages, since interleaved schedules visit each stage several times.
    const depth = Number(a.tags.layer_id) - Number(b.tags.layer_id) || stageOf(first) - stageOf(second);
    return (backward ? -depth : depth) || first.index - second.index;
  };
}

function isGradient({ name }: Bundle): boolean {
  return name.startsWith("grad__");
}

/** `undefined` if the file is damaged, which its own bundle reports. */
function readStage(entry: Entry): number | undefined {
  try {
    const { axes, framework } = entry.load().meta;
    return axes.get("pp")?.rank ?? (framework === undefined ? entry.rank : 0);
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
