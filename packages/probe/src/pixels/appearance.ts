import { createHash } from "node:crypto";
import type { Appearance } from "../model/record.ts";
import type { Pixels } from "./quantize.ts";

// Nobody sees a difference of this many levels out of 255.
const BLANK_LEVELS = 6;
const SAMPLE_SIZE = 96;
const BRIGHTNESS_SAMPLE_SIZE = 4096;
const HASH_PIECE_BYTES = 2 ** 22;
// Steps by the golden ratio spread evenly over any number of pixels, and in step with no row length.
const GOLDEN_STEP = (Math.sqrt(5) - 1) / 2;

export async function appearanceOf(pixels: Pixels, pace: () => Promise<void>): Promise<Appearance> {
  const hash = createHash("sha1").update(`${pixels.width} ${pixels.height} `);
  for (let start = 0; start < pixels.bytes.length; start += HASH_PIECE_BYTES) {
    hash.update(pixels.bytes.subarray(start, start + HASH_PIECE_BYTES));
    await pace();
  }
  const levels = sampleLevels(pixels, BRIGHTNESS_SAMPLE_SIZE);
  return {
    hash: hash.digest("hex").slice(0, 20),
    brightness: Math.round((10 * levels.reduce((sum, level) => sum + level, 0)) / levels.length) / 10,
    blank: isOneColour(pixels),
    sample: Buffer.from(levels.subarray(0, SAMPLE_SIZE)).toString("base64"),
  };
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
