// A class mask holds labels, not light: shown as grey levels, classes 0 to 3 are black, and JPEG blends them.
import type { DType } from "@diag/tensor-files";
import type { Frames } from "./frames.ts";
import type { Quantized } from "./quantize.ts";

// With higher labels, grey levels tell the classes apart.
const MAX_CLASS = 63;
// An untrained model's argmax has no regions. Wide integers this small are labels all the same; bytes may be dark noise.
const MAX_SCATTERED_CLASS = 31;
// Up to here labels may well be neighbours. Above it, borders that all step by one are a dark picture's shading.
const MAX_ADJACENT_CLASS = 6;
const MAX_BORDER_SHARE = 0.3;
// Pixels to ignore are 255 in most data sets, and negative in PyTorch's losses.
const IGNORED = 255;

// The PASCAL VOC colours: a label's bits are dealt to red, green and blue in turn, from the top bit down.
// Source: http://host.robots.ox.ac.uk/pascal/VOC/voc2012/#devkit (VOClabelcolormap)
const PALETTE = Array.from({ length: 256 }, (_, label) =>
  [0, 1, 2].map((channel) =>
    [0, 1, 2].reduce((level, n) => level | (((label >> (3 * n + channel)) & 1) << (7 - n)), 0),
  ),
);

/** Whether integer tensors of one channel hold a few small labels, and more than one. */
export async function holdsClasses(all: readonly Frames[], dtype: DType, pace: () => Promise<void>): Promise<boolean> {
  if (all.some(({ channels }) => channels !== 1)) return false;
  let [highest, pixels, borders, jumps] = [0, 0, 0, 0];
  for (const frames of all) {
    const values = new Float64Array(frames.frameLength);
    for (let nth = 0; nth < frames.batch * frames.count; nth++) {
      frames.gather(Math.floor(nth / frames.count), nth % frames.count, values);
      let previous = Number(values[0]);
      for (const value of values) {
        if (value > highest && value !== IGNORED) highest = value;
        if (highest > MAX_CLASS) return false;
        if (value !== previous) borders++;
        if (Math.abs(value - previous) > 1) jumps++;
        previous = value;
      }
      pixels += values.length;
      await pace();
    }
  }
  if (highest === 0 || borders === 0) return false;
  if (dtype !== "uint8" && highest <= MAX_SCATTERED_CLASS) return true;
  return borders <= MAX_BORDER_SHARE * pixels && (highest <= MAX_ADJACENT_CLASS || 2 * jumps > borders);
}

function colourOf(label: number): readonly number[] {
  return PALETTE[label >= 0 && label !== IGNORED ? Math.round(label) % IGNORED : IGNORED] ?? [];
}

/** Blends the colours of one item's classes half and half into its picture. The background, class 0, stays clear. */
export async function paintOver(
  picture: Quantized,
  mask: Frames,
  item: number,
  pace: () => Promise<void>,
): Promise<Quantized> {
  const { frameLength } = mask;
  const [labels, bytes] = [new Float64Array(frameLength), new Uint8Array(3 * picture.frames * frameLength)];
  for (let frame = 0; frame < picture.frames; frame++) {
    mask.gather(item, frame, labels);
    for (const [place, label] of labels.entries()) {
      const [pixel, colour] = [frame * frameLength + place, colourOf(label)];
      for (let channel = 0; channel < 3; channel++) {
        const under = picture.bytes[pixel * picture.channels + (channel % picture.channels)] ?? 0;
        bytes[3 * pixel + channel] = label === 0 ? under : (under + (colour[channel] ?? 0) + 1) >> 1;
      }
    }
    await pace();
  }
  return { ...picture, channels: 3, bytes };
}

/** One item in RGB, with a colour for each class. */
export async function paintClasses(source: Frames, item: number, pace: () => Promise<void>): Promise<Quantized> {
  const { width, height, count: frames, frameLength } = source;
  const [values, bytes] = [new Float64Array(frameLength), new Uint8Array(3 * frames * frameLength)];
  const counts = { nan: 0, inf: 0 };
  for (let frame = 0; frame < frames; frame++) {
    source.gather(item, frame, values);
    for (const label of values) if (!Number.isFinite(label)) counts[Number.isNaN(label) ? "nan" : "inf"]++;
    for (const [pixel, label] of values.entries()) bytes.set(colourOf(label), 3 * (frame * frameLength + pixel));
    await pace();
  }
  return { width, height, channels: 3, frames, bytes, ...counts, clipped: 0, excess: 0, badFrames: [] };
}
