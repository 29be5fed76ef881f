import { DTYPE_INFO, type DType } from "@diag/tensor-files";
import type { ValueRange } from "../../model/record.ts";
import type { Frames } from "./frames.ts";

export const BYTE_RANGE: ValueRange = [0, 255];
export const UNIT_RANGE: ValueRange = [0, 1];
const SIGNED_RANGE: ValueRange = [-1, 1];

// A slight overshoot, in widths of the range: any number of values may be out by a tenth, and one in a thousand by more.
const COMMON_OVERSHOOT = 0.1;
const RARE_SHARE = 0.001;
const RARE_OVERSHOOT = 1;
// Even one value this low is no overshoot of 0.
const CLEARLY_NEGATIVE = -0.25;
// A range still shows values if it cuts off at most this share of them, and they span this share of it.
const MAX_CUT_SHARE = 0.25;
const MIN_SPAN_SHARE = 0.25;

/** The finite values of some tensors, as far as choosing a range needs them. */
export interface Spread {
  readonly min: number;
  readonly max: number;
  fits(range: ValueRange): boolean;
  /** Looser than `fits`, but false too where the range is so wide that the picture would be flat. */
  shows(range: ValueRange): boolean;
}

/** The range that a dtype implies, if it does. */
export function impliedRange(dtype: DType): ValueRange | undefined {
  if (dtype === "bool") return UNIT_RANGE;
  return dtype === "uint8" ? BYTE_RANGE : undefined;
}

/** The ranges that values of a dtype may be taken to have, the narrowest first. */
export function usualRanges(dtype: DType): ValueRange[] {
  return DTYPE_INFO[dtype].kind === "float" ? [UNIT_RANGE, SIGNED_RANGE] : [BYTE_RANGE];
}

/** Reads the tensors once. The result then answers for any of `ranges`. */
export async function measureSpread(
  all: readonly Frames[],
  ranges: readonly ValueRange[],
  pace: () => Promise<void>,
): Promise<Spread> {
  let [min, max, total] = [Infinity, -Infinity, 0];
  const farOut = ranges.map(() => 0);
  for (const frames of all) {
    const values = new Float64Array(frames.frameLength);
    for (let nth = 0; nth < frames.batch * frames.count; nth++) {
      frames.gather(Math.floor(nth / frames.count), nth % frames.count, values);
      const [least, most] = finiteEnds(values);
      [min, max, total] = [Math.min(min, least), Math.max(max, most), total + values.length];
      for (const [index, range] of ranges.entries()) {
        const [low, high] = widened(range, COMMON_OVERSHOOT);
        if (least < low || most > high) farOut[index] = Number(farOut[index]) + countOutside(values, low, high);
      }
      await pace();
    }
  }
  const fits = (range: ValueRange): boolean => {
    const [low, high] = widened(range, RARE_OVERSHOOT);
    const lowest = range === UNIT_RANGE ? CLEARLY_NEGATIVE : low;
    return min >= lowest && max <= high && Number(farOut[ranges.indexOf(range)]) <= RARE_SHARE * total;
  };
  const shows = (range: ValueRange): boolean =>
    Number(farOut[ranges.indexOf(range)]) <= MAX_CUT_SHARE * total &&
    Math.min(max, range[1]) - Math.max(min, range[0]) >= MIN_SPAN_SHARE * (range[1] - range[0]);
  return { min, max, fits, shows };
}

/** The usual range that the values fit. Only negative values make it [-1, 1], never a high overshoot. */
export function inferRange(dtype: DType, spread: Spread): ValueRange | undefined {
  return usualRanges(dtype).find(
    (range) => spread.fits(range) && (range !== SIGNED_RANGE || spread.min < -COMMON_OVERSHOOT),
  );
}

function widened([low, high]: ValueRange, share: number): ValueRange {
  return [low - share * (high - low), high + share * (high - low)];
}

function finiteEnds(values: Float64Array): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? 0;
    if (value < least && value !== -Infinity) least = value;
    if (value > most && value !== Infinity) most = value;
  }
  return [least, most];
}

function countOutside(values: Float64Array, low: number, high: number): number {
  let outside = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? 0;
    if ((value < low || value > high) && Number.isFinite(value)) outside++;
  }
  return outside;
}
