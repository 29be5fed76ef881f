import type { PairTotals, SideTotals } from "./totals.ts";

/**
 * Adds a block value by value. This is the definition that the SIMD kernels are tested against, and it takes
 * over from them wherever a block holds a NaN or an infinity.
 */
export function addScalar(totals: PairTotals, xs: Float64Array, ys: Float64Array, start: number): void {
  addSide(totals.x, xs);
  addSide(totals.y, ys);
  let [squaredDiff, absDiff] = [0, 0];
  for (let offset = 0; offset < xs.length; offset++) {
    const x = xs[offset] ?? 0;
    const y = ys[offset] ?? 0;
    if (Number.isFinite(x) && Number.isFinite(y)) {
      const distance = Math.abs(x - y);
      squaredDiff += distance * distance;
      absDiff += distance;
    } else if (x !== y && !(totals.equalNan && Number.isNaN(x) && Number.isNaN(y))) {
      totals.nonFiniteCount++;
      totals.firstNonFinite ??= { index: start + offset, x, y };
      if (Number.isNaN(x - y)) totals.firstNaN ??= { index: start + offset, x, y };
    }
  }
  totals.squaredDiff += squaredDiff;
  totals.absDiff += absDiff;
  findMaximum(totals, xs, ys, start);
}

/** Records the block's first largest finite difference, if it beats all before it. */
export function findMaximum(totals: PairTotals, xs: Float64Array, ys: Float64Array, start: number): void {
  const offset = firstLargest(xs, ys, totals.maxDiff);
  const [x, y] = [xs[offset], ys[offset]];
  if (x === undefined || y === undefined) return;
  totals.maxDiff = Math.abs(x - y);
  totals.maxAt = { index: start + offset, x, y };
}

function firstLargest(xs: Float64Array, ys: Float64Array, above: number): number {
  let largest = above;
  let found = -1;
  for (let offset = 0; offset < xs.length; offset++) {
    const x = xs[offset] ?? 0;
    const y = ys[offset] ?? 0;
    if (Math.abs(x - y) > largest && Number.isFinite(x) && Number.isFinite(y)) {
      largest = Math.abs(x - y);
      found = offset;
    }
  }
  return found;
}

function addSide(side: SideTotals, values: Float64Array): void {
  const shift = values.find(Number.isFinite) ?? 0;
  let [count, sum, squares, absSum, min, max] = [0, 0, 0, 0, Infinity, -Infinity];
  for (let offset = 0; offset < values.length; offset++) {
    const value = values[offset] ?? 0;
    if (Number.isFinite(value)) {
      count++;
      sum += value - shift;
      squares += (value - shift) * (value - shift);
      absSum += Math.abs(value);
      if (value < min) min = value;
      if (value > max) max = value;
    } else if (Number.isNaN(value)) side.nanCount++;
    else side.infCount++;
  }
  side.add(count, shift, sum, squares, absSum, min, max);
}
