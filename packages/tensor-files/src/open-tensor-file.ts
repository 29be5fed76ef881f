import { DiagError, isDiagError } from "@diag/calls";
import { type Bytes, formatOf, hasMagic, headOf, openSource, readRange, type Source, unknownFormat } from "@diag/io";
import { Inflater } from "./bytes/inflater.ts";
import { readZip } from "./bytes/zip.ts";
import { isZip } from "./formats/format.ts";
import { FILE_FORMATS, type TensorFormat } from "./formats/table.ts";
import { isSaved, listTensors, type NamedTensor, type SavedValue, unreadableIn } from "./model/saved-value.ts";

// Every format's magic lies within these.
const HEAD_BYTES = 64;

interface Contents {
  readonly format: TensorFormat;
  /** All that the file holds. A tensor that is damaged or unsupported is an `unreadable` in its place. */
  readonly value: SavedValue;
}

export interface TensorFile extends Contents {
  readonly path: string;
  /** Frees what was inflated for the tensors read so far. */
  release(): void;
  /** Frees the descriptor and buffers. Tensors can still be read afterwards, and it can then be called again. */
  close(): void;
}

/**
 * Reads a file's headers, whatever its name, and none of its data. No code from the file is run.
 * Throws `empty_file`, `wrong_format`, `truncated`, `unsupported`, `too_large`, or an error of the file system.
 *
 * @example
 * const file = openTensorFile(diskSource("model.safetensors"));
 * try {
 *   for (const { name, tensor } of tensorsIn(file)) console.log(name, toNumbers(loadTensor(tensor)));
 * } finally {
 *   file.close();
 * }
 */
export function openTensorFile(source: Source): TensorFile {
  const bytes = openSource(source);
  const inflater = new Inflater();
  const close = (): void => {
    bytes.close();
    inflater.close();
  };
  try {
    const { format, value } = readContents(source, bytes, inflater);
    if (isSaved(value, "unreadable")) throw value.error;
    return { path: source.path, format, value, release: () => inflater.close(), close };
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

/** For `readsWhole`: whether an archive is itself a tensor file, as those of torch.save and numpy.savez are. */
export function isTensorZip(source: Source): boolean {
  if (!isZip(headOf(source, HEAD_BYTES))) return false;
  if (FILE_FORMATS.some(({ fileNames }) => fileNames.test(source.name))) return true;
  const bytes = openSource(source);
  try {
    const entries = readZip(bytes, new Inflater());
    const { id } = FILE_FORMATS.find(({ ownsZip }) => ownsZip?.(entries)) ?? {};
    // A zipped folder of npy files looks like an npz, but its names are paths.
    return id === "npz" ? !/\.zip$/i.test(source.name) : id !== undefined;
  } catch (error) {
    if (isDiagError(error)) return false;
    throw error;
  } finally {
    bytes.close();
  }
}

function readContents(source: Source, bytes: Bytes, inflater: Inflater): Contents {
  const head = readRange(bytes, 0, Math.min(bytes.size, HEAD_BYTES), "the header");
  const entries = isZip(head) ? readZip(bytes, inflater) : undefined;
  const format = entries ? FILE_FORMATS.find((row) => row.ownsZip?.(entries)) : formatOf(FILE_FORMATS, source, head);
  if (format) return { format: format.id, value: format.read({ bytes, entries: entries ?? new Map() }) };
  if (!hasMagic(head, "version https://git-lfs")) throw unknownFormat(FILE_FORMATS, source);
  throw new DiagError("wrong_format", `${source.path}: is a Git LFS pointer, not the data; run \`git lfs pull\``);
}
