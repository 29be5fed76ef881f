import { DiagError } from "@diag/calls";
import { type Bytes, memoryBytes } from "@diag/io";
import { at, getOrSet } from "@diag/stats";
import { denseBytes } from "./decode.ts";
import { DTYPE_INFO, type DType } from "./dtype.ts";
import { isSaved, type SavedValue } from "./saved-value.ts";
import { elementCount, isRowMajor, rowMajorStrides } from "./shape.ts";
import { type StoredTensor, storedTensor } from "./stored-tensor.ts";
import { loadTensor } from "./tensor.ts";

/** A box of a larger tensor, which is opened only once it is needed. */
export interface Chunk {
  readonly offsets: readonly number[];
  readonly sizes: readonly number[];
  load(): SavedValue;
}

/** The tensor that the chunks tile. Reading a place that none of them holds throws. */
export function fromChunks(
  name: string,
  dtype: DType,
  shape: readonly number[],
  chunks: readonly Chunk[],
): StoredTensor {
  const [width, strides] = [DTYPE_INFO[dtype].bytes, rowMajorStrides(shape)];
  const opened = new Map<Chunk, { storage: Bytes; offset: number }>();
  const open = ({ sizes, load }: Chunk): { storage: Bytes; offset: number } => {
    const part = load();
    if (!isSaved(part, "tensor") || part.dtype !== dtype || elementCount(part.shape) !== elementCount(sizes))
      throw new DiagError("wrong_format", `${name}: a chunk is not the ${dtype} [${sizes.join(", ")}] that is listed`);
    if (isRowMajor(part.shape, part.strides)) return part;
    return { storage: memoryBytes(denseBytes(loadTensor(part)), name), offset: 0 };
  };
  const read = (into: Uint8Array, position: number): void => {
    for (let done = 0; done < into.length; ) {
      const place = shape.map((size, axis) => Math.floor((position + done) / width / at(strides, axis)) % size);
      const chunk = chunks.find(({ offsets, sizes }) =>
        place.every(
          (index, axis) => index >= Number(offsets[axis]) && index < Number(offsets[axis]) + Number(sizes[axis]),
        ),
      );
      if (!chunk) throw new DiagError("truncated", `${name}: no chunk holds [${place.join(", ")}]`);
      const inner = rowMajorStrides(chunk.sizes);
      const start = place.reduce((sum, index, axis) => sum + (index - at(chunk.offsets, axis)) * at(inner, axis), 0);
      // Neighbours in the chunk are neighbours in the whole up to the end of the last dim that it cuts.
      const cut = chunk.sizes.findLastIndex((size, axis) => size !== shape[axis]);
      const run = elementCount(chunk.sizes.slice(Math.max(0, cut)));
      const length = Math.min(into.length - done, (run - (start % run)) * width);
      const { storage, offset } = getOrSet(opened, chunk, () => open(chunk));
      storage.read(into.subarray(done, done + length), (offset + start) * width);
      done += length;
    }
    if (position + into.length === elementCount(shape) * width) opened.clear();
  };
  return storedTensor({ dtype, shape, strides, offset: 0, storage: { name, size: elementCount(shape) * width, read } });
}
