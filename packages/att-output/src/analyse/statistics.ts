import { quantile } from "@diag/stats";
import type { Spread } from "../model/shape.ts";

/** 0 where there is nothing to divide by, which keeps JSON finite. */
export function ratio(part: number, total: number): number {
  return total === 0 ? 0 : part / total;
}

export function sumOf<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

/** The sample standard deviation, from the sum and the sum of squares. 0 for fewer than two values. */
export function deviationOf(count: number, sum: number, squares: number): number {
  return count < 2 ? 0 : Math.sqrt(Math.max(squares - (sum * sum) / count, 0) / (count - 1));
}

/** Sorts a typed array in place. */
export function spreadOf(values: Float64Array | readonly number[]): Spread {
  const sorted = (values instanceof Float64Array ? values : new Float64Array(values)).sort();
  let [sum, squares] = [0, 0];
  for (const value of sorted) sum += value;
  const mean = ratio(sum, sorted.length);
  for (const value of sorted) squares += (value - mean) ** 2;
  const valueAt = (share: number): number => (sorted.length === 0 ? 0 : quantile(sorted, share));
  return {
    count: values.length,
    mean,
    deviation: deviationOf(values.length, 0, squares),
    min: valueAt(0),
    median: valueAt(0.5),
    p90: valueAt(0.9),
    max: valueAt(1),
  };
}
