// Turns pairs of units into the bundles that are compared.
import { at } from "@diag/stats";
import { isParameter } from "../../model/names.ts";
import { mapPair, otherSide, SIDES } from "../../model/pair.ts";
import type { Pairing } from "../../model/pairing.ts";
import type { Bundle } from "../align/bundles.ts";
import { type Match, unitOf } from "./unit.ts";

/** Each side of a bundle, on its own. */
export function apart(bundle: Bundle): Bundle[] {
  const { pairing: _, ...plain } = bundle;
  return SIDES.flatMap((side) =>
    bundle[side][0] ? { ...plain, name: bundle[side][0].name, [otherSide(side)]: [] } : [],
  );
}

export function applied(bundles: readonly Bundle[], matches: readonly Match[]): Bundle[] {
  const replaced = new Map<Bundle, Bundle[]>();
  for (const match of matches) {
    const members = [...match.baseline.members, ...match.target.members];
    if (members.some((member) => replaced.has(member))) continue;
    for (const member of members) replaced.set(member, []);
    replaced.set(match.target.members[0], bundlesOf(match));
  }
  return bundles.flatMap((bundle) => replaced.get(bundle) ?? bundle);
}

function bundlesOf(match: Match): Bundle[] {
  if (SIDES.every((side) => match[side].members.length > 1)) {
    const part = (index: number) =>
      mapPair(match, ({ members }, side) => unitOf(at(members, index), side, () => undefined));
    return match.target.members.flatMap((_, index) => bundlesOf({ ...part(index), by: match.by }));
  }
  const side = match.target.members.length > 1 ? "target" : "baseline";
  const [{ members }, whole] = [match[side], match[otherSide(side)].members[0]];
  const names = mapPair(match, (unit) => (unit.members.length > 1 ? unit.members.map(({ name }) => name) : unit.name));
  const join = members.length > 1 ? (match[side].isSum ? "sum" : "concat") : undefined;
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
