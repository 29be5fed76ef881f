// A WAV file is "RIFF", a size, "WAVE", and chunks: four letters, a u32 size, and that many bytes, padded to be even.
import { DiagError } from "@diag/calls";

const PCM = 1;

/** The samples of a 16-bit WAV file, which is what TensorBoard's writers make, in [-1, 1]. */
export function readWav(
  bytes: Uint8Array,
  name: string,
): { sampleRate: number; channels: number; samples: Float64Array } {
  const chunks = new Map<string, DataView>();
  const whole = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (let offset = 12; offset + 8 <= bytes.length; ) {
    const size = Math.min(whole.getUint32(offset + 4, true), bytes.length - offset - 8);
    chunks.set(
      String.fromCharCode(...bytes.subarray(offset, offset + 4)),
      new DataView(bytes.buffer, bytes.byteOffset + offset + 8, size),
    );
    offset += 8 + size + (size % 2);
  }
  const [format, data] = [chunks.get("fmt "), chunks.get("data")];
  if (!format || format.byteLength < 16 || !data) throw new DiagError("wrong_format", `${name}: the sound is damaged`);
  const [channels, sampleRate] = [format.getUint16(2, true), format.getUint32(4, true)];
  if (format.getUint16(0, true) !== PCM || format.getUint16(14, true) !== 16 || channels === 0 || sampleRate === 0)
    throw new DiagError("unsupported", `${name}: only 16-bit PCM sound is read`);
  const samples = Float64Array.from(
    { length: data.byteLength >> 1 },
    (_, index) => data.getInt16(2 * index, true) / 2 ** 15,
  );
  return { sampleRate, channels, samples };
}
