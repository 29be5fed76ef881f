import { createPacer, optionWarnings, TASK_OPTIONS, type TaskOptions, toJsonNumber, withWarnings } from "@diag/calls";
import type { Input } from "@diag/io";
import { DTYPE_INFO, isSaved, openTensorFile, type SavedValue, type StoredTensor, typedData } from "@diag/tensor-files";
import { count, shorten } from "@diag/terminal";
import { describeStatistics } from "./analyse/describe/describe.ts";
import { measure } from "./analyse/numerics/measure.ts";
import { readElements, readNumbers } from "./analyse/numerics/read-view.ts";
import { isIndex } from "./formats/checkpoint-index.ts";
import { flatten } from "./formats/keyed-file.ts";
import { readRun } from "./formats/read-run.ts";
import type { FileSummary } from "./model/file-summary.ts";
import { repr, typeName } from "./model/python-repr.ts";
import type { Run } from "./model/run.ts";
import { viewOf } from "./model/tensor-view.ts";
import { runPaced, type Work } from "./model/work.ts";
import { withOpened } from "./open-runs.ts";

const FIRST_VALUES = 8;
const MAX_REPR_LENGTH = 10_000;

/**
 * Lists what a torch.save, safetensors, npy or npz file holds, or a folder or archive of them, with statistics of
 * each tensor. Rejects with `wrong_format`, `truncated`, `empty_file` or `unsupported` if the file is unusable.
 *
 * @example
 * const { tensors } = await summarizeFile(memorySource("model.safetensors", bytes));
 */
export async function summarizeFile(input: Input, options: TaskOptions = {}): Promise<FileSummary> {
  const { signal, onProgress } = options;
  const summary = await withOpened([input], { signal, onProgress }, ([opened]) => summarize(opened, options));
  return withWarnings(summary, optionWarnings("summarizeFile", options, TASK_OPTIONS));
}

async function summarize(input: Input, { signal, onProgress }: TaskOptions): Promise<FileSummary> {
  const { format, items, warnings, release, close } = await openItems(input, signal);
  const summary: FileSummary = {
    schema: { name: "diag.tensor.file", version: 1 },
    path: input.path,
    format,
    tensors: [],
    values: [],
    warnings: [...warnings],
  };
  const pace = createPacer(signal);
  try {
    let shards = 0;
    for (const [done, [name, load]] of items.entries()) {
      onProgress?.({ label: "Reading tensors", done, total: items.length });
      await pace();
      release();
      const value = load();
      if (isSaved(value, "tensor") && value.shard) shards++;
      if (isSaved(value, "tensor")) summary.tensors.push({ name, ...(await runPaced(summarizeTensor(value), pace)) });
      else if (!isSaved(value, "unreadable"))
        summary.values.push({ name, type: typeName(value), value: shorten(repr(value), MAX_REPR_LENGTH) });
      else if (value.error.code === "unsupported")
        summary.warnings.push({ code: "unsupported", message: `${name}: ${value.error.message}` });
      else throw value.error;
    }
    const message = `${count(shards, "DTensor")}: the shapes and statistics are those of one rank's shard.`;
    if (shards > 0) summary.warnings.push({ code: "shards_only", message });
    return summary;
  } finally {
    close();
  }
}

interface Contents extends Pick<Run, "warnings" | "release" | "close"> {
  readonly format: FileSummary["format"];
  readonly items: readonly [name: string, load: () => SavedValue][];
}

async function openItems(input: Input, signal: AbortSignal | undefined): Promise<Contents> {
  if (input.kind === "file" && !isIndex(input)) {
    const file = openTensorFile(input);
    return { ...file, warnings: [], items: flatten(file.value, "").map(([name, value]) => [name, () => value]) };
  }
  const run = await readRun(input, "input", signal);
  const isFolder = input.kind === "folder";
  return {
    ...run,
    format: isFolder ? "folder" : "checkpoint",
    items: run.entries.map(({ name, label, load }) => [isFolder ? label : name, () => load().value]),
  };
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
