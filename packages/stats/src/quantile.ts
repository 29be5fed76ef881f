import { at } from "./lists.ts";

/**
 * The value below which `share` of the ascending values lie, between the two nearest, as NumPy's default has it.
 * With `"lower"` it is the lower of the two. NaN where there are none.
 * Source: https://numpy.org/doc/stable/reference/generated/numpy.quantile.html
 */
export function quantile(ascending: ArrayLike<number>, share: number, method: "linear" | "lower" = "linear"): number {
  if (ascending.length === 0) return Number.NaN;
  const place = share * (ascending.length - 1);
  const [below, above] = [at(ascending, Math.floor(place)), at(ascending, Math.ceil(place))];
  // Two equal infinities have no difference.
  return below === above || method === "lower" ? below : below + (above - below) * (place - Math.floor(place));
}

/** Of values in any order, which stay as they are. */
export function median(values: ArrayLike<number>): number {
  return quantile(Float64Array.from(values).sort(), 0.5);
}
