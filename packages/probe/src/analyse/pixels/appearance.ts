import { concatBytes } from "@diag/io";
import { toHex } from "@exodus/bytes/hex.js";
import type { Appearance } from "../../model/record.ts";
import type { Pixels } from "./quantize.ts";

// Nobody sees a difference of this many levels out of 255.
const BLANK_LEVELS = 6;
const SAMPLE_SIZE = 96;
const BRIGHTNESS_SAMPLE_SIZE = 4096;
// Steps by the golden ratio spread evenly over any number of pixels, and in step with no row length.
const GOLDEN_STEP = (Math.sqrt(5) - 1) / 2;

/** Gives the SHA-1 of the parts, one after another, in hex. */
export type Hasher = (parts: readonly Uint8Array[], pace: () => Promise<void>) => Promise<string>;

/** It copies the parts twice, so Node hands in its own. */
export const portableHasher: Hasher = async (parts) =>
  toHex(new Uint8Array(await crypto.subtle.digest("SHA-1", concatBytes(parts))));

export async function appearanceOf(pixels: Pixels, hasher: Hasher, pace: () => Promise<void>): Promise<Appearance> {
  const hash = await hasher([new TextEncoder().encode(`${pixels.width} ${pixels.height} `), pixels.bytes], pace);
  const levels = sampleLevels(pixels, BRIGHTNESS_SAMPLE_SIZE);
  return {
    hash: hash.slice(0, 20),
    brightness: Math.round((10 * levels.reduce((sum, level) => sum + level, 0)) / levels.length) / 10,
    blank: isOneColour(pixels),
    sample: btoa(String.fromCharCode(...levels.subarray(0, SAMPLE_SIZE))),
  };
}

/** The levels in an appearance's `sample`. A damaged one has none. */
export function levelsOf(sample: string): Uint8Array {
  try {
    return Uint8Array.from(atob(sample), (character) => character.charCodeAt(0));
  } catch {
    return new Uint8Array(0);
  }
}

/** How far the levels lie from their mean, on average. */
export function contrastOf(levels: Uint8Array): number {
  const centre = levels.reduce((sum, level) => sum + level, 0) / levels.length;
  return levels.reduce((sum, level) => sum + Math.abs(level - centre), 0) / levels.length;
}

/** How far the levels of two pictures lie apart, on average. */
export function distanceOf(first: Uint8Array, second: Uint8Array): number {
  return first.reduce((sum, level, index) => sum + Math.abs(level - (second[index] ?? 0)), 0) / first.length;
}

function sampleLevels({ bytes, channels }: Pixels, size: number): Uint8Array {
  const colours = Math.min(channels, 3);
  return new Uint8Array(size).map((_, nth) => {
    const pixel = Math.floor((((nth + 1) * GOLDEN_STEP) % 1) * (bytes.length / channels));
    return bytes[pixel * channels + (nth % colours)] ?? 0;
  });
}

function isOneColour({ bytes, channels }: Pixels): boolean {
  for (let channel = 0; channel < channels; channel++) {
    let [least, most] = [255, 0];
    for (let index = channel; index < bytes.length; index += channels) {
      least = Math.min(least, bytes[index] ?? 0);
      most = Math.max(most, bytes[index] ?? 0);
      if (most - least > BLANK_LEVELS) return false;
    }
  }
  return true;
}
