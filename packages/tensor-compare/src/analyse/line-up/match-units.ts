// Pairs tensors that have different names. Values suggest pairs, and the pairs then vote on a pattern of names:
//
//   layers.0.mlp.fc  ~  blocks.0.up    equal values
//   layers.1.mlp.fc  ~  blocks.1.up    equal values        so  layers.#.mlp.fc  is  blocks.#.up
//   layers.2.mlp.fc  ~  blocks.2.up    by that pattern, whatever its values
//
// The pattern overrules values, so a weight in the wrong layer or place is still compared with what should be there.

import { at, getOrSet, groupBy } from "@diag/stats";
import { modulePathOf } from "../../model/names.ts";
import type { Pair } from "../../model/pair.ts";
import type { Pairing } from "../../model/pairing.ts";
import { passOf, roleOf } from "./projections.ts";
import { distances, shapesFit, type Unit } from "./unit.ts";

export interface Match extends Pair<Unit> {
  readonly by: Pairing["by"];
}

// Unrelated sketches lie at 1. Below the first limit they are related, and below the second the same but for rounding.
const [RELATED, SAME] = [0.25, 0.02];
// This many layers settle a pattern, and the rest need not be read.
const VOTING_INSTANCES = 5;
// How far a pair may lie from where the lengths of the two runs would put it.
const BAND = 96;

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
  const between = new Map<Unit, number>();
  for (const list of [units.baseline, units.target]) {
    let before = 0;
    for (const unit of list) {
      between.set(unit, before);
      before += Number(used.has(unit));
    }
  }
  take(suggest(left(units.baseline), left(units.target), between));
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
  const valid = votes.filter(({ baseline, target, by }) => by === "values" && baseline.instance === target.instance);
  const ballots = [...groupBy(valid, ({ baseline, target }) => `${baseline.template} ${target.template}`).values()];
  const [sources, twins] = [groupBy(xs, (x) => x.template), groupBy(ys, (y) => `${y.template} ${y.instance}`)];
  return ballots
    .sort((a, b) => b.length - a.length)
    .flatMap((ballot) =>
      (sources.get(ballot[0].baseline.template) ?? []).flatMap((baseline): Match[] => {
        const target = twins.get(`${ballot[0].target.template} ${baseline.instance}`)?.[0];
        const by = ballot.some((vote) => vote.baseline === baseline) ? "values" : "pattern";
        return target ? [{ baseline, target, by }] : [];
      }),
    );
}

function mayPair(x: Unit, y: Unit): boolean {
  const stepOf = ({ members }: Unit): string => members[0].tags.step ?? "0";
  if (stepOf(x) !== stepOf(y) || !shapesFit(x, y) || passOf(x.name) !== passOf(y.name)) return false;
  // Two layers of one pattern are two tensors, however alike.
  if (x.template === y.template) return false;
  return Boolean(modulePathOf(x.name)?.isInput) === Boolean(modulePathOf(y.name)?.isInput);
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

/** The pairs that keep both orders and are most alike in sum (Needleman and Wunsch, within a band). */
function inOrder(xs: readonly Unit[], ys: readonly Unit[], placeOf: (unit: Unit) => number): Match[] {
  const stretches = groupBy([...xs, ...ys], placeOf);
  return [...stretches.values()].flatMap((units) =>
    alignStretch(
      units.filter(({ side }) => side === "baseline"),
      units.filter(({ side }) => side === "target"),
    ),
  );
}

interface Chain {
  readonly score: number;
  readonly match?: Match;
  readonly before?: Chain;
}

function alignStretch(xs: readonly Unit[], ys: readonly Unit[]): Match[] {
  const none: Chain = { score: 0 };
  // The best chain that ends at or before each of `ys`.
  const best = new Map<number, Chain>();
  for (const [row, baseline] of xs.entries()) {
    const centre = Math.floor((row * ys.length) / xs.length);
    const [from, to] = [Math.max(0, centre - BAND), Math.min(ys.length, centre + BAND)];
    let diagonal = best.get(from - 1) ?? none;
    let running = diagonal;
    for (let column = from; column < to; column++) {
      const [target, above] = [at(ys, column), getOrSet(best, column, () => diagonal)];
      if (above.score > running.score) running = above;
      if (mayPair(baseline, target)) {
        const [head, tail] = distances(baseline, target);
        const isRelated = Math.min(head, tail) < RELATED;
        const likeness = isRelated ? -Math.log10(Math.max(1e-6, head) * Math.max(1e-6, tail)) : 0;
        const score = diagonal.score + 0.1 + likeness + (baseline.instance === target.instance ? 0.5 : 0);
        const match: Match = { baseline, target, by: isRelated ? "values" : "order" };
        if (score > running.score) running = { score, match, before: diagonal };
      }
      best.set(column, running);
      diagonal = above;
    }
  }
  const matches: Match[] = [];
  let chain: Chain | undefined = [...best.values()].reduce((a, b) => (b.score > a.score ? b : a), none);
  for (; chain?.match; chain = chain.before) matches.push(chain.match);
  return matches.reverse();
}
