// An argument's place or keyword means something only within its call, and most arguments repeat an earlier output.
// So inputs are paired last, and only between two modules whose outputs were paired.
import { groupBy } from "@diag/stats";
import { modulePathOf } from "../../model/names.ts";
import { sumOf } from "../../model/number-lists.ts";
import { mapPair, type Pair, SIDES } from "../../model/pair.ts";
import type { Bundle } from "../align/bundles.ts";
import { areSame, distances, isRepeatOf, type Match, shapesFit, tagsOf, type Unit } from "./unit.ts";

// What a module is given was dumped at most this long before, unless plain code computed it.
const RECENT = 8;

/** The call that a tensor goes into or comes out of. */
export function callOf(name: string, bundle: Bundle): string | undefined {
  const module = modulePathOf(name);
  return module && `${module.path} ${tagsOf(bundle)}`;
}

/** `inputs` have no partner yet. `all` is each run in order. */
export function pairInputs(bundles: readonly Bundle[], inputs: Pair<Unit[]>, all: Pair<readonly Unit[]>): Match[] {
  if (SIDES.some((side) => inputs[side].length === 0)) return [];
  const argumentsOf = mapPair(inputs, (list) => groupBy(list, ({ name, members }) => callOf(name, members[0])));
  const parents = mapPair(
    all,
    (list) => new Set(list.map(({ name }) => modulePathOf(name)?.path.replace(/\.\w+$/, "."))),
  );
  const isComputedFor = (unit: Unit): boolean => {
    const place = all[unit.side].findIndex(({ name, instance }) => name === unit.name && instance === unit.instance);
    const recent = all[unit.side].slice(Math.max(0, place - RECENT), place);
    const isInnermost = !parents[unit.side].has(`${modulePathOf(unit.name)?.path}.`);
    return isInnermost && !recent.some((earlier) => isRepeatOf(unit, earlier));
  };
  const patterns = new Set<string>();
  const patternOf = ({ baseline, target }: Pair<Unit>): string => `${baseline.template} ${target.template}`;
  const used = new Set<Unit>();
  const outputs = bundles
    .filter(({ name, baseline, target }) => baseline[0] && target[0] && modulePathOf(name)?.isInput === false)
    .sort(
      ({ target: [a] }, { target: [b] }) => Number(a?.step) - Number(b?.step) || Number(a?.index) - Number(b?.index),
    );
  return outputs.flatMap((bundle) => {
    const given = mapPair(bundle, ([entry], side) => argumentsOf[side].get(callOf(entry?.name ?? "", bundle)) ?? []);
    const pairs = given.baseline.flatMap((baseline) => given.target.map((target) => ({ baseline, target })));
    const fitting = pairs.filter(({ baseline, target }) => shapesFit(baseline, target));
    const error = ({ baseline, target }: Pair<Unit>): number => sumOf(distances(baseline, target));
    const equal = fitting.filter((pair) => areSame(pair.baseline, pair.target)).sort((a, b) => error(a) - error(b));
    // Two modules that take one tensor each and give the same thing take the same thing, right or wrong.
    const isOnly = pairs.length === 1 && equal.length === 0 && bundle.pairing?.by !== "order";
    const only = isOnly ? fitting.filter((pair) => SIDES.every((side) => isComputedFor(pair[side]))) : [];
    return [...fitting.filter((pair) => patterns.has(patternOf(pair))), ...equal, ...only].flatMap((pair): Match[] => {
      if (used.has(pair.baseline) || used.has(pair.target)) return [];
      used.add(pair.baseline).add(pair.target);
      patterns.add(patternOf(pair));
      return [{ ...pair, by: equal.includes(pair) ? "values" : only.includes(pair) ? "name" : "pattern" }];
    });
  });
}
