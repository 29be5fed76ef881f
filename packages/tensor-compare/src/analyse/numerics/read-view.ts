import { at } from "@diag/stats";
import { DTYPE_INFO, decodeValues, elementCount } from "@diag/tensor-files";
import { type Extent, forEachTransfer } from "../../model/transfers.ts";
import type { Leaf, View } from "../../model/view.ts";

const SCRATCH_ELEMENTS = 2 ** 15;
// Reading this many unwanted bytes costs about as much as one more system call.
const MAX_GAP_BYTES = 4096;
// Shorter runs are copied faster by a loop than by `set`.
const MIN_BULK_COPY = 64;

const scratchBytes = new Uint8Array(8 * SCRATCH_ELEMENTS);
const scratchValues = new Float64Array(SCRATCH_ELEMENTS);

/** A loop of a strided copy, in elements. */
interface Loop {
  readonly size: number;
  readonly inStride: number;
  readonly outStride: number;
}

type Words = Uint8Array | Uint16Array | Uint32Array;

/**
 * Fills `out` with elements of `view.dtype`, from the row-major index `start` on. `out` must be aligned to 8 bytes.
 * Returns how many reads that took.
 */
export function readElements(view: View, start: number, out: Uint8Array): number {
  const length = out.length / DTYPE_INFO[view.dtype].bytes;
  const totals = view.computed ? new Float64Array(out.buffer, out.byteOffset, length).fill(0) : undefined;
  let reads = 0;
  forEachTransfer(view, start, length, (leaf, box, outOffset) => {
    const inOffset = box.reduce(
      (offset, extent, axis) => offset + extent.start * at(leaf.tensor.strides, axis),
      leaf.tensor.offset,
    );
    if (leaf.weight !== 0) reads += copyBox(leaf, loopsOf(leaf, box), inOffset, outOffset, totals ?? out);
  });
  return reads;
}

/** A short range of `view` as numbers. */
export function readNumbers(view: View, start = 0, length = elementCount(view.shape) - start): Float64Array {
  const bytes = new Uint8Array(length * DTYPE_INFO[view.dtype].bytes);
  readElements(view, start, bytes);
  const numbers = new Float64Array(length);
  decodeValues(view.dtype, bytes, numbers);
  return numbers;
}

/** The loops in storage order, outermost first, with those that continue one another made one. */
function loopsOf(leaf: Leaf, box: readonly Extent[]): Loop[] {
  const sorted = box
    .map(({ size, outStride }, axis) => ({ size, outStride, inStride: at(leaf.tensor.strides, axis) }))
    .filter(({ size }) => size > 1)
    .sort((a, b) => b.inStride - a.inStride);
  const loops: Loop[] = [];
  for (const inner of sorted) {
    const outer = loops.at(-1);
    if (outer?.inStride === inner.size * inner.inStride && outer.outStride === inner.size * inner.outStride) {
      loops[loops.length - 1] = { ...inner, size: outer.size * inner.size };
    } else loops.push(inner);
  }
  return loops;
}

/** Copies into bytes, or adds into doubles. */
function copyBox(leaf: Leaf, loops: readonly Loop[], from: number, to: number, out: Uint8Array | Float64Array): number {
  const { dtype, storage } = leaf.tensor;
  const width = DTYPE_INFO[dtype].bytes;
  const [outer = { size: 1, inStride: 1, outStride: 1 }, ...inner] = loops;
  if (out instanceof Uint8Array && inner.length === 0 && outer.inStride === 1 && outer.outStride === 1) {
    storage.read(out.subarray(to * width, (to + outer.size) * width), from * width);
    return 1;
  }
  const innerSpan = inner.reduce((span, { size, inStride }) => span + (size - 1) * inStride, 1);
  const oneByOne = innerSpan > SCRATCH_ELEMENTS || (outer.inStride - innerSpan) * width > MAX_GAP_BYTES;
  const step = oneByOne
    ? 1
    : Math.min(outer.size, 1 + Math.floor((SCRATCH_ELEMENTS - innerSpan) / (outer.inStride || 1)));
  let reads = 0;
  for (let index = 0; index < outer.size; index += step) {
    const [inAt, outAt] = [from + index * outer.inStride, to + index * outer.outStride];
    if (innerSpan > SCRATCH_ELEMENTS) {
      reads += copyBox(leaf, inner, inAt, outAt, out);
      continue;
    }
    const size = Math.min(step, outer.size - index);
    const bytes = scratchBytes.subarray(0, (innerSpan + (size - 1) * outer.inStride) * width);
    storage.read(bytes, inAt * width);
    scatter(leaf, bytes, size > 1 ? [{ ...outer, size }, ...inner] : inner, outAt, out);
    reads++;
  }
  return reads;
}

function scatter(
  leaf: Leaf,
  bytes: Uint8Array,
  loops: readonly Loop[],
  to: number,
  out: Uint8Array | Float64Array,
): void {
  if (out instanceof Float64Array) {
    decodeValues(leaf.tensor.dtype, bytes, scratchValues);
    forEachRun(loops, 0, 0, to, (run, inAt, outAt) => addRun(run, inAt, out, outAt, leaf.weight));
    return;
  }
  const width = DTYPE_INFO[leaf.tensor.dtype].bytes;
  const [source, target] = [wordsOf(scratchBytes, width), wordsOf(out, width)];
  // Eight-byte elements move as two words, since a double would not keep an integer's bits.
  const words = width === 8 ? 2 : 1;
  forEachRun(loops, 0, 0, to, (run, inAt, outAt) => copyRun(run, source, inAt * words, target, outAt * words, words));
}

function forEachRun(
  loops: readonly Loop[],
  depth: number,
  from: number,
  to: number,
  take: (run: Loop, from: number, to: number) => void,
): void {
  const loop = loops[depth] ?? { size: 1, inStride: 1, outStride: 1 };
  if (depth >= loops.length - 1) take(loop, from, to);
  else
    for (let index = 0; index < loop.size; index++) {
      forEachRun(loops, depth + 1, from + index * loop.inStride, to + index * loop.outStride, take);
    }
}

function addRun(
  { size, inStride, outStride }: Loop,
  from: number,
  out: Float64Array,
  to: number,
  weight: number,
): void {
  for (let index = 0; index < size; index++, from += inStride, to += outStride) {
    out[to] = (out[to] ?? 0) + weight * (scratchValues[from] ?? 0);
  }
}

function copyRun(
  { size, inStride, outStride }: Loop,
  source: Words,
  from: number,
  target: Words,
  to: number,
  words: number,
): void {
  if (inStride === 1 && outStride === 1 && size >= MIN_BULK_COPY) {
    target.set(source.subarray(from, from + size * words), to);
    return;
  }
  for (let index = 0; index < size; index++, from += inStride * words, to += outStride * words) {
    target[to] = source[from] ?? 0;
    if (words === 2) target[to + 1] = source[from + 1] ?? 0;
  }
}

const wordViews = new WeakMap<Uint8Array, Words>();

function wordsOf(bytes: Uint8Array, width: number): Words {
  if (width === 1) return bytes;
  const type = width === 2 ? Uint16Array : Uint32Array;
  const known = wordViews.get(bytes);
  if (known instanceof type) return known;
  const words = new type(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / type.BYTES_PER_ELEMENT);
  wordViews.set(bytes, words);
  return words;
}
