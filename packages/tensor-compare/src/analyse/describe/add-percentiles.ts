import { elementCount } from "@diag/tensor-files";
import { sameNumbers } from "../../model/number-lists.ts";
import { SIDES } from "../../model/pair.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import type { Work } from "../../model/work.ts";
import type { Aligned } from "../align/align-bundle.ts";
import { roundedToBfloat16 } from "../numerics/downcast.ts";
import { MAX_PERCENTILE_ELEMENTS, percentilesOf } from "../numerics/percentiles.ts";

// Percentiles take further passes, so as in SGLang's comparator only the first failures get them.
const MAX_TENSORS = 50;

function failsOnValues({ status, withinThreshold, reason }: TensorResult): boolean {
  return status === "failed" && (withinThreshold === false || reason === "shape_mismatch");
}

export function dueForPercentiles(tensors: readonly TensorResult[]): TensorResult[] {
  return tensors.filter(failsOnValues).slice(0, MAX_TENSORS);
}

export function* addPercentiles(result: TensorResult, { views }: Aligned): Work<void> {
  const { baseline: x, target: y } = views;
  if (Math.max(elementCount(x.shape), elementCount(y.shape)) >= MAX_PERCENTILE_ELEMENTS) return;
  const both = sameNumbers(x.shape, y.shape) ? yield* percentilesOf(x, y) : undefined;
  for (const side of SIDES) {
    const statistics = result[side]?.statistics;
    if (statistics)
      statistics.percentiles =
        both?.[side === "baseline" ? "x" : "y"] ?? (yield* percentilesOf(views[side], views[side])).x;
  }
  result.absDiffPercentiles = both?.absDiff;
  if (result.downcast)
    result.downcast.absDiffPercentiles = (yield* percentilesOf(roundedToBfloat16(x), roundedToBfloat16(y))).absDiff;
}

/** Each part gives percentiles to its own first failures; the whole keeps those that one run would have. */
export function dropLatePercentiles(tensors: readonly TensorResult[]): void {
  for (const result of tensors.filter(failsOnValues).slice(MAX_TENSORS)) {
    delete result.absDiffPercentiles;
    delete result.downcast?.absDiffPercentiles;
    for (const side of SIDES) delete result[side]?.statistics?.percentiles;
  }
}
