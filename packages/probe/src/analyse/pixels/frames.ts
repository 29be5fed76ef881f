import { DiagError } from "@diag/calls";
import { DTYPE_INFO, decodeValues, elementCount, isRowMajor, rowMajorStrides, type Tensor } from "@diag/tensor-files";
import { MAX_VALUES } from "../../model/probe-input.ts";
import type { Look } from "../../model/record.ts";

// WebP, and so our fallback video, goes no further.
const MAX_SIDE = 16_383;
const MAX_BATCH = 10_000;

export interface FrameSize {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
}

type Values = Uint8Array | Float32Array | Float64Array;

/** A tensor seen as a batch of clips, whatever its dtype, strides and layout. A picture is a clip of one frame. */
export class Frames implements FrameSize {
  readonly batch: number;
  readonly count: number;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly #values: Values;
  readonly #offset: number;
  /** In the order B, F, H, W, C. */
  readonly #strides: number[];
  /** For each channel, if a normalisation is to be undone. */
  readonly #undo: { mean: number; std: number }[] | undefined;

  constructor(tensor: Tensor, layout: string, subject: string, { mean, std }: Look = {}) {
    const { dtype, shape, strides = rowMajorStrides(shape), offset = 0 } = tensor;
    const axes = [..."BFHWC"].map((axis) => layout.indexOf(axis));
    [this.batch = 1, this.count = 1, this.height = 1, this.width = 1, this.channels = 1] = axes.map(
      (axis) => shape[axis],
    );
    if (DTYPE_INFO[dtype].values !== 1)
      throw new DiagError("unsupported", `${subject}: ${dtype} cannot be shown as pixels`);
    if (Math.max(this.width, this.height) > MAX_SIDE || this.batch > MAX_BATCH || elementCount(shape) > MAX_VALUES) {
      const limits = `${MAX_SIDE} pixels a side, ${MAX_BATCH} items and 2^31 values`;
      throw new DiagError(
        "too_large",
        `${subject}: shape [${shape.join(", ")}] as ${layout} is past the limits of ${limits}`,
      );
    }
    this.#strides = axes.map((axis) => strides[axis] ?? 0);
    this.#offset = offset;
    if ([mean, std].some((given) => given && given.length !== 1 && given.length !== this.channels))
      throw new DiagError(
        "bad_layout",
        `${subject}: mean and std need one number, or one for each of its ${this.channels} channels`,
      );
    const of = (channel: number): { mean: number; std: number } => ({
      mean: mean?.[channel] ?? mean?.[0] ?? 0,
      std: std?.[channel] ?? std?.[0] ?? 1,
    });
    this.#undo = (mean ?? std) && Array.from({ length: this.channels }, (_, channel) => of(channel));
    this.#values = valuesOf(tensor);
  }

  get frameLength(): number {
    return this.height * this.width * this.channels;
  }

  /** One item's bytes without a copy, if the tensor holds bytes in the order in which encoders want them. */
  denseBytes(item: number): Uint8Array | undefined {
    const isDense = isRowMajor([this.count, this.height, this.width, this.channels], this.#strides.slice(1));
    if (!(this.#values instanceof Uint8Array) || !isDense || this.#undo) return undefined;
    const start = this.#offset + item * Number(this.#strides[0]);
    return this.#values.subarray(start, start + this.count * this.frameLength);
  }

  /** Copies one frame into `out`, in rows, channels last. */
  gather(item: number, frame: number, out: Float64Array): void {
    const [itemStep = 0, frameStep = 0, rowStep = 0, columnStep = 0, channelStep = 0] = this.#strides;
    const { height, width, channels } = this;
    const values = this.#values;
    const start = this.#offset + item * itemStep + frame * frameStep;
    for (let row = 0; row < height; row++) {
      for (let channel = 0; channel < channels; channel++) {
        let from = start + row * rowStep + channel * channelStep;
        const end = (row + 1) * width * channels;
        for (let to = row * width * channels + channel; to < end; to += channels, from += columnStep)
          out[to] = values[from] ?? 0;
      }
    }
    for (const [channel, { mean, std }] of this.#undo?.entries() ?? []) {
      for (let index = channel; index < this.frameLength; index += channels)
        out[index] = (out[index] ?? 0) * std + mean;
    }
  }
}

/** The tensor's whole storage as numbers, so that its strides still apply. */
function valuesOf({ dtype, data }: Tensor): Values {
  const { bytes: elementBytes } = DTYPE_INFO[dtype];
  const given = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (dtype === "uint8") return given;
  const bytes = data.byteOffset % elementBytes === 0 ? given : given.slice();
  const length = Math.floor(bytes.length / elementBytes);
  if (dtype === "float32") return new Float32Array(bytes.buffer, bytes.byteOffset, length);

  // Decoded in pieces, so that narrow types never take eight bytes a value.
  const values = elementBytes <= 2 ? new Float32Array(length) : new Float64Array(length);
  const piece = new Float64Array(Math.min(length, 2 ** 16));
  for (let start = 0; start < length; start += piece.length) {
    const end = Math.min(length, start + piece.length);
    decodeValues(dtype, bytes.subarray(start * elementBytes, end * elementBytes), piece);
    values.set(piece.subarray(0, end - start), start);
  }
  return values;
}
