import { count } from "@diag/terminal";

/** A whole number with its thousands set apart. */
export function whole(value: number): string {
  return count(Math.round(value), "", "").trimEnd();
}

/** Never rounds a part to none or all. */
export function percent(part: number, total = 1): string {
  const share = total > 0 ? (100 * part) / total : 0;
  if (share > 0 && share < 0.05) return "<0.1%";
  const isNearAnEnd = (share > 0 && share < 9.95) || (share > 99.5 && share < 100);
  return `${isNearAnEnd ? Math.min(share, 99.9).toFixed(1) : Math.round(share)}%`;
}

export function signed(value: number, format: (size: number) => string = whole): string {
  return `${value < 0 ? "-" : "+"}${format(Math.abs(value))}`;
}
