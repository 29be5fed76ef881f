import { DTYPE_INFO, type DType } from "@diag/tensor-files";
import type { Diagnosis, Evidence } from "../../model/diagnosis.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { isExactType, roundingError } from "../numerics/measure.ts";

// In a bfloat16 transformer, one tensor's error is up to 5 times the largest before it, and the first that is
// not exact shows up to some 20 roundings. The fault injector in bench/ checks this margin.
const FLOOR = { drift: 6, roundings: 32 };
// A float32 dump may come from bfloat16 arithmetic, whose noise then no dtype gives away.
const HIDDEN_NOISE = 3e-4;
// Undoing a fault must remove most of the error, wherever the floor lies.
const LEAST_GAIN = 5;
/** An error of a third. No rounding does that. */
export const MOST_NOISE = 0.05;

/** What rounding has done to the passing tensors so far. */
export class NoiseHistory {
  /** The largest error so far, if any tensor has shown one. */
  largest: number | undefined;
  private rounding = 0;

  record(tensor: TensorResult): void {
    if (
      tensor.status !== "passed" ||
      tensor.excused === "near_tie" ||
      typeof tensor.relDiff !== "number" ||
      dtypesOf(tensor).some(isExactType)
    )
      return;
    // One that passed on an absolute bound, like a vanishing gradient, says nothing about relative noise.
    if (tensor.relDiff < MOST_NOISE) this.largest = Math.max(this.largest ?? 0, tensor.relDiff);
    // The tensors after a float8 one are seldom as coarse.
    const wide = dtypesOf(tensor).filter((dtype) => DTYPE_INFO[dtype].bytes > 1);
    this.rounding = Math.max(this.rounding, ...wide.map(roundingError));
  }

  /** The first candidate that, undone, leaves no more than noise. */
  choose({ candidates, fallback }: Evidence, tensor: TensorResult): Diagnosis {
    const before = typeof tensor.relDiff === "number" ? tensor.relDiff : 1;
    const hidden = Math.min(HIDDEN_NOISE, before / (this.largest === undefined ? 30 : 1000));
    const expected = Math.max(
      FLOOR.drift * Math.max(this.largest ?? 0, tensor.noise ?? 0),
      FLOOR.roundings * this.roundingOf(tensor),
      hidden,
    );
    // Factors that differ a little from token to token are no single factor, if they leave clearly less.
    const finest = Math.min(
      ...candidates.flatMap(({ diagnosis }) => (diagnosis.kind.endsWith("_scale") ? Number(diagnosis.errorAfter) : [])),
    );
    for (const { diagnosis, certain, slack = 0 } of candidates) {
      if (certain) return diagnosis;
      if (diagnosis.kind === "scale" && Number(diagnosis.errorAfter) > 1.3 * finest + before / 1000) continue;
      const noiseFloor = dtypesOf(tensor).some(isExactType) ? 0 : Math.min(expected + slack, before / LEAST_GAIN);
      if (Number(diagnosis.errorAfter) <= noiseFloor) return { ...diagnosis, noiseFloor };
    }
    return fallback;
  }

  /** One rounding in the coarsest dtype so far. */
  roundingOf(tensor: TensorResult): number {
    return Math.max(this.rounding, ...dtypesOf(tensor).map(roundingError));
  }
}

function dtypesOf({ baseline, target }: TensorResult): DType[] {
  return [baseline?.dtype, target?.dtype].filter((dtype) => dtype !== undefined);
}

/** The error up to which a part of a tensor counts as rounding noise, whatever came before. */
export function roundingFloor(dtypes: readonly DType[]): number {
  return FLOOR.roundings * Math.max(...dtypes.map(roundingError));
}
