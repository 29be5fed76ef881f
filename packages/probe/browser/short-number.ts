export function shortNumber(value: number | string | boolean | null): string {
  if (typeof value !== "number" || Number.isSafeInteger(value)) return String(value ?? "none");
  const rounded = Number(value.toPrecision(5));
  return Math.abs(value) < 1e-4 || Math.abs(value) >= 1e9 ? rounded.toExponential() : String(rounded);
}
