import { DiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { formatRanges } from "@diag/terminal";
import { CLASSIC_AXES, type DimsSpec, type Modifier } from "../../model/dims.ts";
import { indexes } from "../../model/number-lists.ts";
import type { Meta } from "../../model/run.ts";
import { dataParallelAxis } from "./load-side.ts";

/** The removal of one parallel axis: by picking a copy, or by joining or adding up along `dim`. */
export type AxisStep = { readonly axis: string; readonly size: number } & (
  | { readonly op: "pick" }
  | {
      readonly op: "join";
      readonly dim: number;
      readonly modifier: Modifier;
      readonly stripes?: number;
      readonly mean?: boolean;
    }
);

const RECOMPUTE = "recompute_pseudo";

/**
 * Checks the dims against the parallel info of one step's files, and orders the axes: replicated ones, then dims
 * left to right, and each dim's innermost split first. An axis of size 1 is no axis, so that one annotation
 * serves every topology. `isKey` says which axes are compared rank by rank, and thus not joined.
 */
export function planAxes(spec: DimsSpec, metas: readonly Meta[], isKey: (axis: string) => boolean): AxisStep[] {
  if (metas.length === 1 && metas[0]?.axes.size === 0) return [];
  const fault = metas.find((meta) => meta.fault)?.fault;
  if (fault && metas.length > 1) throw new DiagError("parallel_info", `the ranks cannot be joined: ${fault}`);
  const sharded = spec.dims.flatMap(({ modifiers }, dim) =>
    modifiers.toReversed().map((modifier) => ({ dim, modifier })),
  );
  const replicated = new Set(spec.replicated);
  if (!sharded.some(({ modifier }) => modifier.axis === RECOMPUTE)) replicated.add(RECOMPUTE);
  const steps = [
    ...[...replicated].sort().map((axis) => ({ op: "pick" as const, axis })),
    ...sharded.map((place) => ({ op: "join" as const, axis: place.modifier.axis, ...place })),
  ]
    .map((step) => ({ ...step, size: isKey(step.axis) ? 1 : sizeOfAxis(step.axis, metas) }))
    // One copy is enough for a comparison, but one shard is not.
    .filter(({ op, axis, size }) => size > 1 && (op === "join" || ranksOn(axis, metas).size > 1));

  const copies = steps.filter(({ op }) => op === "pick").map(({ axis }) => axis);
  for (const axis of copies) {
    const leader = copies.find((other) => other !== axis && isDetermined(axis, [other], metas));
    if (leader)
      throw new DiagError("invalid_dims", `${axis} follows from ${leader}; declare only ${leader}:replicated`);
  }
  const declared = steps.map(({ axis }) => axis);
  const undeclared = CLASSIC_AXES.find(
    (axis) => axis !== dataParallelAxis(spec) && !isDetermined(axis, declared, metas),
  );
  if (undeclared) {
    const choices = `h[${undeclared}], h[${undeclared}:partial] or # ${undeclared}:replicated`;
    throw new DiagError(
      "invalid_dims",
      `the files differ in their ${undeclared} rank, which the dims don't mention; write ${choices}`,
    );
  }
  return steps;
}

/** Throws unless `metas` has every rank of a sharded axis. */
export function requireAllRanks({ axis, size }: AxisStep, metas: readonly Meta[]): void {
  const present = ranksOn(axis, metas);
  if (present.size === size) return;
  const missing = indexes(Math.min(size, 2 ** 16)).filter((rank) => !present.has(rank));
  throw new DiagError(
    "missing_shard",
    `it is sharded over ${size} ${axis} ranks, but there is no file from ${axis} rank ${formatRanges(missing)}`,
  );
}

export function rankOn(axis: string, { axes }: Pick<Meta, "axes">): number {
  return axes.get(axis)?.rank ?? 0;
}

export function ranksOn(axis: string, metas: readonly Meta[]): Set<number> {
  return new Set(metas.map((meta) => rankOn(axis, meta)));
}

export function placeOn(axes: readonly string[], meta: Pick<Meta, "axes">): string {
  return axes.map((axis) => rankOn(axis, meta)).join();
}

/** Whether files that agree on the axes `by` also agree on `axis`. */
export function isDetermined(axis: string, by: readonly string[], metas: readonly Meta[]): boolean {
  if (metas.length === 1) return true;
  return [...groupBy(metas, (meta) => placeOn(by, meta)).values()].every((group) => ranksOn(axis, group).size === 1);
}

function sizeOfAxis(axis: string, metas: readonly Meta[]): number {
  const [size = 1, other] = new Set(metas.map(({ axes }) => axes.get(axis)?.size ?? 1));
  if (other === undefined) return size;
  throw new DiagError(
    "parallel_info",
    `the files disagree on the size of ${axis}: ${size} and ${other}. Are two runs mixed?`,
  );
}
