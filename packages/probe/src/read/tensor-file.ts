import { DiagError } from "@diag/errors";
import { loadTensor, openTensorFile, type Tensor, tensorsIn, unreadableIn } from "@diag/tensor-files";
import { listSome } from "@diag/terminal";

/** The tensor called `name`, or without a name the file's only one, or the one called `likelyName`. */
export function readTensorFile(path: string, name?: string, likelyName?: string): Tensor {
  const file = openTensorFile(path);
  try {
    const all = tensorsIn(file);
    const found =
      name === undefined && all.length === 1 ? all[0] : all.find((one) => one.name === (name ?? likelyName));
    if (found) return loadTensor(found.tensor);
    if (all.length === 0) throw unreadableIn(file.value)[0] ?? new DiagError("no_tensor", `${path}: holds no tensor`);
    throw new DiagError(
      "no_tensor",
      `${path}: holds ${listSome(
        all.map((one) => `"${one.name}"`),
        8,
      )}. Choose one with --tensor`,
    );
  } finally {
    file.close();
  }
}
