// Works out how ranks divide a tensor that has no dims, by trying each way against the other run.
import { isDiagError } from "@diag/calls";
import { AXES, axisNamed, CONTEXT_AXES, dimLabel } from "../../model/dims.ts";
import { indexes, sameNumbers } from "../../model/number-lists.ts";
import { mapPair, otherSide, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import { REPLICA_TOLERANCE } from "../../model/tensor-result.ts";
import type { Work } from "../../model/work.ts";
import { type Measurement, measure } from "../numerics/measure.ts";
import { type AlignContext, type Aligned, alignSides, type TensorSide, unshardSide } from "./align-bundle.ts";
import { keepBusyRank, specOf } from "./load-side.ts";
import { isDetermined } from "./parallel-plan.ts";

// Each layout costs a pass over the tensor. Three axes over three dims have 512.
const MAX_AXES = 3;
const MAX_LAYOUTS = 4096;
// A layout that is less usual must be this much better to be preferred, where none agrees.
const CLEARLY_BETTER = 2;

/** What one parallel axis does: hold copies, hold addends, or divide a dim. */
type Role = { readonly axis: string } & (
  | { readonly as: "replicated" | "partial" }
  | { readonly as: "concat" | "zigzag"; readonly dim: number }
);

export interface Inference {
  /** For the sides that needed it. */
  readonly dims: Pair<string | undefined>;
  readonly fit: "values" | "several" | "shapes";
}

interface Trial {
  readonly dims: Pair<string | undefined>;
  readonly error: number;
  readonly agrees: boolean;
  readonly copiesAgree: boolean;
  readonly unusual: boolean;
  /** The axes that hold copies and addends, each as "side axis". */
  readonly copies: readonly string[];
  readonly sums: readonly string[];
}

/** `undefined` if no side needs dims, or if no layout gives both sides one shape. */
export function* inferDims(
  sides: Pair<TensorSide>,
  context: AlignContext,
  agrees: (measured: Measurement) => boolean,
): Work<Inference | undefined> {
  const options = mapPair(sides, layoutsOf);
  if (!options.baseline && !options.target) return undefined;
  const combinations = (options.baseline ?? [undefined]).flatMap((baseline) =>
    (options.target ?? [undefined]).map((target) => ({ baseline, target })),
  );
  const trials: Trial[] = [];
  for (const roles of combinations.slice(0, MAX_LAYOUTS)) {
    const dims = mapPair(roles, (own, side) => own && spell(own, namesFor(sides, roles, side, context)));
    const aligned = tryAligning(sides, dims, context);
    if (!aligned) continue;
    const measured = yield* measure(aligned.views.baseline, aligned.views.target);
    const all = [...(roles.baseline ?? []), ...(roles.target ?? [])];
    const unusual = all.some((role) => role.as === "zigzag" && !CONTEXT_AXES.includes(role.axis));
    const axesWith = (as: Role["as"]): string[] =>
      SIDES.flatMap((side) => roles[side]?.flatMap((role) => (role.as === as ? `${side} ${role.axis}` : [])) ?? []);
    trials.push({
      dims,
      error: measured.finiteRelDiff,
      agrees: agrees(measured),
      copiesAgree: yield* copiesAgree(aligned),
      unusual,
      copies: axesWith("replicated"),
      sums: axesWith("partial"),
    });
  }
  return choose(trials);
}

function choose(trials: readonly Trial[]): Inference | undefined {
  const agreeing = trials.filter((trial) => trial.agrees && trial.copiesAgree);
  if (agreeing[0]) return { dims: agreeing[0].dims, fit: agreeing.length > 1 ? "several" : "values" };
  // Equal copies are no addends, though adding them up may bring a scaled tensor closer.
  const copied = new Set(trials.flatMap((trial) => (trial.copiesAgree ? trial.copies : [])));
  const plausible = trials.filter(({ sums }) => !sums.some((axis) => copied.has(axis)));
  const costOf = ({ error, copiesAgree, unusual }: Trial): number =>
    (error + 1e-30) * (copiesAgree && !unusual ? 1 : CLEARLY_BETTER);
  const [best, second] = plausible.toSorted((a, b) => costOf(a) - costOf(b));
  if (!best) return undefined;
  const tied = second?.copiesAgree && !second.unusual && second.error < CLEARLY_BETTER * best.error;
  return { dims: best.dims, fit: tied ? "several" : "shapes" };
}

/** Every assignment of roles to the fewest axes that tell the files apart. `undefined` if the side needs none. */
function layoutsOf({ files: all, dims }: TensorSide): Role[][] | undefined {
  if (dims !== undefined || all[0]?.value.shard) return undefined;
  const files = keepBusyRank(all, undefined).filter(({ entry }) => entry.step === all[0]?.entry.step);
  const [metas, rank] = [files.map(({ meta }) => meta), files[0]?.value.shape.length ?? 0];
  if (files.length <= 1) return undefined;
  const axes: string[] = [];
  for (const axis of AXES) if (!isDetermined(axis, axes, metas)) axes.push(axis);
  if (axes.length > MAX_AXES || rank === 0) return [];
  const rolesOf = (axis: string): Role[] => [
    { axis, as: "replicated" },
    ...(["concat", "zigzag"] as const).flatMap((as) => indexes(rank).map((dim) => ({ axis, as, dim }))),
    { axis, as: "partial" },
  ];
  // Later axes, such as cp, are the outer splits.
  return axes.reduce<Role[][]>(
    (layouts, axis) => layouts.flatMap((roles) => rolesOf(axis).map((role) => [role, ...roles])),
    [[]],
  );
}

/** The other side's dim names where they fit, else made-up ones. A zigzagged dim must be a token dim. */
function namesFor(
  sides: Pair<TensorSide>,
  roles: Pair<readonly Role[] | undefined>,
  side: SideName,
  context: AlignContext,
): string[] {
  const rank = sides[side].files[0]?.value.shape.length ?? 0;
  const known = specOf(sides[otherSide(side)])?.dims.map((dim) => dim.names);
  const zigzagged = SIDES.flatMap((name) => roles[name] ?? []).flatMap((role) =>
    role.as === "zigzag" ? [role.dim] : [],
  )[0];
  if (known?.length !== rank) return indexes(rank).map((dim) => (dim === zigzagged ? "s" : `dim${dim}`));
  const isPacked = context.sides[side].sequenceLengths(sides[side].files[0]?.entry.step ?? 0) !== undefined;
  const wholeSequence = zigzagged === axisNamed(known, "t") && !isPacked;
  return known.map((names, dim) =>
    names.length > 1 ? `(${names.join("*")})` : dim === zigzagged && wholeSequence ? "s" : dimLabel(names),
  );
}

function spell(roles: readonly Role[], names: readonly string[]): string {
  const dims = names.map((name, dim) => {
    const modifiers = roles.flatMap((role) => {
      if ("dim" in role) return role.dim === dim ? [role.as === "zigzag" ? `${role.axis}:zigzag` : role.axis] : [];
      return role.as === "partial" && dim === names.findLastIndex((other) => other !== "1")
        ? [`${role.axis}:partial`]
        : [];
    });
    return modifiers.length > 0 ? `${name}[${modifiers.join(",")}]` : name;
  });
  const copies = roles.filter((role) => role.as === "replicated").map(({ axis }) => `${axis}:replicated`);
  return [...dims, ...(copies.length > 0 ? ["#", ...copies] : [])].join(" ");
}

function tryAligning(
  sides: Pair<TensorSide>,
  dims: Pair<string | undefined>,
  context: AlignContext,
): Aligned | undefined {
  try {
    const unsharded = mapPair(sides, (own, side) =>
      unshardSide({ ...own, dims: dims[side] ?? own.dims }, side, context),
    );
    const aligned = alignSides(unsharded, context);
    const copiesFit = SIDES.every((side) =>
      unsharded[side].replicas.every(({ kept, copy }) => sameNumbers(kept.shape, copy.shape)),
    );
    return copiesFit && !aligned.conflict && sameNumbers(aligned.views.baseline.shape, aligned.views.target.shape)
      ? aligned
      : undefined;
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}

function* copiesAgree({ unsharded }: Aligned): Work<boolean> {
  for (const { kept, copy } of SIDES.flatMap((side) => unsharded[side].replicas)) {
    if (!((yield* measure(kept, copy, { equalNan: true })).maxAbsDiff <= REPLICA_TOLERANCE)) return false;
  }
  return true;
}
