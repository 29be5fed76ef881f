import type { PlotAxis } from "../src/plot.ts";

const SCALED_UNITS: Readonly<Record<string, readonly (readonly [size: number, name: string])[]>> = {
  seconds: [
    [1, "s"],
    [1e-3, "ms"],
    [1e-6, "µs"],
    [1e-9, "ns"],
  ],
  bytes: [
    [1e9, "GB"],
    [1e6, "MB"],
    [1e3, "kB"],
    [1, "B"],
  ],
};

/** A value as its axis shows it. */
export function axisText(value: number, { unit = "", labels }: PlotAxis): string {
  if (labels) return labels[value] ?? "";
  const scales = SCALED_UNITS[unit];
  const [size, name] = scales?.find(([least]) => Math.abs(value) >= least) ?? scales?.at(-1) ?? [1, unit];
  return `${shortNumber(value / size)}${name === "" || name === "%" ? "" : " "}${name}`;
}

function shortNumber(value: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return value.toLocaleString("en");
  const rounded = Number(value.toPrecision(5));
  return Math.abs(value) < 1e-3 || Math.abs(value) >= 1e9 ? rounded.toExponential() : String(rounded);
}
