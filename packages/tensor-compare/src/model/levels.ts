// Pictures are kept as one byte per cell, so that a result with ten thousand of them stays small.

/** The level of a NaN or an infinity. */
export const NOT_FINITE = 255;
export const TOP_LEVEL = 254;
/** Relative differences are drawn on a log scale, from 10 to this power up to 1. */
export const LOWEST_POWER = -10;

export function linearLevel(value: number, low: number, high: number): number {
  if (!Number.isFinite(value)) return NOT_FINITE;
  return Math.max(0, Math.min(TOP_LEVEL, Math.round(((value - low) / (high - low || 1)) * TOP_LEVEL) || 0));
}

export function errorLevel(relDiff: number): number {
  return relDiff === 0 ? 0 : linearLevel(Math.log10(relDiff), LOWEST_POWER, 0);
}

export function errorAtLevel(level: number): number {
  return 10 ** (LOWEST_POWER * (1 - level / TOP_LEVEL));
}

export function encodeLevels(levels: Uint8Array): string {
  return btoa(String.fromCharCode(...levels));
}

export function decodeLevels(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
