export function ascending(values: readonly number[]): number[] {
  return values.toSorted((a, b) => a - b);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Summed in ascending order, so that not even its last bit depends on the order of the samples. */
export function mean(values: readonly number[]): number {
  return sum(ascending(values)) / values.length;
}

/** With n - 1 in the denominator; NaN for one value. */
export function variance(values: readonly number[]): number {
  const centre = mean(values);
  return sum(ascending(values).map((value) => (value - centre) ** 2)) / (values.length - 1);
}
