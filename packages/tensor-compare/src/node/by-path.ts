// The public functions that read, as Node has them: each opens its paths, and calls the portable one.

import { dirname, resolve } from "node:path";
import { isDiagError, type TaskOptions, validate } from "@diag/calls";
import type { Folder, Input } from "@diag/io";
import { diskFolder, diskInput, diskSource, inputAt } from "@diag/io/node";
import type { Tensor } from "@diag/tensor-files";
import { isIndex } from "../formats/checkpoint-index.ts";
import { locateDumps } from "../formats/find-dumps.ts";
import { mergeComparisons as mergeInputs } from "../merge-comparisons.ts";
import type { Comparison } from "../model/comparison.ts";
import type { FileSummary } from "../model/file-summary.ts";
import type { CompareOptions } from "../model/options/compare-options.ts";
import { optionsSchema } from "../model/options/compare-options.ts";
import type { TensorLike } from "../model/tensor-like.ts";
import { readTensors as readSource } from "../read-tensors.ts";
import { type Machine, runComparison } from "../run-comparison.ts";
import { summarizeFile as summarizeInput } from "../summarize-file.ts";

/** A folder of dumps, a tensor file, a checkpoint's index, an archive, `-`, or tensors by name in execution order. */
export type RunInput = string | Readonly<Record<string, TensorLike>> | ReadonlyMap<string, TensorLike>;

const THIS_MACHINE: Machine = {
  // That module holds the worker's code, which a small comparison need not load.
  compareInWorkers: async (...job) => (await import("./workers/compare-in-workers.ts")).compareInWorkers(...job),
  absolutePath: resolve,
  inputAt(path) {
    try {
      return diskInput(path);
    } catch (error) {
      if (isDiagError(error)) return undefined;
      throw error;
    }
  },
};

/**
 * Compares two runs tensor by tensor, finds the first that diverges, and says what happened to it. Each run is
 * a folder of dumps, a tensor file, a checkpoint, or tensors in memory. Tensors are streamed, never loaded whole.
 *
 * A damaged file fails only its own tensor. The call rejects, with a `code`, if an option is wrong or a run has
 * nothing to read: `invalid_option`, `not_found`, `no_dumps`, `ambiguous_folder`, `wrong_format` and the like.
 *
 * @example
 * const { exitCode, firstDivergent } = await compareDumps("dumps/tp1", "dumps/tp2", { threshold: 1e-4 });
 * if (firstDivergent) console.log(firstDivergent.name, firstDivergent.diagnosis?.description);
 */
export async function compareDumps(
  baseline: RunInput,
  target: RunInput,
  options: CompareOptions = {},
): Promise<Comparison> {
  const valid = validate(optionsSchema, options, "compareDumps", "invalid_option");
  const { noiseFrom, overrideConfig, tokenizer } = valid;
  const inputs = {
    baseline: typeof baseline === "string" ? await runAt(baseline, valid) : baseline,
    target: typeof target === "string" ? await runAt(target, valid) : target,
    noiseFrom: noiseFrom === undefined ? undefined : await runAt(noiseFrom, valid),
    overrideConfig: overrideConfig === undefined ? undefined : await inputAt(overrideConfig, valid),
    // One that is not there costs only the text of the tokens, and a warning.
    tokenizer:
      tokenizer === "-" ? await inputAt(tokenizer, valid) : tokenizer ? THIS_MACHINE.inputAt(tokenizer) : undefined,
  };
  return runComparison(inputs, valid, THIS_MACHINE);
}

/**
 * Joins the parts of a comparison that was run with `shard` into what one whole run gives. Each part is a result,
 * or the path of its JSON, or of a folder or archive of such files. The dumps are not read again. Rejects with
 * `missing_part` or `foreign_part` unless there is exactly one of each, all from the same files and options.
 *
 * @example
 * const whole = await mergeComparisons(["part-1.json", "part-2.json"]);
 */
export async function mergeComparisons(
  parts: readonly (string | Comparison)[],
  options: TaskOptions = {},
): Promise<Comparison> {
  const opened: (Input | Comparison)[] = [];
  for (const part of parts) opened.push(typeof part === "string" ? await inputAt(part, options) : part);
  return mergeInputs(opened, options);
}

/**
 * Lists what a torch.save, safetensors, npy or npz file holds, or a checkpoint, folder or archive of them, with
 * statistics of each tensor. Rejects with `wrong_format`, `truncated`, `empty_file` or `unsupported` if it is unusable.
 *
 * @example
 * const { tensors } = await summarizeFile("model.safetensors");
 */
export async function summarizeFile(path: string, options: TaskOptions = {}): Promise<FileSummary> {
  return summarizeInput(await runAt(path, options), options);
}

/**
 * Loads every tensor of a torch.save, safetensors, npy or npz file into memory, by the keys that lead to it.
 * A bare tensor has the name "", and that of a dump "value". No code from the file is run.
 *
 * @example
 * const expected = readTensors("golden.safetensors").get("logits");
 */
export function readTensors(path: string): Map<string, Tensor> {
  return readSource(diskSource(path));
}

/**
 * `dir` if it holds dumps, else its only subfolder that does. Throws `no_dumps` if none does, and
 * `ambiguous_folder` if several do.
 *
 * @example
 * findDumpFolder("dumps"); // "dumps/dump_20260101_120000"
 */
export function findDumpFolder(dir: string): string {
  return locateDumps(diskFolder(dir)).folder.path;
}

async function runAt(path: string, task: TaskOptions): Promise<Input & { readonly folder?: Folder }> {
  const input = await inputAt(path, task);
  return input.kind === "file" && isIndex(input) ? { ...input, folder: diskFolder(dirname(path)) } : input;
}
