import { at, getOrSet, groupBy } from "@diag/stats";
import { isParameter } from "../../model/names.ts";
import { sumOf } from "../../model/number-lists.ts";
import { mapPair, otherSide, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import type { MapLine, Pairing } from "../../model/pairing.ts";
import type { Run } from "../../model/run.ts";
import type { Bundle } from "../align/bundles.ts";
import { type Match, matchUnits } from "./match-units.ts";
import { activationBeside, passOf, withFusions } from "./projections.ts";
import { distances, fuse, shapesFit, tagsOf, type Unit, unitOf } from "./unit.ts";

// What DDP, torch.compile, FSDP, activation checkpointing, PEFT and Lightning add to a module's path.
const WRAPPERS =
  /(?<=^|\.|^grad__|^grad__param__)(module|_orig_mod|_(fsdp|checkpoint)_wrapped_module|base_model\.model|base_layer|state_dict)\./g;

type Joined = Match & { readonly join?: "sum" | undefined };

/** Gives partners to the bundles that only one run has: by `map` if there is one, else by names, order and values. */
export function pairNames(bundles: readonly Bundle[], runs: Pair<Run>, map: readonly MapLine[] | undefined): Bundle[] {
  const unit = (bundle: Bundle, side: SideName): Unit => unitOf(bundle, side, runs[side].release);
  const loneIn = (list: readonly Bundle[]): Pair<Unit[]> =>
    mapPair(runs, (_, side) =>
      list
        .filter((bundle) => bundle[otherSide(side)].length === 0)
        .sort((a, b) => at(a[side], 0).step - at(b[side], 0).step || at(a[side], 0).index - at(b[side], 0).index)
        .map((bundle) => unit(bundle, side)),
    );
  if (map) {
    const mapped = new Set(map.flatMap(({ baseline, target }) => [baseline, target].flat()));
    const parted = bundles.flatMap((bundle) => (mapped.has(bundle.name) ? apart(bundle) : bundle));
    return applied(parted, byMap(loneIn(parted), map));
  }
  let all = [...bundles];
  for (const find of [byWrapper, bySuffix, byTuple]) {
    const lone = loneIn(all);
    if (lone.baseline.length === 0 || lone.target.length === 0) return all;
    all = applied(all, find(lone));
  }
  const lone = loneIn(all);
  const units = mapPair(lone, (own, side) => withFusions(own, lone[otherSide(side)]));
  const activations = new Set([...units.baseline, ...units.target].map(activationBeside));
  const unlike = ({ name, pairing }: Bundle): boolean => activations.has(pairing ? String(pairing.baseline) : name);
  // The residual that a norm hands on beside its output resembles many tensors, and the other side has none like it.
  const tupled = all.flatMap(({ pairing }) =>
    pairing?.by === "name" ? [pairing.baseline, pairing.target].flat() : [],
  );
  const residuals = new Set(tupled.map((name) => name.replace(/\.output\.0$/, ".output.1")));
  const open = mapPair(units, (list) => list.filter(({ name }) => !activations.has(name) && !residuals.has(name)));
  const isOrdered =
    runs.baseline.ordered && runs.target.ordered && !open.baseline.every(({ name }) => isParameter(name));
  const matches = matchUnits(open, isOrdered ? placesAmong(all) : undefined);
  return applied(all, matches).flatMap((bundle) => (unlike(bundle) ? apart(bundle) : bundle));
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

function apart(bundle: Bundle): Bundle[] {
  const { pairing: _, ...plain } = bundle;
  return SIDES.flatMap((side) =>
    bundle[side][0] ? { ...plain, name: bundle[side][0].name, [otherSide(side)]: [] } : [],
  );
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
function byTuple(lone: Pair<Unit[]>): Joined[] {
  return SIDES.flatMap((side) => {
    const items = new Map(lone[otherSide(side)].map((unit) => [keyOf(unit.name, unit), unit]));
    return lone[side].flatMap((unit): Joined[] => {
      const [first, second] = [0, 1].map((index) => items.get(keyOf(`${unit.name}.${index}`, unit)));
      return first && unit.name.endsWith("output") ? [withResidual(matchOf(unit, first, "name"), first, second)] : [];
    });
  });
}

function withResidual(match: Match, first: Unit, second: Unit | undefined): Joined {
  const [whole, x, y] = [match[otherSide(first.side)], first.sketch(), second?.sketch()];
  if (!second || !x || !y || !shapesFit(first, second) || /norm|\bln/i.test(first.name)) return match;
  const add = (a: Float64Array, b: Float64Array): Float64Array => a.map((value, index) => value + Number(b[index]));
  const sketch = { shape: x.shape, head: add(x.head, y.head), tail: add(x.tail, y.tail) };
  const total: Unit = { ...fuse(first, [second]), sketch: () => sketch };
  const isCloser = sumOf(distances(whole, total)) < sumOf(distances(whole, first));
  return isCloser ? { ...match, [first.side]: total, join: "sum" } : match;
}

function byMap(lone: Pair<Unit[]>, map: readonly MapLine[]): Joined[] {
  const named = mapPair(lone, (list) => groupBy(list, ({ name }) => name));
  return map.flatMap((line) => {
    const found = mapPair(named, (units, side) => {
      const [firsts = [], ...others] = [line[side] ?? []].flat().map((name): Unit[] => units.get(name) ?? []);
      return firsts.flatMap((first) => {
        const later = others.flatMap((list) => list.filter((unit) => keyOf("", unit) === keyOf("", first)));
        return later.length < others.length ? [] : later.length > 0 ? fuse(first, later) : first;
      });
    });
    const twins = new Map(found.target.map((unit) => [keyOf("", unit), unit]));
    return found.baseline.flatMap((baseline): Joined[] => {
      const target = twins.get(keyOf("", baseline));
      return target
        ? [{ baseline, target, by: line.unsure ? "order" : "map", join: line.join === "sum" ? "sum" : undefined }]
        : [];
    });
  });
}

function matchOf(a: Unit, b: Unit, by: Pairing["by"]): Match {
  return a.side === "baseline" ? { baseline: a, target: b, by } : { baseline: b, target: a, by };
}

function applied(bundles: readonly Bundle[], matches: readonly Joined[]): Bundle[] {
  const replaced = new Map<Bundle, Bundle[]>();
  for (const match of matches) {
    const members = [...match.baseline.members, ...match.target.members];
    if (members.some((member) => replaced.has(member))) continue;
    for (const member of members) replaced.set(member, []);
    replaced.set(match.target.members[0], bundlesOf(match));
  }
  return bundles.flatMap((bundle) => replaced.get(bundle) ?? bundle);
}

function bundlesOf(match: Joined): Bundle[] {
  const side = match.target.members.length > 1 ? "target" : "baseline";
  const [{ members }, whole] = [match[side], match[otherSide(side)].members[0]];
  const names = mapPair(match, (unit) => (unit.members.length > 1 ? unit.members.map(({ name }) => name) : unit.name));
  const join = members.length > 1 ? (match.join ?? "concat") : undefined;
  const pairing: Pairing = { ...names, ...(join && { join }), by: match.by };
  const paired = (member: Bundle): Bundle => ({ ...member, [otherSide(side)]: whole[otherSide(side)], pairing });
  if (join === "sum") {
    const addends = { side, entries: members.slice(1).map((member) => member[side]) } as const;
    return [{ ...paired(members[0]), name: whole.name, addends }];
  }
  if (!join) return [{ ...paired(members[0]), ...(match.by === "wrapper" && { name: shorter(match) }) }];
  const shapes = members.map((member) => unitOf(member, side, () => undefined).sketch()?.shape ?? []);
  const sizes = shapes.map((shape) => shape.at(isParameter(whole.name) ? 0 : -1) ?? 0);
  return members.map((member, index) => ({ ...paired(member), part: { side: otherSide(side), sizes, index } }));
}

function shorter({ baseline, target }: Match): string {
  return target.name.length < baseline.name.length ? target.name : baseline.name;
}
