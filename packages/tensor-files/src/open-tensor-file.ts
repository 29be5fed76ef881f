import { DiagError } from "@diag/calls";
import { type ByteSource, readRange } from "./bytes/byte-source.ts";
import { FileSource } from "./bytes/file-source.ts";
import { Inflater } from "./bytes/inflater.ts";
import { NPY_MAGIC, readNpy, readNpz } from "./npy.ts";
import { readSafetensors } from "./safetensors.ts";
import { childrenOf, isSaved, listTensors, type NamedTensor, type SavedValue } from "./saved-value.ts";
import { LEGACY_MAGIC, readTorchLegacy } from "./torch/legacy-container.ts";
import { readTorchZip, torchFolder } from "./torch/zip-container.ts";
import { readZip } from "./zip.ts";

export const TENSOR_FORMATS = ["torch", "torch-legacy", "safetensors", "npy", "npz"] as const;
export type TensorFormat = (typeof TENSOR_FORMATS)[number];

interface Contents {
  readonly format: TensorFormat;
  /** All that the file holds. A tensor that is damaged or unsupported is an `unreadable` in its place. */
  readonly value: SavedValue;
}

export interface TensorFile extends Contents {
  readonly path: string;
  /** Frees the descriptor and buffers. Tensors can still be read afterwards, and it can then be called again. */
  close(): void;
}

/**
 * Reads a file's headers, whatever its name, and none of its data. No code from the file is run.
 * Throws `empty_file`, `wrong_format`, `truncated`, `unsupported`, `too_large`, or an error of the file system.
 *
 * @example
 * const file = openTensorFile("model.safetensors");
 * try {
 *   for (const { name, tensor } of tensorsIn(file)) console.log(name, toNumbers(loadTensor(tensor)));
 * } finally {
 *   file.close();
 * }
 */
export function openTensorFile(path: string): TensorFile {
  const source = new FileSource(path);
  const inflater = new Inflater();
  const close = (): void => {
    source.close();
    inflater.close();
  };
  try {
    const { format, value } = readContents(source, inflater);
    if (isSaved(value, "unreadable")) throw value.error;
    return { path, format, value, close };
  } catch (error) {
    close();
    throw error;
  }
}

/** The file's tensors by name, in the order of saving. Throws if any of them is damaged. */
export function tensorsIn({ value }: TensorFile): NamedTensor[] {
  const damage = unreadableIn(value).find((error) => error.code !== "unsupported");
  if (damage) throw damage;
  return listTensors(value);
}

/** Why each unreadable tensor inside `value` is so. */
export function unreadableIn(value: SavedValue): DiagError[] {
  return isSaved(value, "unreadable") ? [value.error] : childrenOf(value).flatMap(([, child]) => unreadableIn(child));
}

export function readContents(source: ByteSource, inflater: Inflater): Contents {
  const head = readRange(source, 0, Math.min(source.size, 64), "the header").toString("latin1");
  if (head.startsWith("PK\x03\x04") || head.startsWith("PK\x05\x06")) return readArchive(source, inflater);
  if (head.startsWith(NPY_MAGIC)) return { format: "npy", value: readNpy(source) };
  if (head[0] === "\x80" && head.includes(LEGACY_MAGIC))
    return { format: "torch-legacy", value: readTorchLegacy(source) };
  if (head[8] === "{" && head[7] === "\0") return { format: "safetensors", value: readSafetensors(source) };
  if (head === "") throw new DiagError("empty_file", `${source.name}: the file is empty`);
  const cause = head.startsWith("version https://git-lfs")
    ? "is a Git LFS pointer, not the data; run `git lfs pull`"
    : "is not a torch.save, safetensors, npy or npz file";
  throw new DiagError("wrong_format", `${source.name}: ${cause}`);
}

function readArchive(source: ByteSource, inflater: Inflater): Contents {
  const entries = readZip(source, inflater);
  const folder = torchFolder(entries);
  if (folder !== undefined) return { format: "torch", value: readTorchZip(source.name, entries, folder) };
  if (entries.size > 0 && ![...entries.keys()].some((name) => name.endsWith(".npy"))) {
    throw new DiagError("wrong_format", `${source.name}: is a zip archive, but not one of torch.save or numpy.savez`);
  }
  return { format: "npz", value: readNpz(entries) };
}
