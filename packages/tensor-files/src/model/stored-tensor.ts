import { DiagError, type DiagErrorCode } from "@diag/calls";
import type { Bytes } from "@diag/io";
import { DTYPE_INFO, type DType } from "./dtype.ts";
import { elementCount, elementSpan } from "./shape.ts";

// NumPy's limit, and that of most PyTorch operators.
const MAX_DIMS = 64;
// With a stride of 0, a few bytes can stand for any number of elements.
const MAX_REPEATED_ELEMENTS = 2 ** 32;

/** A tensor whose data has not been read. Element (i, j) is at `offset + i * strides[0] + j * strides[1]`. */
export interface StoredTensor {
  readonly kind: "tensor";
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly strides: readonly number[];
  readonly offset: number;
  /** Little-endian elements, whatever the file holds. */
  readonly storage: Bytes;
  /** Set if it is one rank's part of a DTensor. */
  readonly shard?: Shard;
  /** For a quantised tensor: the relative difference that its format leaves. */
  readonly rounding?: number;
  /** For a GGUF's q or k: the number of heads, if its converter interleaves the two halves of each. */
  readonly interleavedHeads?: number;
  /** The tensors that a subclass carries beside its own values. */
  readonly attributes?: ReadonlyMap<string, StoredTensor>;
}

export interface Shard {
  /** The process that saved it. Where the file does not say, its place in the mesh. */
  readonly worldRank: number;
  readonly wholeShape: readonly number[];
  /** The dims of the device mesh that have several ranks. */
  readonly axes: readonly MeshAxis[];
}

export interface MeshAxis {
  readonly name: string;
  readonly rank: number;
  readonly size: number;
  readonly placement: Placement;
}

/** With several `stripes`, the dim was cut into that many first, and each of them divided among the ranks. */
export type Placement =
  | { readonly kind: "replicate" | "sum" | "avg" }
  | { readonly kind: "shard"; readonly dim: number; readonly stripes: number };

/** Checks that every element lies inside the storage, so that no later read has to. */
export function storedTensor(layout: Omit<StoredTensor, "kind">, code?: DiagErrorCode): StoredTensor {
  const { dtype, shape, strides, offset, storage } = layout;
  const refuse = (fileCode: DiagErrorCode, cause: string): DiagError =>
    new DiagError(code ?? fileCode, `${storage.name}: ${cause}`);
  if (shape.length > MAX_DIMS) throw refuse("too_large", `a tensor has ${shape.length} dims; the limit is ${MAX_DIMS}`);
  if (strides.length !== shape.length || !shape.every(isCount) || !strides.every(isCount) || !isCount(offset)) {
    throw refuse("wrong_format", `shape [${shape}], strides [${strides}] and offset ${offset} describe no tensor`);
  }
  const span = elementSpan(shape, strides);
  const neededBytes = span === 0 ? 0 : (offset + span) * DTYPE_INFO[dtype].bytes;
  if (neededBytes > storage.size) {
    const needs = `a ${dtype} tensor of shape [${shape.join(", ")}] needs ${neededBytes} bytes`;
    throw refuse("truncated", `${needs}, but its storage has ${storage.size}`);
  }
  if (elementCount(shape) > Math.max(span, MAX_REPEATED_ELEMENTS)) {
    throw refuse("too_large", `a tensor of shape [${shape.join(", ")}] repeats its data beyond 2^32 elements`);
  }
  return { kind: "tensor", dtype, shape, strides, offset, storage };
}

export function isCount(value: unknown): value is number {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
}
