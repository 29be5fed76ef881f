import { DiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import { elementCount, loadTensor, openTensorFile, type Tensor, tensorsIn, unreadableIn } from "@diag/tensor-files";
import { listSome } from "@diag/terminal";
import { MAX_VALUES } from "../model/probe-input.ts";

/** The tensor called `name`, or without a name the file's only one, or the one called `likelyName`. */
export function readTensorFile(source: Source, name?: string, likelyName?: string): Tensor {
  const [{ path }, file] = [source, openTensorFile(source)];
  try {
    const all = tensorsIn(file);
    const found =
      name === undefined && all.length === 1 ? all[0] : all.find((one) => one.name === (name ?? likelyName));
    if (found && elementCount(found.tensor.shape) > MAX_VALUES) {
      throw new DiagError(
        "too_large",
        `${path}: shape [${found.tensor.shape.join(", ")}] is past the limit of 2^31 values`,
      );
    }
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
