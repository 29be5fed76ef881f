// Pairs tensors that have different names. Values suggest pairs, and the pairs then vote on a pattern of names:
//
//   layers.0.mlp.fc  ~  blocks.0.up    equal values
//   layers.1.mlp.fc  ~  blocks.1.up    equal values        so  layers.#.mlp.fc  is  blocks.#.up
//   layers.2.mlp.fc  ~  blocks.2.up    by that pattern, whatever its values
//
// The pattern overrules values, so a weight in the wrong layer or place is still compared with what should be there.

import { groupBy } from "@diag/stats";
import type { Pair } from "../../model/pair.ts";
import { inOrder } from "./align-in-order.ts";
import { roleOf } from "./projections.ts";
import { distances, isRepeatOf, type Match, mayPair, SAME, shapesFit, type Unit } from "./unit.ts";

// This many layers settle a pattern, and the rest need not be read.
const VOTING_INSTANCES = 5;

/** `placeOf` counts the tensors before a unit that were paired by name. It is absent if the order is not known. */
export function matchUnits(units: Pair<readonly Unit[]>, placeOf: ((unit: Unit) => number) | undefined): Match[] {
  const matches: Match[] = [];
  const used = new Set<Unit>();
  const left = (list: readonly Unit[]): Unit[] => list.filter((unit) => !used.has(unit));
  const take = (found: readonly Match[]): void => {
    for (const match of found) {
      if (used.has(match.baseline) || used.has(match.target)) continue;
      matches.push(match);
      used.add(match.baseline).add(match.target);
    }
  };
  const suggest = (xs: Unit[], ys: Unit[], between?: ReadonlyMap<Unit, number>): Match[] =>
    placeOf ? inOrder(xs, ys, (unit) => placeOf(unit) + (between?.get(unit) ?? 0)) : byValues(xs, ys);
  take(byRole(units));
  const votes = suggest(firstInstances(left(units.baseline)), firstInstances(left(units.target)));
  take(byPattern(votes, left(units.baseline), left(units.target)));
  // What is left may pair up only between the same two pairs.
  const inGaps = (pick: (list: readonly Unit[]) => Unit[]): Match[] => {
    const between = new Map<Unit, number>();
    for (const list of [units.baseline, units.target]) {
      let before = 0;
      for (const unit of list) {
        between.set(unit, before);
        before += Number(used.has(unit));
      }
    }
    return suggest(pick(units.baseline), pick(units.target), between);
  };
  take(inGaps(left).filter(({ by }) => by === "values"));
  // A container hands on its last module's output, and needs no guess at a partner if that has one.
  const unlikeUsed = (list: readonly Unit[]): Unit[] => {
    let last: Unit | undefined;
    return list.filter((unit) => {
      if (used.has(unit)) last = unit;
      return !used.has(unit) && !(last && isRepeatOf(unit, last));
    });
  };
  if (placeOf) take(inGaps(unlikeUsed));
  return matches;
}

function byRole(units: Pair<readonly Unit[]>): Match[] {
  const named = [...units.baseline, ...units.target].filter((unit) => roleOf(unit));
  return [...groupBy(named, (unit) => `${roleOf(unit)} ${unit.instance}`).values()].flatMap(
    ([baseline, target, third]): Match[] =>
      baseline.side === "baseline" && target?.side === "target" && !third && shapesFit(baseline, target)
        ? [{ baseline, target, by: "name" }]
        : [],
  );
}

function firstInstances(units: readonly Unit[]): Unit[] {
  const seen = new Map<string, number>();
  return units.filter(({ template }) => {
    seen.set(template, (seen.get(template) ?? 0) + 1);
    return Number(seen.get(template)) <= VOTING_INSTANCES;
  });
}

function byPattern(votes: readonly Match[], xs: readonly Unit[], ys: readonly Unit[]): Match[] {
  const [sources, targets] = [groupBy(xs, (x) => x.template), groupBy(ys, (y) => y.template)];
  const patterns = groupBy(
    votes.filter(({ by }) => by === "values"),
    ({ baseline, target }) => `${baseline.template} ${target.template}`,
  );
  const ballots = [...patterns.values()].map((cast) => {
    const [own = [], theirs = []] = [sources.get(cast[0].baseline.template), targets.get(cast[0].target.template)];
    const twins = new Map(theirs.map((unit) => [unit.instance, unit]));
    // One run may count from 1, or by stage and block. With as many layers in each, the n-th is the n-th.
    const countsOtherwise =
      own.length > 1 && own.length === theirs.length && !own.every(({ instance }) => twins.has(instance));
    const partners = new Map(
      own.map((unit, place) => [unit, countsOtherwise ? theirs[place] : twins.get(unit.instance)]),
    );
    return { partners, valid: cast.filter(({ baseline, target }) => partners.get(baseline) === target) };
  });
  return ballots
    .filter(({ valid }) => valid.length > 0)
    .sort((a, b) => b.valid.length - a.valid.length)
    .flatMap(({ partners, valid }) =>
      [...partners].flatMap(([baseline, target]): Match[] => {
        const by = valid.some((vote) => vote.baseline === baseline) ? "values" : "pattern";
        return target ? [{ baseline, target, by }] : [];
      }),
    );
}

/** Pairs that are each other's only equals. */
function byValues(xs: readonly Unit[], ys: readonly Unit[]): Match[] {
  const shaped = groupBy(xs.length > 0 ? ys : [], (y) => String(y.sketch()?.shape));
  const found = (ys.length > 0 ? xs : []).flatMap((baseline): Match[] => {
    const equals = (shaped.get(String(baseline.sketch()?.shape)) ?? []).filter(
      (y) => Math.max(...distances(baseline, y)) < SAME || Math.min(...distances(baseline, y)) < SAME / 10,
    );
    const [target, rival] = equals.filter((y) => mayPair(baseline, y));
    return target && !rival ? [{ baseline, target, by: "values" }] : [];
  });
  return [...groupBy(found, ({ target }) => target).values()].map(([first]) => first);
}
