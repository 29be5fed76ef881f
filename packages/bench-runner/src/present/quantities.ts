import { fromJsonNumber } from "@diag/calls";
import { formatBytes } from "@diag/terminal";
import type { Unit } from "../model/metric.ts";
import type { Comparison } from "../model/report.ts";

const TIME_UNITS = [
  { name: "s", seconds: 1 },
  { name: "ms", seconds: 1e-3 },
  { name: "µs", seconds: 1e-6 },
  { name: "ns", seconds: 1e-9 },
] as const;

export const SECONDS_IN = { second: 1, millisecond: 1e-3, microsecond: 1e-6 } as const;
export type TimeUnit = keyof typeof SECONDS_IN;

/** The largest unit in which `seconds` is at least 1. */
export function timeUnitFor(seconds: number): (typeof TIME_UNITS)[number] {
  return TIME_UNITS.find((unit) => seconds >= unit.seconds) ?? TIME_UNITS[seconds === 0 ? 0 : 3];
}

export function formatValue(value: number, unit: Unit, digits = 3): string {
  if (unit === "per_second") return `${formatValue(value, "number", digits)}/s`;
  if (unit === "number") return Math.abs(value) < 1000 ? String(Number(value.toPrecision(4))) : groupDigits(value, 0);
  if (unit === "bytes") return formatBytes(Math.round(value));
  if (unit === "count") return Math.abs(value) < 100 ? String(Number(value.toPrecision(3))) : groupDigits(value, 0);
  const seconds = unit === "milliseconds" ? value / 1000 : value;
  const { name, seconds: size } = timeUnitFor(seconds);
  const scaled = seconds / size;
  return `${scaled >= 999.5 ? scaled.toFixed(0) : scaled.toPrecision(digits)} ${name}`;
}

/** How a plot writes a unit, and the factor that takes a value to it. */
export function plotUnit(unit: Unit): { unit: string; factor: number } {
  const names = {
    seconds: "seconds",
    milliseconds: "seconds",
    bytes: "bytes",
    per_second: "/s",
    count: "",
    number: "",
  };
  return { unit: names[unit], factor: unit === "milliseconds" ? 1e-3 : 1 };
}

export function formatTime(seconds: number, timeUnit: TimeUnit): string {
  const unit = timeUnitFor(SECONDS_IN[timeUnit]);
  return `${(seconds / unit.seconds).toFixed(timeUnit === "second" ? 3 : 1)} ${unit.name}`;
}

export function groupDigits(value: number, decimals: number): string {
  return value.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** A ratio as "+12.3%", or as "x14.2" once percentages get hard to read. A bound takes the form of its estimate, `like`. */
export function formatChange(ratio: number, like = ratio): string {
  if (ratio >= 1e6) return "unbounded";
  if (like >= 3 || ratio >= 100) return `x${ratio.toFixed(ratio < 3 ? 2 : 1)}`;
  const percent = 100 * (ratio - 1);
  return `${percent < 0 ? "" : "+"}${percent.toFixed(Math.abs(percent) < 1 ? 2 : 1)}%`;
}

export function formatInterval({ ratio, interval: [low, high], method }: Comparison): string {
  if (method === "exact") return "exact";
  const upper = fromJsonNumber(high);
  if (method === "range") {
    const width = 100 * (upper - low);
    return `runs agree within ${width < 0.001 ? "0.001" : Number(width.toPrecision(2))}%`;
  }
  return Number.isFinite(upper) ? `${formatChange(low, ratio)} to ${formatChange(upper, ratio)}` : "too few samples";
}
