import { DiagError } from "@diag/calls";
import { typedData } from "@diag/tensor-files";
import type { View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { isExactType, type Measurement, relativeError } from "./measure.ts";
import { type Block, scanBlocks } from "./scan.ts";

export interface Mismatches {
  readonly count: number;
  readonly relDiff: number;
  readonly maxAbsDiff: number | bigint;
  readonly meanAbsDiff: number;
  readonly maxAt: { readonly index: number; readonly x: number | bigint; readonly y: number | bigint } | undefined;
}

/** Counts the elements that differ at all. Integers that a double would round are compared as they are. */
export function* findMismatches(x: View, y: View, measured: Measurement): Work<Mismatches> {
  const { totals, maxAbsDiff } = measured;
  const rounded = (view: View, magnitude: number): boolean =>
    magnitude >= 2 ** 53 && (view.computed || isExactType(view.dtype));
  const inexact = [rounded(x, totals.x.largestMagnitude) && x, rounded(y, totals.y.largestMagnitude) && y].filter(
    (view) => view !== false,
  );
  if (inexact.some((view) => view.computed)) {
    throw new DiagError("unsupported", "integers beyond 2^53 cannot be added up or mixed exactly");
  }
  if (maxAbsDiff === 0 && inexact.length === 0) return { ...measured, count: 0 };

  let [count, absDiff, squaredDiff] = [0, 0, 0];
  let worst: Pick<Mismatches, "maxAbsDiff" | "maxAt"> = { maxAbsDiff: 0, maxAt: measured.maxAt };
  yield* scanBlocks(x, y, (xBlock, yBlock, start) => {
    const [xs, ys] =
      inexact.length > 0 ? [exactValues(xBlock), exactValues(yBlock)] : [xBlock.values(), yBlock.values()];
    for (let offset = 0; offset < xs.length; offset++) {
      const [a, b] = [xs[offset] ?? 0, ys[offset] ?? 0];
      if (a <= b && a >= b) continue;
      const distance = exactDistance(a, b);
      count++;
      absDiff += Number(distance);
      squaredDiff += Number(distance) ** 2;
      if (distance > worst.maxAbsDiff) worst = { maxAbsDiff: distance, maxAt: { index: start + offset, x: a, y: b } };
    }
  });
  if (inexact.length === 0 || totals.nonFiniteCount > 0) return { ...measured, count };
  const relDiff = relativeError(squaredDiff, totals.x.energy + totals.y.energy);
  return { count, relDiff, meanAbsDiff: absDiff / measured.count, ...worst };
}

/** A block's values, as bigints for 64-bit integers. */
export function exactValues(block: Block): ArrayLike<number | bigint> {
  return block.dtype === "int64" || block.dtype === "uint64" ? typedData(block.dtype, block.bytes()) : block.values();
}

export function exactDistance(a: number | bigint, b: number | bigint): number | bigint {
  const isWhole = (value: number | bigint): boolean => typeof value === "bigint" || Number.isInteger(value);
  if ((typeof a === "number" && typeof b === "number") || !isWhole(a) || !isWhole(b))
    return Math.abs(Number(a) - Number(b));
  return a > b ? BigInt(a) - BigInt(b) : BigInt(b) - BigInt(a);
}
