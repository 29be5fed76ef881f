import { DiagError, validate } from "@diag/calls";
import { DTYPE_INFO, type DType, elementCount, partDtype } from "@diag/tensor-files";
import * as z from "zod";
import { exactDistance, exactValues } from "./analyse/numerics/exact.ts";
import { scanBlocks } from "./analyse/numerics/scan.ts";
import { formatNumber } from "./model/format-number.ts";
import { sameNumbers } from "./model/number-lists.ts";
import { type TensorLike, toTensor } from "./model/tensor-like.ts";
import { viewOfUserTensor } from "./model/tensor-view.ts";
import { coordinatesOf, formatShape, type View } from "./model/view.ts";
import { runNow } from "./model/work.ts";

/** The options of `assertClose`. */
export interface CloseOptions {
  /** Give both tolerances or neither. The defaults are those of `torch.testing.assert_close` for the dtype. */
  readonly rtol?: number | undefined;
  readonly atol?: number | undefined;
  /** Lets a NaN agree with a NaN. Default: false. */
  readonly equalNan?: boolean | undefined;
  /** With `false`, dtypes may differ, and the looser default tolerances hold. Default: true. */
  readonly checkDtype?: boolean | undefined;
}

const tolerance = z.number().nonnegative().optional();
const optionsSchema = z
  .strictObject({
    rtol: tolerance,
    atol: tolerance,
    equalNan: z.boolean().default(false),
    checkDtype: z.boolean().default(true),
  })
  .refine(({ rtol, atol }) => (rtol === undefined) === (atol === undefined), "give both rtol and atol, or neither");

// PyTorch's. Every other dtype must be equal.
const TOLERANCES: Readonly<Partial<Record<DType, { rtol: number; atol: number }>>> = {
  float16: { rtol: 1e-3, atol: 1e-5 },
  bfloat16: { rtol: 1.6e-2, atol: 1e-5 },
  float32: { rtol: 1.3e-6, atol: 1e-5 },
  float64: { rtol: 1e-7, atol: 1e-7 },
};

interface Worst {
  readonly amount: number | bigint;
  readonly index: number;
  readonly values: string;
}

/**
 * Throws an error with the code `not_close`, saying where and by how much, unless every element has
 * |actual - expected| <= atol + rtol * |expected|. It works in any test runner.
 *
 * @example
 * assertClose(actual, { dtype: "float32", shape: [3], data: Float32Array.of(1, 2, 3) });
 */
export function assertClose(found: TensorLike, wanted: TensorLike, options: CloseOptions = {}): void {
  const [actual, expected] = [toTensor(found, "assertClose: actual"), toTensor(wanted, "assertClose: expected")];
  const { equalNan, checkDtype, ...given } = validate(optionsSchema, options, "assertClose", "invalid_option");
  const [x, y] = [viewOfUserTensor(actual, "assertClose: actual"), viewOfUserTensor(expected, "assertClose: expected")];
  const fail = (cause: string): DiagError => new DiagError("not_close", `Tensors are not close: ${cause}`);
  if (!sameNumbers(x.shape, y.shape) || !sameNumbers(actual.shape, expected.shape)) {
    throw fail(
      `found ${actual.dtype} ${formatShape(actual.shape)}, expected ${expected.dtype} ${formatShape(expected.shape)}.`,
    );
  }
  // Plain numbers have no dtype of their own.
  if (checkDtype && !Array.isArray(found) && !Array.isArray(wanted) && actual.dtype !== expected.dtype)
    throw fail(`the dtype is ${actual.dtype}, but ${expected.dtype} was expected.`);
  const defaultOf = (key: "rtol" | "atol"): number =>
    Math.max(...[actual, expected].map(({ dtype }) => TOLERANCES[partDtype(dtype)]?.[key] ?? 0));
  const { rtol = defaultOf("rtol"), atol = defaultOf("atol") } = given;
  const isComplex = DTYPE_INFO[expected.dtype].kind === "complex";
  const { count, absolute, relative } = findOutliers(x, y, { rtol, atol, equalNan, isComplex });
  if (!absolute || !relative) return;

  const shape = isComplex ? expected.shape : y.shape;
  const describe = (kind: string, { amount, index, values }: Worst, allowed: number): string =>
    `Greatest ${kind} difference: ${formatNumber(amount)} at ${formatShape(coordinatesOf(index, shape))} (${values}; ${allowed} allowed).`;
  const share = formatNumber((100 * count) / elementCount(shape));
  throw fail(
    [
      `${count} of ${elementCount(shape)} elements (${share}%) differ.`,
      describe("absolute", absolute, atol),
      describe("relative", relative, rtol),
    ].join("\n"),
  );
}

function findOutliers(
  x: View,
  y: View,
  { rtol, atol, equalNan, isComplex }: { rtol: number; atol: number; equalNan: boolean; isComplex: boolean },
) {
  const found: { count: number; absolute?: Worst; relative?: Worst } = { count: 0 };
  const step = isComplex ? 2 : 1;
  const beats = (amount: number | bigint, worst: Worst | undefined): boolean =>
    !worst || (!Number.isNaN(worst.amount) && !(amount <= worst.amount));
  runNow(
    scanBlocks(x, y, (xBlock, yBlock, start) => {
      const [xs, ys] = [exactValues(xBlock), exactValues(yBlock)];
      for (let at = 0; at < xs.length; at += step) {
        const [a, b] = [xs[at] ?? 0, ys[at] ?? 0];
        const [aImaginary, bImaginary] = isComplex ? [Number(xs[at + 1]), Number(ys[at + 1])] : [0, 0];
        if (a === b && aImaginary === bImaginary) continue;
        if (equalNan && [a, aImaginary].some(Number.isNaN) && [b, bImaginary].some(Number.isNaN)) continue;
        const distance = isComplex ? Math.hypot(Number(a) - Number(b), aImaginary - bImaginary) : exactDistance(a, b);
        const magnitude = Math.hypot(Number(b), bImaginary);
        if (Number.isFinite(Number(distance)) && distance <= atol + rtol * magnitude) continue;
        found.count++;
        const worst = (amount: number | bigint): Worst => ({
          amount,
          index: (start + at) / step,
          values: isComplex
            ? `found (${a}, ${aImaginary}), expected (${b}, ${bImaginary})`
            : `found ${a}, expected ${b}`,
        });
        if (beats(distance, found.absolute)) found.absolute = worst(distance);
        if (beats(Number(distance) / magnitude, found.relative)) found.relative = worst(Number(distance) / magnitude);
      }
    }),
  );
  return found;
}
