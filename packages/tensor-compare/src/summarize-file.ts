import { createPacer, type TaskOptions, toJsonNumber } from "@diag/calls";
import { diskSource } from "@diag/io/node";
import { DTYPE_INFO, isSaved, openTensorFile, type SavedValue, type StoredTensor, typedData } from "@diag/tensor-files";
import { count, shorten } from "@diag/terminal";
import { describeStatistics } from "./analyse/describe.ts";
import type { FileSummary } from "./model/file-summary.ts";
import { repr, typeName } from "./model/python-repr.ts";
import { viewOf } from "./model/tensor-view.ts";
import { runPaced, type Work } from "./model/work.ts";
import { measure } from "./numerics/measure.ts";
import { INDEX_FILE } from "./read/find-dumps.ts";
import { flatten } from "./read/keyed-file.ts";
import { readCheckpoint } from "./read/plain-files.ts";
import { readElements, readNumbers } from "./read/read-view.ts";

const FIRST_VALUES = 8;
const MAX_REPR_LENGTH = 10_000;

/**
 * Lists what a torch.save, safetensors, npy or npz file holds, or a checkpoint by its index, with statistics of
 * each tensor. Rejects with `wrong_format`, `truncated`, `empty_file` or `unsupported` if the file is unusable.
 *
 * @example
 * const { tensors } = await summarizeFile("model.safetensors");
 */
export async function summarizeFile(path: string, { signal, onProgress }: TaskOptions = {}): Promise<FileSummary> {
  const { format, items, close } = await openItems(path);
  const summary: FileSummary = {
    schema: { name: "diag.tensor.file", version: 1 },
    path,
    format,
    tensors: [],
    values: [],
    warnings: [],
  };
  const pace = createPacer(signal);
  try {
    for (const [done, [name, value]] of items.entries()) {
      onProgress?.({ label: "Reading tensors", done, total: items.length });
      if (isSaved(value, "tensor")) summary.tensors.push({ name, ...(await runPaced(summarizeTensor(value), pace)) });
      else if (!isSaved(value, "unreadable"))
        summary.values.push({ name, type: typeName(value), value: shorten(repr(value), MAX_REPR_LENGTH) });
      else if (value.error.code === "unsupported")
        summary.warnings.push({ code: "unsupported", message: `${name}: ${value.error.message}` });
      else throw value.error;
    }
    const shards = items.filter(([, value]) => isSaved(value, "tensor") && value.shard).length;
    const message = `${count(shards, "DTensor")}: the shapes and statistics are those of one rank's shard.`;
    if (shards > 0) summary.warnings.push({ code: "shards_only", message });
    return summary;
  } finally {
    close();
  }
}

async function openItems(
  path: string,
): Promise<{ format: FileSummary["format"]; items: [string, SavedValue][]; close(): void }> {
  if (!INDEX_FILE.test(path)) {
    const { format, value, close } = openTensorFile(diskSource(path));
    return { format, items: flatten(value, ""), close };
  }
  const { entries, release } = await readCheckpoint(path);
  return { format: "checkpoint", items: entries.map(({ name, load }) => [name, load().value]), close: release };
}

function* summarizeTensor(tensor: StoredTensor): Work<Omit<FileSummary["tensors"][number], "name">> {
  const { dtype, shape } = tensor;
  const view = viewOf(tensor);
  const measured = yield* measure(view, view);
  const length = Math.min(FIRST_VALUES, measured.count);
  const bytes = new Uint8Array(length * DTYPE_INFO[view.dtype].bytes);
  readElements(view, 0, bytes);
  const first: ArrayLike<number | bigint> =
    dtype === "int64" || dtype === "uint64" ? typedData(dtype, bytes) : readNumbers(view, 0, length);
  return {
    dtype,
    shape: [...shape],
    statistics: describeStatistics(measured.x),
    firstValues: Array.from(first, toJsonNumber),
  };
}
