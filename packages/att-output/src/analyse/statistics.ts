import type { Spread } from "../model/shape.ts";

/** 0 where there is nothing to divide by, which keeps JSON finite. */
export function ratio(part: number, total: number): number {
  return total === 0 ? 0 : part / total;
}

export function sumOf<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

/** Interpolates between the two nearest values. */
export function quantile(sorted: Float64Array, share: number): number {
  const place = share * (sorted.length - 1);
  const [below = 0, above = 0] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place - Math.floor(place));
}

/** The sample standard deviation, from the sum and the sum of squares. 0 for fewer than two values. */
export function deviationOf(count: number, sum: number, squares: number): number {
  return count < 2 ? 0 : Math.sqrt(Math.max(squares - (sum * sum) / count, 0) / (count - 1));
}

/** Sorts a typed array in place. */
export function spreadOf(values: Float64Array | readonly number[]): Spread {
  const sorted = (values instanceof Float64Array ? values : new Float64Array(values)).sort();
  let [sum, squares] = [0, 0];
  for (let index = 0; index < sorted.length; index++) sum += sorted[index] ?? 0;
  const mean = ratio(sum, sorted.length);
  for (let index = 0; index < sorted.length; index++) squares += ((sorted[index] ?? 0) - mean) ** 2;
  return {
    count: values.length,
    mean,
    deviation: deviationOf(values.length, 0, squares),
    min: quantile(sorted, 0),
    median: quantile(sorted, 0.5),
    p90: quantile(sorted, 0.9),
    max: quantile(sorted, 1),
  };
}
