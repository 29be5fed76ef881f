// Ranks that dump plain tensors without dims often leave only one reading. Against a baseline of [4, 32]:
//
//   [4, 32] on each rank, all equal      copies
//   [4, 16] on each of two               halves of dim 1
//   [4, 32] on each rank, not equal      copies that went wrong, unless their sum is the baseline
//
// In that last case they are addends or an all-reduce is missing. Only the user knows which, so nothing is chosen.
import { DiagError } from "@diag/calls";
import { at, groupBy } from "@diag/stats";
import type { Shard } from "@diag/tensor-files";
import { AXES, CONTEXT_AXES } from "../../model/dims.ts";
import { indexes, sameNumbers, sumOf } from "../../model/number-lists.ts";
import { viewOf } from "../../model/tensor-view.ts";
import { sum } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { measure } from "../numerics/measure.ts";
import type { TensorSide } from "./align-bundle.ts";
import { isTensorFile, placeInMesh, type TensorFile } from "./load-side.ts";
import { ranksOn } from "./parallel-plan.ts";

// A sum this close to the other run is no accident, even behind an earlier fault.
const SUM_FITS = 0.01;

type Placement = Shard["axes"][number]["placement"];
type Files = readonly [TensorFile, ...TensorFile[]];

export function lacksLayout({ files, dims }: TensorSide): boolean {
  const steps = new Set(files.map(({ entry }) => entry.step));
  return dims === undefined && files.length > steps.size && files.every(({ value }) => !value.shard);
}

/** The side with its files marked as a DTensor's would be, or as it was if they leave a choice. */
export function* joinPlainRanks(own: TensorSide, other: TensorSide): Work<TensorSide> {
  const [twins, files] = [[...byStep(other)], [] as TensorFile[]];
  for (const [index, group] of [...byStep(own)].entries()) {
    const placed = yield* placeStep(group, twins[index] ?? at(twins, 0));
    if (!placed) return own;
    files.push(...placed);
  }
  return { ...own, files: placeInMesh(files).filter(isTensorFile) };
}

function byStep({ files }: TensorSide): Iterable<Files> {
  return groupBy(files, ({ entry }) => entry.step).values();
}

function* placeStep(files: Files, twins: Files): Work<TensorFile[] | undefined> {
  const [{ value: first, meta, entry }] = files;
  const metas = files.map((file) => file.meta);
  const wanted = twins[0].value.shard?.wholeShape ?? twins[0].value.shape;
  const alike = yield* groupEqual(files);
  const each = files.map((file): Files => [file]);
  const axisOf = (groups: readonly Files[]): string | undefined =>
    AXES.find(
      (axis) =>
        meta.axes.has(axis) &&
        ranksOn(axis, metas).size === groups.length &&
        groups.every((group) => new Set(group.map((file) => file.meta.axes.get(axis)?.rank)).size === 1),
    );
  const place = (groups: readonly Files[], placement: Placement, weight?: number): TensorFile[] => {
    const name = axisOf(groups) ?? "world";
    return groups.flatMap((group, index) =>
      group.map((file) => {
        const { rank, size } = file.meta.axes.get(name) ?? { rank: index, size: groups.length };
        const axis = axisOf(groups) ? { name, rank, size } : { name, rank: index, size: groups.length };
        const shard = { worldRank: file.entry.rank, wholeShape: wanted, axes: [{ ...axis, placement }] };
        return { ...file, value: { ...file.value, shard }, meta: { ...file.meta, weight } };
      }),
    );
  };

  const isWhole = twins.length === 1 || twins[0].value.shard !== undefined;
  const parts = [alike, each].find((groups) => isWhole && dividedDim(groups, wanted) >= 0);
  if (alike.length === 1 && !parts) return place(each, { kind: "replicate" });
  // Context parallelism may deal its tokens out in zigzag, which shapes don't show.
  if (CONTEXT_AXES.some((axis) => ranksOn(axis, metas).size > 1)) return undefined;
  const axis = axisOf(parts ?? alike);
  if (parts) {
    const dim = dividedDim(parts, wanted);
    // DDP and FSDP average over their ranks, so each rank's gradients count for that share.
    const dividesBatch = axis === "dp" || (axis === "world" && dim === 0 && wanted.length > 2);
    const isAveraged = dividesBatch && /^grad__(?!param__)/.test(entry.name);
    return place(parts, { kind: "shard", dim, stripes: 1 }, isAveraged ? 1 / parts.length : undefined);
  }
  if (!files.every(({ value }) => sameNumbers(value.shape, wanted))) return undefined;
  if (!isWhole) {
    // The same ranks on both sides are compared rank against rank.
    const ranksOf = (list: Files): number[] => list.map((file) => file.entry.rank);
    const isSame = sameNumbers(ranksOf(files), ranksOf(twins)) && (yield* groupEqual(twins)).length > 1;
    if (!isSame) return (yield* groupEqual(twins)).length === 1 ? place(each, { kind: "replicate" }) : undefined;
    const lifted = place(each, { kind: "shard", dim: 0, stripes: 1 });
    if (first.shape.length > 0) return lifted;
    return lifted.map((file) => ({ ...file, value: { ...file.value, shape: [1], strides: [1] } }));
  }
  const isLoss = first.shape.length === 0 && (axis === "dp" || (axis === "world" && /loss/.test(entry.name)));
  if (isLoss) return place(alike, { kind: "avg" });
  if (axis === "dp" && entry.name.startsWith("grad__param__"))
    throw new DiagError("ranks_not_joined", "its dp ranks differ: its all-reduce is missing, or comes after the dump");
  if (axis === "dp") return undefined;
  if (twins.length > 1) return undefined;
  const total = sum([viewOf(first), ...alike.slice(1).map(([{ value }]) => viewOf(value))]);
  if ((yield* measure(viewOf(twins[0].value), total)).relDiff < SUM_FITS) {
    const choice = `if they are addends, give dims with [${axis ?? "world"}:partial]; if not, an all-reduce is missing`;
    throw new DiagError("ranks_not_joined", `its ranks differ, and their sum fits the other run: ${choice}`);
  }
  // A scalar that differs between ranks of an unnamed axis may be each one's share of the batch.
  return first.shape.length === 0 && axis === "world" ? undefined : place(each, { kind: "replicate" });
}

/** The dim along which one file of each group makes up `whole`, or -1. */
function dividedDim(groups: readonly Files[], whole: readonly number[]): number {
  const shapes = groups.map(([{ value }]) => value.shape);
  if (shapes.length < 2 || shapes.some((shape) => shape.length !== whole.length)) return -1;
  return indexes(whole.length).findIndex(
    (dim) =>
      sumOf(shapes.map((shape) => at(shape, dim))) === whole[dim] &&
      shapes.every((shape) => sameNumbers(shape.with(dim, 0), whole.with(dim, 0))),
  );
}

function* groupEqual(files: Files): Work<Files[]> {
  const groups: [TensorFile, ...TensorFile[]][] = [];
  for (const file of files) {
    let home: TensorFile[] | undefined;
    for (const group of groups) {
      const [x, y] = [viewOf(group[0].value), viewOf(file.value)];
      if (home || !sameNumbers(x.shape, y.shape)) continue;
      if ((yield* measure(x, y, { equalNan: true })).maxAbsDiff === 0) home = group;
    }
    if (home) home.push(file);
    else groups.push([file]);
  }
  return groups;
}
