// A DTensor holds one rank's shard, and a spec: the device mesh, this rank's coordinates in it, and a placement
// for each dim of the mesh.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/tensor/placement_types.py, and device_mesh.py
import { DiagError } from "@diag/calls";
import { childrenOf, isSaved, type SavedValue } from "../../model/saved-value.ts";
import { isCount, type MeshAxis, type Placement, type StoredTensor } from "../../model/stored-tensor.ts";

/** The shard, marked with its place in the whole of `wholeShape`. */
export function localShard(
  local: StoredTensor,
  wholeShape: readonly number[],
  spec: SavedValue | undefined,
): StoredTensor {
  const unsupported = (what: string): DiagError =>
    new DiagError("unsupported", `${local.storage.name}: holds a DTensor ${what}; save its full_tensor()`);
  const mesh = field(spec, "mesh");
  const [sizes, coordinates] = [meshShape(mesh), listOf(field(mesh, "_coordinate_on_dim"))];
  const names = listOf(field(mesh, "_mesh_dim_names") ?? field(mesh, "mesh_dim_names"));
  const axes = listOf(field(spec, "placements")).map((saved, index): MeshAxis => {
    const [name, size, rank] = [names[index], sizes[index], coordinates[index]];
    if (!isCount(size) || !isCount(rank) || rank >= size) throw unsupported("that does not say which shard it is");
    const placement = placementOf(saved, local.shape.length);
    if (!placement) throw unsupported("with a placement other than Shard, Replicate, or a Partial sum or mean");
    return { name: typeof name === "string" ? name : `mesh${index}`, size, rank, placement };
  });
  if (axes.length === 0) throw unsupported("without placements");
  const dividing = axes.filter(({ size }) => size > 1);
  const saver = field(mesh, "_rank");
  const worldRank = isCount(saver) ? saver : axes.reduce((place, { rank, size }) => place * size + rank, 0);
  return dividing.length === 0 ? local : { ...local, shard: { worldRank, wholeShape, axes: dividing } };
}

/** Older releases keep the ranks as a tensor of the mesh's shape, newer ones a layout whose dims may be nested. */
function meshShape(mesh: SavedValue | undefined): readonly number[] {
  const ranks = field(mesh, "mesh") ?? field(mesh, "_mesh");
  if (isSaved(ranks, "tensor")) return ranks.shape;
  const layout = field(mesh, "_layout");
  const product = (sizes: SavedValue): number =>
    typeof sizes === "number"
      ? sizes
      : listOf(field(sizes, "shape") ?? sizes).reduce<number>((all, part) => all * product(part), 1);
  const dims = field(layout, "axes") ?? field(layout, "shape");
  return typeof dims === "number" ? [dims] : listOf(dims).map(product);
}

function placementOf(saved: SavedValue, dimCount: number): Placement | undefined {
  const type = isSaved(saved, "object") ? saved.className.split(".").at(-1) : undefined;
  if (type === "Replicate") return { kind: "replicate" };
  const reduction = field(saved, "reduce_op");
  if (type === "Partial" && (reduction === "sum" || reduction === "avg")) return { kind: reduction };
  const [dim, stripes] = [field(saved, "dim"), field(saved, "split_factor") ?? 1];
  if ((type !== "Shard" && type !== "_StridedShard") || typeof dim !== "number" || !isCount(stripes)) return undefined;
  const axis = dim < 0 ? dim + dimCount : dim;
  return isCount(axis) && axis < dimCount && stripes > 0 ? { kind: "shard", dim: axis, stripes } : undefined;
}

function field(value: SavedValue | undefined, name: string): SavedValue | undefined {
  return isSaved(value, "object") ? value.entries.get(name) : undefined;
}

function listOf(value: SavedValue | undefined): SavedValue[] {
  return childrenOf(value ?? null).map(([, item]) => item);
}
