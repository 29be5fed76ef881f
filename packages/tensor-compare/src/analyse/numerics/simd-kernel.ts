import { addScalar, findMaximum } from "./scalar-kernel.ts";
import type { Block } from "./scan.ts";
import type { PairTotals, SideTotals } from "./totals.ts";
import { workspace } from "./workspace.ts";

// Where each kernel's sums go among the results. A side has sum, squares, abs, min and max; the difference has
// squares, abs and max.
const [X_SLOT, Y_SLOT, DIFF_SLOT] = [0, 5, 10];
// The kernels take this many values at a time.
const [SIMD_VALUES, BFLOAT16_RUN] = [8, 128];
// Below this, float32 squares would start to lose bits to underflow.
const SMALLEST_FOR_FLOAT32 = 2 ** -40;

/** Adds a block with the fastest kernel that is right for it. */
export function addSimd(totals: PairTotals, x: Block, y: Block, start: number): void {
  if (x.length % BFLOAT16_RUN === 0 && x.dtype === "bfloat16" && y.dtype === "bfloat16" && sumBfloat16(x, y)) {
    // The kernel's maximum is a float32, so only one above ours at that precision is news.
    if (take(totals, x.length, 0, 0) > Math.fround(totals.maxDiff)) findMaximum(totals, x.values(), y.values(), start);
  } else addSimdValues(totals, x.values(), y.values(), start);
}

/** As `addSimd`, for values that lie decoded in the workspace. */
export function addSimdValues(totals: PairTotals, xs: Float64Array, ys: Float64Array, start: number): void {
  const whole = xs.length - (xs.length % SIMD_VALUES);
  const [xShift = 0, yShift = 0] = [xs[0], ys[0]];
  const { kernels } = workspace();
  if (whole > 0) {
    kernels.sideFloat64(xs.byteOffset, whole, xShift, 8 * X_SLOT);
    kernels.sideFloat64(ys.byteOffset, whole, yShift, 8 * Y_SLOT);
    kernels.differenceFloat64(xs.byteOffset, ys.byteOffset, whole, 8 * DIFF_SLOT);
  }
  if (whole === 0 || !squaresAreFinite()) {
    addScalar(totals, xs, ys, start);
    return;
  }
  if (take(totals, whole, xShift, yShift) > totals.maxDiff) findMaximum(totals, xs, ys, start);
  if (whole < xs.length) addScalar(totals, xs.subarray(whole), ys.subarray(whole), start + whole);
}

/**
 * Sums in float32, at twice the speed, and says whether the magnitudes allowed that. No shift is needed: where
 * the spread is small beside the mean, bfloat16's 16-bit squares add up exactly.
 */
function sumBfloat16(x: Block, y: Block): boolean {
  const { kernels } = workspace();
  kernels.sideBfloat16(x.address, x.length, 8 * X_SLOT, -1);
  kernels.sideBfloat16(y.address, y.length, 8 * Y_SLOT, -1);
  kernels.differenceBfloat16(x.address, y.address, x.length, 8 * DIFF_SLOT, -1);
  return squaresAreFinite() && !isTiny(X_SLOT + 2) && !isTiny(Y_SLOT + 2) && !isTiny(DIFF_SLOT + 2);
}

function result(slot: number): number {
  return workspace().results[slot] ?? NaN;
}

function isTiny(slot: number): boolean {
  return result(slot) > 0 && result(slot) < SMALLEST_FOR_FLOAT32;
}

function squaresAreFinite(): boolean {
  return Number.isFinite(result(X_SLOT + 1) + result(Y_SLOT + 1) + result(DIFF_SLOT));
}

/** Moves the results into `totals`, and gives the block's largest difference. */
function take(totals: PairTotals, count: number, xShift: number, yShift: number): number {
  takeSide(totals.x, X_SLOT, count, xShift);
  takeSide(totals.y, Y_SLOT, count, yShift);
  totals.squaredDiff += result(DIFF_SLOT);
  totals.absDiff += result(DIFF_SLOT + 1);
  return result(DIFF_SLOT + 2);
}

function takeSide(side: SideTotals, slot: number, count: number, shift: number): void {
  side.add(count, shift, result(slot), result(slot + 1), result(slot + 2), result(slot + 3), result(slot + 4));
}
