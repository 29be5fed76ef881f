import type { Source } from "@diag/io";
import { loadTensor, openTensorFile, type Tensor, tensorsIn } from "@diag/tensor-files";

/**
 * Loads every tensor of a torch.save, safetensors, npy or npz file into memory, by the keys that lead to it.
 * A bare tensor has the name "", and that of a dump "value". No code from the file is run.
 *
 * @example
 * const expected = readTensors(memorySource("golden.safetensors", bytes)).get("logits");
 */
export function readTensors(source: Source): Map<string, Tensor> {
  const file = openTensorFile(source);
  try {
    return new Map(tensorsIn(file).map(({ name, tensor }) => [name, loadTensor(tensor)]));
  } finally {
    file.close();
  }
}
