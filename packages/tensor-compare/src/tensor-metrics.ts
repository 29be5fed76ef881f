// The building blocks of a comparison, for tensors in memory.
import { DiagError } from "@diag/calls";
import type { DType, Tensor } from "@diag/tensor-files";
import { downcastType } from "./analyse/numerics/downcast.ts";
import { relativeErrorsAlong } from "./analyse/numerics/error-profile.ts";
import { exactValues } from "./analyse/numerics/exact.ts";
import { measure, safeScale } from "./analyse/numerics/measure.ts";
import { scanBlocks } from "./analyse/numerics/scan.ts";
import { sameNumbers } from "./model/number-lists.ts";
import { viewOfUserTensor } from "./model/tensor-view.ts";
import { coordinatesOf, extraLeadingOnes, formatShape, type View } from "./model/view.ts";
import { runNow } from "./model/work.ts";

/**
 * Σ(x-y)² / Σ(x²+y²): 0 for equal tensors, 1 against zeros, 2 for a flipped sign, and about e²/2 for a relative
 * error e. NaN if a NaN or an unmatched infinity is present. Throws `shape_mismatch` or `invalid_tensor`.
 *
 * @example
 * relativeDifference(expected, actual) < 1e-3;
 */
export function relativeDifference(x: Tensor, y: Tensor): number {
  return runNow(measure(...viewsOf(x, y, "relativeDifference"))).relDiff;
}

/**
 * The relative difference at each index of `tokenDim`, which may count from the end. A token that is all zeros on
 * both sides has 0.
 *
 * @example
 * const worstToken = Math.max(...relativeDifferencePerToken(expected, actual, 0));
 */
export function relativeDifferencePerToken(x: Tensor, y: Tensor, tokenDim: number): number[] {
  const views = viewsOf(x, y, "relativeDifferencePerToken");
  const axis = tokenDim < 0 ? tokenDim + x.shape.length : tokenDim;
  if (x.shape[axis] === undefined) {
    throw new DiagError(
      "invalid_option",
      `relativeDifferencePerToken: the shape ${formatShape(x.shape)} has no dim ${tokenDim}`,
    );
  }
  const { totals } = runNow(measure(...views));
  return [
    ...runNow(
      relativeErrorsAlong(...views, axis, safeScale(Math.max(totals.x.largestMagnitude, totals.y.largestMagnitude))),
    ),
  ];
}

/**
 * The coordinates of the first largest element, in row-major order. A NaN wins. Throws `invalid_tensor` if there
 * are no elements.
 *
 * @example
 * coordinateOfMaximum({ dtype: "float32", shape: [2, 2], data: Float32Array.of(1, 2, 9, 4) }); // [1, 0]
 */
export function coordinateOfMaximum(tensor: Tensor): number[] {
  const view = viewOfUserTensor(tensor, "coordinateOfMaximum");
  if (view.shape.includes(0)) throw new DiagError("invalid_tensor", "coordinateOfMaximum: the tensor is empty");
  let best: { index: number; value: number | bigint } = { index: 0, value: -Infinity };
  runNow(
    scanBlocks(view, view, (block, _, start) => {
      const values = exactValues(block);
      for (let offset = 0; offset < values.length && !Number.isNaN(best.value); offset++) {
        const value = values[offset] ?? 0;
        if (!(value <= best.value)) best = { index: start + offset, value };
      }
    }),
  );
  return coordinatesOf(best.index, view.shape);
}

/**
 * The tensor without its leading dims of size 1, if that gives it `shape`. Else the tensor itself.
 *
 * @example
 * unifyShape({ dtype: "float32", shape: [1, 1, 4], data }, [4]).shape; // [4]
 */
export function unifyShape(tensor: Tensor, shape: readonly number[]): Tensor {
  const extra = extraLeadingOnes(tensor.shape, shape);
  if (extra === 0) return tensor;
  return {
    ...tensor,
    shape: tensor.shape.slice(extra),
    ...(tensor.strides && { strides: tensor.strides.slice(extra) }),
  };
}

/**
 * The dtype to which both sides are rounded for a second look: bfloat16 for float32 with bfloat16, in either
 * order. Any other pair has none.
 *
 * @example
 * smallerDtype("float32", "bfloat16"); // "bfloat16"
 */
export function smallerDtype(x: DType, y: DType): DType | undefined {
  return downcastType({ baseline: x, target: y });
}

function viewsOf(x: Tensor, y: Tensor, subject: string): [View, View] {
  const views: [View, View] = [viewOfUserTensor(x, subject), viewOfUserTensor(y, subject)];
  if (sameNumbers(views[0].shape, views[1].shape)) return views;
  throw new DiagError(
    "shape_mismatch",
    `${subject}: the shapes are ${formatShape(x.shape)} and ${formatShape(y.shape)}`,
  );
}
