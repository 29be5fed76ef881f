import { DiagError } from "@diag/calls";
import { type Tensor, toNumbers } from "@diag/tensor-files";
import type { Leaf } from "../../model/probe-input.ts";
import type { ArrayItem } from "../../model/record.ts";
import { statisticsOf } from "./draft-array.ts";
import type { Drafting } from "./drafting.ts";

const MAX_CHANNELS = 2;
const MAX_SOUNDS = 10_000;
const FULL_SCALES: Readonly<Record<string, number>> = { int16: 2 ** 15, int32: 2 ** 31 };
const HEADER_BYTES = 44;

/** A tensor's sounds, as 16-bit WAV files. */
export function draftSounds(
  { path, tensor }: Leaf,
  sampleRate: number,
  key: string,
  subject: string,
  drafting: Drafting,
): ArrayItem[] {
  const { batch, channels, length, isInterleaved } = axesOf(tensor, subject);
  const fullScale = FULL_SCALES[tensor.dtype] ?? 1;
  const all = Float64Array.from(toNumbers(tensor), (value) => value / fullScale);
  return Array.from({ length: batch }, (_, index) => {
    const own = all.subarray(index * channels * length, (index + 1) * channels * length);
    const samples = isInterleaved
      ? own
      : own.map((_value, nth) => own[(nth % channels) * length + Math.floor(nth / channels)] ?? 0);
    if (samples.some((value) => Math.abs(value) > 1))
      drafting.warn("clipped", `${subject}: sound beyond [-1, 1] was clipped.`);
    const file = drafting.addFile(key, "wav", async () => wavFile(samples, channels, Math.round(sampleRate)));
    const { minusInf: _isNoMask, ...statistics } = statisticsOf(samples);
    return { type: "array", file, path, dtype: tensor.dtype, shape: [channels, length], sampleRate, ...statistics };
  });
}

function axesOf(
  { shape }: Tensor,
  subject: string,
): { batch: number; channels: number; length: number; isInterleaved: boolean } {
  const [last = 0, middle = 1, first = 1] = shape.toReversed();
  const isInterleaved = last <= MAX_CHANNELS && middle > MAX_CHANNELS;
  const [length, planes] = isInterleaved ? [middle, last] : [last, middle];
  const [batch, channels] = planes > MAX_CHANNELS && shape.length === 2 ? [planes, 1] : [first, planes];
  if (shape.length <= 3 && channels <= MAX_CHANNELS && batch <= MAX_SOUNDS && !shape.includes(0))
    return { batch, channels, length, isInterleaved };
  throw new DiagError(
    "bad_layout",
    `${subject}: shape [${shape.join(", ")}] is no sound, or batch of sounds, with one or two channels`,
  );
}

// Source: https://www.mmsp.ece.mcgill.ca/Documents/AudioFormats/WAVE/WAVE.html
function wavFile(samples: Float64Array, channels: number, rate: number): Uint8Array {
  const bytes = new Uint8Array(HEADER_BYTES + 2 * samples.length);
  const view = new DataView(bytes.buffer);
  for (const [offset, text] of [
    [0, "RIFF"],
    [8, "WAVEfmt "],
    [36, "data"],
  ] as const)
    bytes.set(new TextEncoder().encode(text), offset);
  const words = {
    4: bytes.length - 8,
    16: 16,
    20: 1 + (channels << 16),
    24: rate,
    28: 2 * channels * rate,
    32: 2 * channels + (16 << 16),
    40: 2 * samples.length,
  };
  for (const [offset, word] of Object.entries(words)) view.setUint32(Number(offset), word, true);
  for (const [index, value] of samples.entries())
    view.setInt16(HEADER_BYTES + 2 * index, Math.round(32_767 * Math.max(-1, Math.min(1, value))), true);
  return bytes;
}
