import type { DType } from "@diag/tensor-files";
import type { Pair } from "../../model/pair.ts";
import { leafOf, replaceLeaves, type View } from "../../model/view.ts";

/** The view with its stored float32 values rounded to bfloat16, to nearest and ties to even. */
export function roundedToBfloat16(view: View): View {
  return replaceLeaves(view, (leaf) => {
    const { dtype, storage } = leaf.tensor;
    if (dtype !== "float32") return leaf;
    const read = (into: Uint8Array, position: number): void => {
      storage.read(into, position);
      const words = new Uint32Array(into.buffer, into.byteOffset, into.length / 4);
      for (let index = 0; index < words.length; index++) {
        const bits = words[index] ?? 0;
        const notANumber = (bits & 0x7fffffff) > 0x7f800000;
        if (!notANumber) words[index] = (bits + 0x7fff + ((bits >>> 16) & 1)) & 0xffff0000;
      }
    };
    return leafOf(
      { ...leaf.tensor, storage: { name: storage.name, size: storage.size, read } },
      leaf.origin,
      leaf.weight,
    );
  });
}

/** The dtype to which two tensors can both be rounded for a second look, if they are float32 and bfloat16. */
export function downcastType({ baseline, target }: Pair<DType>): DType | undefined {
  return [baseline, target].sort().join() === "bfloat16,float32" ? "bfloat16" : undefined;
}
