import { type Extent, forEachTransfer } from "../../model/transfers.ts";
import type { Leaf, View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { scanValues } from "./scan.ts";

const BLOCK_VALUES = 2 ** 14;

/** The error in the places that some stored tensors fill. */
export class RegionError {
  squaredDiff = 0;
  energy = 0;
  /** Elements that are not 0 on both sides, and those of them that differ by more than the tolerance. */
  live = 0;
  wrong = 0;
  worstDiff = -1;
  worstIndex = 0;
}

/**
 * Splits the error by where the elements of `sharded`, which is `x` or `y`, were stored. `regionsOf` names the
 * regions that a stored tensor counts towards. With `every`, only one chunk in that many is read.
 */
export function errorsByRegion(
  x: View,
  y: View,
  sharded: View,
  regionsOf: (leaf: Leaf) => readonly RegionError[],
  { tolerance = 0, every = 1 }: { tolerance?: number; every?: number } = {},
): Work<void> {
  const visitBlock = (xs: Float64Array, ys: Float64Array, start: number): void =>
    forEachTransfer(sharded, start, xs.length, (leaf, box, outOffset) => {
      const regions = regionsOf(leaf);
      if (regions.length === 0) return;
      const part = new RegionError();
      addBox(
        part,
        xs,
        ys,
        box.filter(({ size }) => size > 1).sort((a, b) => b.outStride - a.outStride),
        0,
        outOffset,
        tolerance,
      );
      for (const region of regions) {
        region.squaredDiff += part.squaredDiff;
        region.energy += part.energy;
        region.live += part.live;
        region.wrong += part.wrong;
        if (part.worstDiff > region.worstDiff)
          [region.worstDiff, region.worstIndex] = [part.worstDiff, start + part.worstIndex];
      }
    });
  return scanValues(x, y, visitBlock, { blockValues: BLOCK_VALUES, every });
}

function addBox(
  part: RegionError,
  xs: Float64Array,
  ys: Float64Array,
  box: readonly Extent[],
  depth: number,
  offset: number,
  tolerance: number,
): void {
  const { size, outStride } = box[depth] ?? { size: 1, outStride: 1 };
  if (depth < box.length - 1) {
    for (let index = 0; index < size; index++)
      addBox(part, xs, ys, box, depth + 1, offset + index * outStride, tolerance);
    return;
  }
  let { squaredDiff, energy, live, wrong, worstDiff, worstIndex } = part;
  for (let index = 0, at = offset; index < size; index++, at += outStride) {
    const a = xs[at] ?? 0;
    const b = ys[at] ?? 0;
    if ((a === 0 || !Number.isFinite(a)) && a === b) continue;
    const diff = (a - b) * (a - b);
    const both = a * a + b * b;
    squaredDiff += diff;
    energy += both;
    live++;
    wrong += Number(diff > tolerance * both);
    if (diff > worstDiff) {
      worstDiff = diff;
      worstIndex = at;
    }
  }
  Object.assign(part, { squaredDiff, energy, live, wrong, worstDiff, worstIndex });
}
