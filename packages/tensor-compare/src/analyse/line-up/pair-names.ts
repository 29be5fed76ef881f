import { at, getOrSet, groupBy } from "@diag/stats";
import { isParameter, modulePathOf, passOf, withoutFirstPlace } from "../../model/names.ts";
import { mapPair, otherSide, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import type { MapLine, Pairing } from "../../model/pairing.ts";
import type { Run } from "../../model/run.ts";
import type { Bundle } from "../align/bundles.ts";
import { apart, applied } from "./apply-matches.ts";
import { matchUnits } from "./match-units.ts";
import { callOf, pairInputs } from "./pair-inputs.ts";
import { activationBeside, withFusions } from "./projections.ts";
import { findResiduals } from "./residuals.ts";
import { fuse, type Match, tagsOf, type Unit, unitOf } from "./unit.ts";

// What DDP, torch.compile, FSDP, activation checkpointing, PEFT and Lightning add to a module's path.
const WRAPPERS =
  /(?<=^|\.|^grad__|^grad__param__)(module|_orig_mod|_(fsdp|checkpoint)_wrapped_module|base_model\.model|base_layer|state_dict)\./g;

/** Gives partners to the bundles that only one run has: by `map` if there is one, else by names, order and values. */
export function pairNames(bundles: readonly Bundle[], runs: Pair<Run>, map: readonly MapLine[] | undefined): Bundle[] {
  const unitsIn = (list: readonly Bundle[], onlyLone: boolean): Pair<Unit[]> =>
    mapPair(runs, ({ release }, side) =>
      list
        .filter((bundle) => bundle[side].length > 0 && !(onlyLone && bundle[otherSide(side)].length > 0))
        .sort((a, b) => at(a[side], 0).step - at(b[side], 0).step || at(a[side], 0).index - at(b[side], 0).index)
        .map((bundle) => unitOf(bundle, side, release)),
    );
  const loneIn = (list: readonly Bundle[]): Pair<Unit[]> => unitsIn(list, true);
  if (map) {
    const mapped = new Set(map.flatMap(({ baseline, target }) => [baseline, target].flat()));
    const parted = bundles.flatMap((bundle) => (mapped.has(bundle.name) ? apart(bundle) : bundle));
    return applied(parted, byMap(loneIn(parted), map));
  }
  let all = [...bundles];
  for (const find of [byWrapper, bySuffix]) {
    if (all.every(({ baseline, target }) => baseline.length > 0 && target.length > 0)) return all;
    all = applied(all, find(loneIn(all)));
  }
  const whole = unitsIn(all, false);
  const sums = SIDES.flatMap((side) => findResiduals(whole, side));
  // Half of a sum may have the name of the other run's whole.
  const summed = new Set(sums.flatMap(({ members }) => members));
  all = all.flatMap((bundle) => (summed.has(bundle) ? apart(bundle) : bundle));
  const open = (): Pair<Unit[]> => mapPair(loneIn(all), (list) => withSums(list, sums));
  all = applied(all, byTuple(open()));

  const lone = open();
  if (lone.baseline.length === 0 || lone.target.length === 0) return all;
  const calls = mapPair(whole, (list) => new Set(list.filter((unit) => !isInput(unit)).map(callOfUnit)));
  const isArgument = (unit: Unit): boolean => isInput(unit) && calls[unit.side].has(callOfUnit(unit));
  const units = mapPair(lone, (own, side) => withFusions(own, lone[otherSide(side)]));
  const activations = new Set([...units.baseline, ...units.target].map(activationBeside));
  const unlike = ({ name, pairing }: Bundle): boolean => activations.has(pairing ? String(pairing.baseline) : name);
  // The residual that a norm hands on beside its output resembles many tensors, and the other side has none like it.
  const tupled = new Set(
    all.flatMap(({ pairing }) => (pairing?.by === "name" ? [pairing.baseline, pairing.target].flat() : [])),
  );
  const carriers = new Set(sums.map(({ side }) => side));
  const isHandedOn = ({ name, side }: Unit): boolean =>
    name.endsWith(".output.1") && (carriers.has(side) || tupled.has(name.replace(/1$/, "0")));
  const outputs = mapPair(units, (list) =>
    list.filter((unit) => !activations.has(unit.name) && !isHandedOn(unit) && !isArgument(unit)),
  );
  const isOrdered =
    runs.baseline.ordered && runs.target.ordered && !outputs.baseline.every(({ name }) => isParameter(name));
  all = applied(all, matchUnits(outputs, isOrdered ? placesAmong(all) : undefined));
  all = all.flatMap((bundle) => (unlike(bundle) ? apart(bundle) : bundle));
  const given = mapPair(lone, (list) => list.filter(isArgument));
  return applied(all, pairInputs(all, given, whole));
}

function isInput({ name }: Unit): boolean {
  return modulePathOf(name)?.isInput === true;
}

function callOfUnit({ name, members }: Unit): string | undefined {
  return callOf(name, members[0]);
}

/** The units, with each sum in the place of its parts. */
function withSums(units: readonly Unit[], sums: readonly Unit[]): Unit[] {
  const entryOf = (bundle: Bundle, side: SideName) => bundle[side][0];
  const present = new Map(units.map(({ members, side }) => [entryOf(members[0], side), members[0]]));
  const replaced = new Map<Bundle, Unit[]>();
  for (const sum of sums) {
    const [first, second] = sum.members.map((member) => present.get(entryOf(member, sum.side)));
    if (first && second && !replaced.has(first) && !replaced.has(second))
      replaced.set(first, [{ ...sum, members: [first, second] }]).set(second, []);
  }
  return units.flatMap((unit) => replaced.get(unit.members[0]) ?? unit);
}

/** For a unit, how many of the paired bundles its run dumped before it. */
function placesAmong(bundles: readonly Bundle[]): (unit: Unit) => number {
  const paired = bundles.filter(({ baseline, target }) => baseline.length > 0 && target.length > 0);
  const places = new Map<Unit, number>();
  return (unit) =>
    getOrSet(places, unit, () => {
      const { step, index } = at(unit.members[0][unit.side], 0);
      const isBefore = ({ [unit.side]: entries }: Bundle): boolean =>
        entries?.[0] !== undefined && (entries[0].step - step || entries[0].index - index) < 0;
      return paired.filter(isBefore).length;
    });
}

function keyOf(name: string, { members }: Unit): string {
  return `${name} ${tagsOf(members[0])}`;
}

function byWrapper(lone: Pair<Unit[]>): Match[] {
  const bare = mapPair(lone, (list) => groupBy(list, (unit) => keyOf(unit.name.replace(WRAPPERS, ""), unit)));
  // A wrapper and what it wraps both have an output. The outer one, which comes last, is what the model goes on with.
  return [...bare.baseline].flatMap(([key, own]): Match[] => {
    const [baseline, target] = [own.at(-1), bare.target.get(key)?.at(-1)];
    return baseline && target ? [{ baseline, target, by: "wrapper" }] : [];
  });
}

/** `model.layers.0.mlp` is `layers.0.mlp`, where one prefix accounts for most of a side. */
function bySuffix(lone: Pair<Unit[]>): Match[] {
  return SIDES.flatMap((side) => {
    const twins = new Map(lone[otherSide(side)].map((unit) => [keyOf(unit.name, unit), unit]));
    const found = lone[side].flatMap((unit) => {
      const pass = passOf(unit.name);
      const parts = unit.name.slice(pass.length).split(".");
      return parts.slice(1, -1).flatMap((_, cut) => {
        const twin = twins.get(keyOf(pass + parts.slice(cut + 1).join("."), unit));
        return twin ? { prefix: parts.slice(0, cut + 1).join("."), match: matchOf(unit, twin, "wrapper") } : [];
      });
    });
    const usual = [...groupBy(found, ({ prefix }) => prefix)].find(
      ([prefix, list]) => !/(^|\.)\d+(\.|$)/.test(prefix) && 2 * list.length > twins.size,
    );
    return usual?.[1].map(({ match }) => match) ?? [];
  });
}

/** `x.output` is `x.output.0`, or its sum with `x.output.1` where a layer hands on its residual separately. */
function byTuple(lone: Pair<Unit[]>): Match[] {
  const bare = (unit: Unit): string => keyOf(withoutFirstPlace(unit.name), unit);
  const twins = new Map(lone.target.map((unit) => [bare(unit), unit]));
  return lone.baseline.flatMap((baseline): Match[] => {
    const target = twins.get(bare(baseline));
    return target ? [{ baseline, target, by: "name" }] : [];
  });
}

function byMap(lone: Pair<Unit[]>, map: readonly MapLine[]): Match[] {
  const named = mapPair(lone, (list) => groupBy(list, ({ name }) => name));
  return map.flatMap((line) => {
    const found = mapPair(named, (units, side) => {
      const [firsts = [], ...others] = [line[side] ?? []].flat().map((name): Unit[] => units.get(name) ?? []);
      return firsts.flatMap((first) => {
        const later = others.flatMap((list) => list.filter((unit) => keyOf("", unit) === keyOf("", first)));
        return later.length < others.length
          ? []
          : later.length > 0
            ? { ...fuse(first, later), isSum: line.join === "sum" }
            : first;
      });
    });
    const twins = new Map(found.target.map((unit) => [keyOf("", unit), unit]));
    return found.baseline.flatMap((baseline): Match[] => {
      const target = twins.get(keyOf("", baseline));
      return target ? [{ baseline, target, by: line.unsure ? "order" : "map" }] : [];
    });
  });
}

function matchOf(a: Unit, b: Unit, by: Pairing["by"]): Match {
  return a.side === "baseline" ? { baseline: a, target: b, by } : { baseline: b, target: a, by };
}
