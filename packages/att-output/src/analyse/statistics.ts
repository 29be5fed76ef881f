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

export function spreadOf(values: readonly number[]): Spread {
  const sorted = Float64Array.from(values).sort();
  const mean = ratio(sumOf(values, Number), values.length);
  const squares = sorted.reduce((sum, value) => sum + (value - mean) ** 2, 0);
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
