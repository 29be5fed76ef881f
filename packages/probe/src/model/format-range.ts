import type { ValueRange } from "./record.ts";

export function formatRange([low, high]: ValueRange): string {
  return `[${low}, ${high}]`;
}
