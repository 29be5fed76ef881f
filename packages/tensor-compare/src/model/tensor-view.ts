import type { Bytes } from "@diag/io";
import { DTYPE_INFO, partDtype, type StoredTensor, storeTensor, type Tensor } from "@diag/tensor-files";
import { leafOf, merge, type Origin, type View } from "./view.ts";

const LONE_ORIGIN: Origin = { rank: 0, step: 0, axes: new Map() };

// The eight magnitudes of float4, as float8_e4m3fn, which holds each exactly.
const FLOAT4_AS_FLOAT8 = [0x00, 0x30, 0x38, 0x3c, 0x40, 0x44, 0x48, 0x4c];

/**
 * A view with one number per element. A complex tensor gains a last dim of 2, its real and imaginary parts.
 * Packed float4 doubles its last dim.
 */
export function viewOf(tensor: StoredTensor, origin = LONE_ORIGIN): View {
  const { dtype, shape, strides, offset, storage } = tensor;
  if (DTYPE_INFO[dtype].values === 1) return leafOf(tensor, origin);
  const halves = { shape: [...shape, 2], strides: [...strides.map((stride) => 2 * stride), 1], offset: 2 * offset };
  if (DTYPE_INFO[dtype].kind === "complex") return leafOf({ ...tensor, ...halves, dtype: partDtype(dtype) }, origin);
  const unpacked = leafOf({ ...tensor, ...halves, dtype: "float8_e4m3fn", storage: unpackFloat4(storage) }, origin);
  return shape.length === 0 ? unpacked : merge(unpacked, shape.length - 1, 2);
}

/** Checks a user's tensor. Throws `invalid_tensor`, naming `subject`. */
export function viewOfUserTensor(tensor: Tensor, subject: string): View {
  return viewOf(storeTensor(tensor, subject));
}

function unpackFloat4(packed: Bytes): Bytes {
  const read = (into: Uint8Array, position: number): void => {
    const skipped = position % 2;
    const bytes = new Uint8Array(Math.ceil((into.length + skipped) / 2));
    packed.read(bytes, (position - skipped) / 2);
    for (let index = 0; index < into.length; index++) {
      const place = index + skipped;
      const nibble = (bytes[place >> 1] ?? 0) >> (4 * (place & 1));
      into[index] = (FLOAT4_AS_FLOAT8[nibble & 7] ?? 0) | ((nibble & 8) << 4);
    }
  };
  return { name: packed.name, size: 2 * packed.size, read };
}
