// The shards of a DTensor say themselves how they make the whole. Mesh dims divide a tensor from left to right, so
// they are undone from right to left. FSDP on top of tensor parallelism is the exception, which PyTorch writes as a
// strided shard. Eight rows on a mesh of (dp, tp) = (2, 2), placed as (_StridedShard(0, 2), Shard(0)):
//
//   dp 0, tp 0: rows 0 1      dp 0, tp 1: rows 4 5      along tp:  dp 0 has 0 1 4 5
//   dp 1, tp 0: rows 2 3      dp 1, tp 1: rows 6 7                 dp 1 has 2 3 6 7
//
// Along dp, each rank then holds two stripes, which are taken in turns: 0 1, 2 3, 4 5, 6 7.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/tensor/placement_types.py
import { DiagError } from "@diag/calls";
import type { Shard } from "@diag/tensor-files";
import { sumOf } from "../../model/number-lists.ts";
import { join, type Segment, sizeOf, type View } from "../../model/view.ts";
import type { TensorFile } from "./load-side.ts";
import type { AxisStep } from "./parallel-plan.ts";

/** How the files of one step are joined, if they are shards of a DTensor. */
export function planMesh(files: readonly TensorFile[], isKey: (axis: string) => boolean): AxisStep[] | undefined {
  const shard = files.find(({ value }) => value.shard)?.value.shard;
  if (!shard) return undefined;
  if (files.some(({ value }) => layoutOf(value.shard) !== layoutOf(shard))) {
    throw new DiagError("parallel_info", "the files disagree on how the DTensor is placed. Are two runs mixed?");
  }
  const joined = shard.axes.filter(({ name }) => !isKey(name));
  return joined.toReversed().map(({ name: axis, size, placement }): AxisStep => {
    if (placement.kind === "replicate") return { op: "pick", axis, size };
    const common = { op: "join", axis, size } as const;
    return placement.kind === "shard"
      ? { ...common, dim: placement.dim, modifier: { axis }, stripes: placement.stripes }
      : { ...common, dim: 0, modifier: { axis, reduction: "partial" }, mean: placement.kind === "avg" };
  });
}

function layoutOf(shard: Shard | undefined): string {
  return JSON.stringify([shard?.wholeShape, shard?.axes.map(({ rank: _, ...axis }) => axis)]);
}

/** Joins ranks that each hold a share of every one of `stripes` stripes. Both are cut as `torch.chunk` cuts. */
export function concatStriped(axis: number, parts: readonly [View, ...View[]], stripes: number): View {
  const chunk = (total: number, pieces: number, index: number): number =>
    Math.max(0, Math.min(Math.ceil(total / pieces), total - index * Math.ceil(total / pieces)));
  const total = sumOf(parts.map((part) => sizeOf(part, axis)));
  const cursors = parts.map((source) => ({ source, start: 0 }));
  const segments: Segment[] = [];
  for (let stripe = 0; stripe < Math.min(stripes, total); stripe++) {
    for (const [rank, cursor] of cursors.entries()) {
      const length = chunk(chunk(total, stripes, stripe), parts.length, rank);
      segments.push({ ...cursor, length });
      cursor.start += length;
    }
  }
  if (cursors.every(({ source, start }) => start === sizeOf(source, axis))) return join(axis, segments, parts[0]);
  throw new DiagError("shards_differ", `the shards' sizes don't fit ${stripes} stripes along dim ${axis}`);
}
