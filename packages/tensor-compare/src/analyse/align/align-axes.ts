import { DiagError, type Warning } from "@diag/calls";
import { type DimNames, dimLabel } from "../../model/dims.ts";
import { indexes } from "../../model/number-lists.ts";
import { mapPair, type Pair } from "../../model/pair.ts";
import type { AxisPlan } from "../../model/trace.ts";
import { extraLeadingOnes, formatShape, permute, regroup, sizeOf, type View } from "../../model/view.ts";
import type { Named } from "./align-tokens.ts";

export interface AxisAlignment {
  readonly sides: Pair<Named>;
  readonly plan?: AxisPlan;
  /** Why the dims don't correspond. The sides are then as they were. */
  readonly conflict?: Warning;
}

/** Brings both sides into the target's order, without `1` dims. A group that either side fuses is fused on both. */
export function alignAxes(sides: Pair<Named>): AxisAlignment {
  const [x, y] = [sides.baseline.names, sides.target.names];
  if (!x || !y || (x.join(" ") === y.join(" ") && !x.some(([name]) => name === "1"))) return { sides };
  const hasBoth = (names: DimNames): boolean => names.flat().includes("s") && names.flat().includes("t");
  const canonical = (name: string): string => (name === "s" && !hasBoth(x) && !hasBoth(y) ? "t" : name);
  const keys = mapPair({ baseline: x, target: y }, (names) => names.map((group) => group.map(canonical)));
  const described = `the baseline has dims ${describe(x)} and the target ${describe(y)}`;
  const nameSets = mapPair(keys, (names) =>
    names
      .flat()
      .filter((name) => name !== "1")
      .sort()
      .join(),
  );
  if (nameSets.baseline !== nameSets.target)
    return { sides, conflict: { code: "axis_aligner_dim_mismatch", message: described } };

  const fused = [...keys.baseline, ...keys.target].filter((group) => group.length > 1);
  const groupOf = (name: string): readonly string[] => fused.find((group) => group.includes(name)) ?? [name];
  if (fused.some((group) => group.some((name) => groupOf(name).join() !== group.join()))) {
    return {
      sides,
      conflict: { code: "axis_aligner_fused_conflict", message: `${described}, which fuse different groups` },
    };
  }
  const wanted = [
    ...new Map(
      keys.target
        .flat()
        .filter((name) => name !== "1")
        .map((name) => [groupOf(name).join(), groupOf(name)]),
    ).values(),
  ];
  const arranged = mapPair(sides, ({ view, names = [] }, side) => {
    const axisOf = (name: string): number => keys[side].findIndex((group) => group.includes(name));
    const groups = wanted.map((group) => [...new Set(group.map(axisOf))]);
    if (names.some(([name], axis) => name === "1" && sizeOf(view, axis) !== 1)) {
      throw new DiagError(
        "invalid_dims",
        `the ${side}'s dims are ${describe(names)}, but its shape is ${formatShape(view.shape)}`,
      );
    }
    const labels = names.map(dimLabel);
    const spelled = groups
      .map((axes) => axes.map((axis) => labels[axis]).join(" "))
      .map((text) => (text.includes(" ") ? `(${text})` : text));
    const pattern = spelled.join(" ") === labels.join(" ") ? null : `${labels.join(" ")} -> ${spelled.join(" ")}`;
    return {
      view: regroup(view, groups),
      names: groups.map((axes) => axes.flatMap((axis) => names[axis] ?? [])),
      pattern,
    };
  });
  const pattern = { x: arranged.baseline.pattern, y: arranged.target.pattern };
  return pattern.x === null && pattern.y === null ? { sides } : { sides: arranged, plan: { pattern } };
}

/** Drops the leading dims of size 1 that the other side lacks. */
export function unifyWith({ view, names }: Named, other: View): Named {
  const extra = extraLeadingOnes(view.shape, other.shape);
  return { view: permute(view, indexes(view.shape.length).slice(extra)), names: names?.slice(extra) };
}

function describe(names: DimNames): string {
  return `"${names.map((group) => (group.length > 1 ? `(${group.join("*")})` : group[0])).join(" ")}"`;
}
