// Resolves a range of a view into strided copies from the stored tensors behind it.
import { at } from "@diag/stats";
import { elementCount, rowMajorStrides } from "@diag/tensor-files";
import type { Leaf, View } from "./view.ts";

/** One dim of a box: which indexes are wanted, and how far apart they land in the output. */
export interface Extent {
  readonly start: number;
  readonly size: number;
  readonly outStride: number;
}

/** Called with a box of `leaf`, one extent per dim, whose first element belongs at `outOffset`. */
export type Transfer = (leaf: Leaf, box: readonly Extent[], outOffset: number) => void;

const ONLY_INDEX: Extent = { start: 0, size: 1, outStride: 0 };

/** Visits what makes up `length` elements of `view`, from the row-major index `start` on. */
export function forEachTransfer(view: View, start: number, length: number, transfer: Transfer): void {
  splitRange(view.shape, { start, size: length, outStride: 1 }, 0, (box, offset) => visit(view, box, offset, transfer));
}

function visit(view: View, box: readonly Extent[], outOffset: number, transfer: Transfer): void {
  switch (view.op) {
    case "leaf":
      transfer(view, box, outOffset);
      return;
    case "sum":
      for (const part of view.parts) visit(part, box, outOffset, transfer);
      return;
    case "permute": {
      const sourceBox = view.source.shape.map((_, axis) => box[view.order.indexOf(axis)] ?? ONLY_INDEX);
      visit(view.source, sourceBox, outOffset, transfer);
      return;
    }
    case "merge": {
      const merged = view.source.shape.slice(view.axis, view.axis + view.count);
      splitRange(merged, box[view.axis] ?? ONLY_INDEX, outOffset, (part, offset) =>
        visit(view.source, box.toSpliced(view.axis, 1, ...part), offset, transfer),
      );
      return;
    }
    case "join": {
      const { start, size, outStride } = box[view.axis] ?? ONLY_INDEX;
      for (let at = start, index = firstAbove(view.ends, start); at < start + size; index++) {
        const [segment, end] = [view.segments[index], view.ends[index]];
        if (segment === undefined || end === undefined) return;
        const extent = {
          start: segment.start + at - (end - segment.length),
          size: Math.min(end, start + size) - at,
          outStride,
        };
        if (extent.size > 0)
          visit(segment.source, box.with(view.axis, extent), outOffset + (at - start) * outStride, transfer);
        at += extent.size;
      }
    }
  }
}

/** Cuts a row-major range over `shape` into boxes: a ragged head, whole rows, and a ragged tail, at each dim. */
function splitRange(
  shape: readonly number[],
  { start, size, outStride }: Extent,
  outOffset: number,
  take: (box: readonly Extent[], outOffset: number) => void,
): void {
  if (size > 0 && shape.length === 0) take([], outOffset);
  if (shape.length === 0) return;
  const strides = rowMajorStrides(shape);
  for (let at = start; at < start + size; ) {
    const left = start + size - at;
    const outer = strides.findIndex((stride) => at % stride === 0 && stride <= left);
    const box = shape.map((length, axis): Extent => {
      const stride = strides[axis] ?? 1;
      const first = Math.floor(at / stride) % length;
      const count = axis < outer ? 1 : axis > outer ? length : Math.min(length - first, Math.floor(left / stride));
      return { start: first, size: count, outStride: stride * outStride };
    });
    take(box, outOffset + (at - start) * outStride);
    at += elementCount(box.map((extent) => extent.size));
  }
}

function firstAbove(ascending: readonly number[], value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (at(ascending, middle) > value) high = middle;
    else low = middle + 1;
  }
  return low;
}
