// Turns what was loaded and measured into the fields of a result.

import { toJsonNumber } from "@diag/calls";
import { distinctAscending } from "@diag/stats";
import { DTYPE_INFO, type DType } from "@diag/tensor-files";
import type { Entry } from "../../model/run.ts";
import type { Difference, SideResult } from "../../model/tensor-result.ts";
import type { BundleInfo } from "../../model/trace.ts";
import { coordinatesOf } from "../../model/view.ts";
import type { TensorFile } from "../align/load-side.ts";
import type { Mismatches } from "../numerics/exact.ts";
import type { Statistics } from "../numerics/measure.ts";

export function describeEntries(entries: readonly Entry[]): SideResult {
  return {
    ranks: distinctAscending(entries.map(({ rank }) => rank)),
    steps: distinctAscending(entries.map(({ step }) => step)),
    files: entries.length,
  };
}

export function describeStatistics({
  mean,
  absMean,
  std,
  min,
  max,
  nanCount,
  infCount,
}: Statistics): NonNullable<SideResult["statistics"]> {
  const json = toJsonNumber;
  return {
    mean: json(mean),
    absMean: json(absMean),
    std: json(std),
    min: json(min),
    max: json(max),
    nanCount,
    infCount,
  };
}

export function describeDifference(
  { relDiff, maxAbsDiff, meanAbsDiff, maxAt }: Omit<Mismatches, "count">,
  shape: readonly number[],
): Difference {
  const json = (value: number | bigint) => toJsonNumber(value === 0 ? 0 : value);
  return {
    relDiff: json(relDiff),
    maxAbsDiff: json(maxAbsDiff),
    meanAbsDiff: json(meanAbsDiff),
    maxAt: maxAt && { coord: coordinatesOf(maxAt.index, shape), baseline: json(maxAt.x), target: json(maxAt.y) },
  };
}

/** A view's shape as the user knows it: without the dim that holds a complex number's two parts. */
export function userShape(shape: readonly number[], dtype: DType): number[] {
  return shape.slice(0, DTYPE_INFO[dtype].kind === "complex" ? -1 : undefined);
}

export function describeFiles(files: readonly TensorFile[], dims: string | undefined): BundleInfo {
  return {
    num_files: files.length,
    files: files.map(({ entry, value, meta }) => ({
      shape: [...value.shape],
      dtype: `torch.${value.dtype}`,
      rank: entry.rank,
      parallel_info: meta.describePlaces?.() ?? null,
      filename: entry.label,
    })),
    dims: dims ?? null,
  };
}
