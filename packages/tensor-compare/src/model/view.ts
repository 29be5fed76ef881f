// A view says how one logical tensor is put together from stored ones. Nothing is read or copied until a range
// of it is asked for, so joining ranks, steps and layouts costs no memory.
import { DiagError } from "@diag/calls";
import { type DType, elementCount, type StoredTensor } from "@diag/tensor-files";
import { indexes, sameNumbers } from "./number-lists.ts";
import type { AxisPlace } from "./run.ts";

/** Which process dumped a stored tensor, and when. */
export interface Origin {
  readonly rank: number;
  readonly step: number;
  readonly axes: ReadonlyMap<string, AxisPlace>;
}

interface Shaped {
  readonly shape: readonly number[];
  /** What reading it gives: the stored dtype, or float64 where values are added up or dtypes are mixed. */
  readonly dtype: DType;
  /** Whether values have to be decoded and added, rather than copied. */
  readonly computed: boolean;
}

export interface Leaf extends Shaped {
  readonly op: "leaf";
  readonly tensor: StoredTensor;
  readonly origin: Origin;
  readonly weight: number;
}

/** `length` indexes of `source`, from `start` on. */
export interface Segment {
  readonly source: View;
  readonly start: number;
  readonly length: number;
}

export type View =
  | Leaf
  | (Shaped & { readonly op: "join"; readonly axis: number; readonly segments: Segment[]; readonly ends: number[] })
  | (Shaped & { readonly op: "sum"; readonly parts: readonly View[] })
  | (Shaped & { readonly op: "permute"; readonly source: View; readonly order: readonly number[] })
  | (Shaped & { readonly op: "merge"; readonly source: View; readonly axis: number; readonly count: number });

export function leafOf(tensor: StoredTensor, origin: Origin, weight = 1): Leaf {
  const computed = weight !== 1;
  return {
    op: "leaf",
    tensor,
    origin,
    weight,
    shape: tensor.shape,
    dtype: computed ? "float64" : tensor.dtype,
    computed,
  };
}

/** Lines up segments along `axis`. Throws `shards_differ` unless their other dims agree. */
export function join(axis: number, segments: Segment[], like: View): View {
  const others = like.shape.with(axis, 0);
  const ends: number[] = [];
  for (const { source, length } of segments) {
    if (source.shape.length !== others.length || !sameNumbers(source.shape.with(axis, 0), others)) {
      throw shapesDiffer(`joined along dim ${axis}`, like, source);
    }
    ends.push((ends.at(-1) ?? 0) + length);
  }
  const computed = segments.some(({ source }) => source.computed || source.dtype !== like.dtype) || like.computed;
  const shape = like.shape.with(axis, ends.at(-1) ?? 0);
  return { op: "join", axis, segments, ends, shape, dtype: computed ? "float64" : like.dtype, computed };
}

export function concat(axis: number, parts: readonly [View, ...View[]]): View {
  if (parts.length === 1) return parts[0];
  const segments = parts.map((source) => ({ source, start: 0, length: sizeOf(source, axis) }));
  return join(axis, segments, parts[0]);
}

export function slice(source: View, axis: number, start: number, length: number): View {
  return length === source.shape[axis] ? source : join(axis, [{ source, start, length }], source);
}

/** The elementwise sum, in float64. */
export function sum(parts: readonly [View, ...View[]]): View {
  const [first] = parts;
  const odd = parts.find((part) => !sameNumbers(part.shape, first.shape));
  if (odd) throw shapesDiffer("added", first, odd);
  return { op: "sum", parts, shape: first.shape, dtype: "float64", computed: true };
}

/** Reorders dims. Dims of size 1 may be left out of `order`, which drops them. */
export function permute(source: View, order: readonly number[]): View {
  if (sameNumbers(order, indexes(source.shape.length))) return source;
  const shape = order.map((axis) => sizeOf(source, axis));
  return { op: "permute", source, order, shape, dtype: source.dtype, computed: source.computed };
}

/** Flattens `count` dims from `axis` on into one. A count of 0 inserts a dim of size 1. */
export function merge(source: View, axis: number, count: number): View {
  if (count === 1) return source;
  const shape = source.shape.toSpliced(axis, count, elementCount(source.shape.slice(axis, axis + count)));
  return { op: "merge", source, axis, count, shape, dtype: source.dtype, computed: source.computed };
}

/** Makes one dim of each group of dims, in the order given. */
export function regroup(source: View, groups: readonly (readonly number[])[]): View {
  return groups.reduce((view, group, axis) => merge(view, axis, group.length), permute(source, groups.flat()));
}

export function sizeOf(view: View, axis: number): number {
  return view.shape[axis] ?? 1;
}

/** The same arrangement over other stored tensors, each of the shape of the one it replaces. */
export function replaceLeaves(view: View, replace: (leaf: Leaf) => Leaf): View {
  const done = new Map<View, View>();
  const rebuild = (node: View): View => {
    const known = done.get(node) ?? rebuildNew(node);
    done.set(node, known);
    return known;
  };
  const rebuildNew = (node: View): View => {
    switch (node.op) {
      case "leaf":
        return replace(node);
      case "join": {
        const segments = node.segments.map((segment) => ({ ...segment, source: rebuild(segment.source) }));
        return join(node.axis, segments, segments[0]?.source ?? node);
      }
      case "sum":
        return { ...node, parts: node.parts.map(rebuild) };
      case "permute":
        return permute(rebuild(node.source), node.order);
      case "merge":
        return merge(rebuild(node.source), node.axis, node.count);
    }
  };
  return rebuild(view);
}

export function leavesOf(view: View): Leaf[] {
  const leaves: Leaf[] = [];
  replaceLeaves(view, (leaf) => {
    leaves.push(leaf);
    return leaf;
  });
  return leaves;
}

/** The coordinates of the element at a row-major index. */
export function coordinatesOf(index: number, shape: readonly number[]): number[] {
  let rest = index;
  const reversed = shape.toReversed().map((size) => {
    const coordinate = rest % size;
    rest = (rest - coordinate) / size;
    return coordinate;
  });
  return reversed.reverse();
}

export function formatShape(shape: readonly number[]): string {
  return `[${shape.join(", ")}]`;
}

function shapesDiffer(action: string, a: View, b: View): DiagError {
  return new DiagError(
    "shards_differ",
    `shapes ${formatShape(a.shape)} and ${formatShape(b.shape)} cannot be ${action}`,
  );
}

/** How many leading dims of size 1 make `shape` longer than `other`, which it otherwise equals. Else 0. */
export function extraLeadingOnes(shape: readonly number[], other: readonly number[]): number {
  const extra = shape.length - other.length;
  return extra > 0 && shape.slice(0, extra).every((size) => size === 1) && sameNumbers(shape.slice(extra), other)
    ? extra
    : 0;
}
