import type { ValueRange } from "../../model/record.ts";
import type { FrameSize, Frames } from "./frames.ts";
import { type BadFrame, MARK } from "./marks.ts";

/** One picture or clip in 8 bits: frame after frame, in rows, channels last. */
export interface Pixels extends FrameSize {
  readonly frames: number;
  readonly bytes: Uint8Array;
}

export interface Quantized extends Pixels {
  nan: number;
  inf: number;
  /** Finite values beyond the range. */
  clipped: number;
  /** The sum of their distances from it, in widths of the range. */
  excess: number;
  readonly badFrames: BadFrame[];
}

/** Maps `range` onto 0 to 255, rounding to nearest. NaN and -Inf become 0, and Inf 255. */
export async function quantize(
  source: Frames,
  item: number,
  range: ValueRange,
  pace: () => Promise<void>,
): Promise<Quantized> {
  const { width, height, channels, count: frames, frameLength } = source;
  const asTheyAre = range[0] === 0 && range[1] === 255 ? source.denseBytes(item) : undefined;
  const bytes = asTheyAre ?? new Uint8Array(frames * frameLength);
  const counts = { nan: 0, inf: 0, clipped: 0, excess: 0 };
  const result: Quantized = { width, height, channels, frames, bytes, ...counts, badFrames: [] };
  if (asTheyAre) return result;
  const values = new Float64Array(frameLength);
  for (let frame = 0; frame < frames; frame++) {
    source.gather(item, frame, values);
    quantizeFrame(values, range, frame, result);
    await pace();
  }
  return result;
}

function quantizeFrame(values: Float64Array, [low, high]: ValueRange, frame: number, result: Quantized): void {
  const [width, out] = [high - low, result.bytes.subarray(frame * values.length)];
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? 0;
    if (value >= low && value <= high) {
      out[index] = ((value - low) / width) * 255 + 0.5;
      continue;
    }
    out[index] = value > high ? 255 : 0;
    if (Number.isFinite(value)) {
      result.clipped++;
      result.excess += Math.max(low - value, value - high) / width;
    } else mark(Number.isNaN(value) ? "nan" : "inf", frame, Math.floor(index / result.channels), result);
  }
}

function mark(kind: "nan" | "inf", frame: number, pixel: number, result: Quantized): void {
  let bad = result.badFrames.at(-1);
  if (bad?.frame !== frame) {
    bad = { frame, nan: 0, inf: 0, marks: new Uint8Array(result.width * result.height) };
    result.badFrames.push(bad);
  }
  result[kind]++;
  bad[kind]++;
  bad.marks[pixel] = MARK[kind];
}
