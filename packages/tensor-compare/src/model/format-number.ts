/** A number with three significant digits, as all messages show it. */
export function formatNumber(value: number | bigint | string): string {
  if (typeof value !== "number" || (Number.isInteger(value) && Math.abs(value) < 1e15)) return String(value);
  const magnitude = Math.abs(value);
  return magnitude >= 0.001 && magnitude < 1e6
    ? String(Number(value.toPrecision(3)))
    : value.toExponential(2).replace(/\.?0+e/, "e");
}
