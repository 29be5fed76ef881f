// Huber's estimate: a mean in which no value counts as further off than a limit.
//
//   values    0.04  0.05  0.05  0.06  0.90      the mean is 0.22, because of one stall
//   clipped   0.04  0.05  0.05  0.06  0.08      the centre is 0.055, and the stall still counts as "above"
//
// Huber, "Robust Estimation of a Location Parameter", 1964.
import { median } from "@diag/stats";
import { ascending, mean, sum, variance } from "../../model/moments.ts";

// In standard deviations. Under normal noise, the centre is then 96% as sharp as the mean.
const CLIP = 1.5;
const DEVIATIONS_PER_MAD = 1.4826;
// Fewer values cannot tell a stall from the usual scatter.
export const MIN_VALUES_TO_CLIP = 8;
const STEPS = 6;

export interface Centre {
  readonly value: number;
  /** Of `value`. Infinite when the samples cannot tell. */
  readonly variance: number;
  readonly degrees: number;
}

export function plainCentre(values: readonly number[]): Centre {
  const { length } = values;
  return { value: mean(values), variance: length < 2 ? Infinity : variance(values) / length, degrees: length - 1 };
}

export function robustCentre(unsorted: readonly number[]): Centre {
  if (unsorted.length < MIN_VALUES_TO_CLIP) return plainCentre(unsorted);
  const values = ascending(unsorted);
  let value = median(values);
  const limit = CLIP * DEVIATIONS_PER_MAD * median(values.map((one) => Math.abs(one - value)));
  // A coarse clock makes most values equal, and the others are then no stalls.
  if (limit < 1e-12) return plainCentre(values);
  let [inside, squares] = [0, 0];
  for (let step = 0; step < STEPS; step++) {
    const offsets = values.map((one) => Math.max(-limit, Math.min(limit, one - value)));
    inside = offsets.filter((offset) => Math.abs(offset) < limit).length;
    squares = sum(offsets.map((offset) => offset ** 2));
    value += sum(offsets) / inside;
  }
  // The limit is estimated too, which costs a degree.
  return { value, variance: squares / (inside * (inside - 1)), degrees: inside - 2 };
}
