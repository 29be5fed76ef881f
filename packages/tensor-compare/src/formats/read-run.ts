import { DiagError } from "@diag/calls";
import type { Folder, Input, Source } from "@diag/io";
import { storeTensor } from "@diag/tensor-files";
import type { Config } from "../model/options/compare-options.ts";
import { type Entry, type NamedTensors, NO_META, type Run } from "../model/run.ts";
import { type TensorLike, toTensor } from "../model/tensor-like.ts";
import { isIndex, readCheckpoint } from "./checkpoint-index.ts";
import { locateDumps, warnOfUnread } from "./find-dumps.ts";
import { listFolder } from "./layout.ts";
import { readPlainFolder, readSingleFile } from "./plain-files.ts";
import { isRawFile, readRawFiles } from "./raw-file.ts";
import { FOLDER_LAYOUTS } from "./table.ts";

/** One side, with any archive opened. An index that was named by its path comes with the folder of its shards. */
export type RunSource = Folder | (Source & { readonly folder?: Folder }) | NamedTensors;

export function isInput(given: unknown): given is Input {
  return (
    typeof given === "object" && given !== null && "kind" in given && (given.kind === "file" || given.kind === "folder")
  );
}

/** Lists what one side holds. Throws if nothing there can be used. */
export async function readRun(
  input: RunSource,
  subject: string,
  signal?: AbortSignal,
  raw?: Config["raw"],
): Promise<Run> {
  const bare = raw && isInput(input) ? await readRaw(input, raw, signal) : undefined;
  if (bare) return bare;
  const run = !isInput(input)
    ? readMemory(input, subject)
    : input.kind === "file"
      ? readFile(input)
      : await readFolder(input, signal);
  if (run.entries.length === 0) throw new DiagError("no_dumps", `${run.path}: holds no tensors`);
  return run;
}

async function readRaw(
  input: Input,
  raw: NonNullable<Config["raw"]>,
  signal: AbortSignal | undefined,
): Promise<Run | undefined> {
  if (input.kind === "file")
    return isRawFile(input) ? readRawFiles(input.path, [input], raw, "single_file") : undefined;
  const files = listFolder(input).files.filter(isRawFile);
  const run = files.length > 0 ? readRawFiles(input.path, files, raw, "plain_files") : undefined;
  return run && { ...run, warnings: await warnOfUnread(input, run, signal) };
}

function readFile(source: Source & { readonly folder?: Folder }): Run {
  if (!isIndex(source)) return readSingleFile(source);
  if (source.folder) return readCheckpoint(source, source.folder);
  throw new DiagError("not_a_folder", `${source.path}: is only an index; give the folder that holds it and its shards`);
}

async function readFolder(folder: Folder, signal: AbortSignal | undefined): Promise<Run> {
  // Listed once, though it is searched twice: it may hold a hundred thousand files.
  const entries = folder.list();
  const root = { ...folder, list: () => entries };
  const listing = locateDumps(root);
  const run =
    FOLDER_LAYOUTS.reduce<Run | undefined>((found, row) => found ?? row.read(listing), undefined) ??
    readPlainFolder(listing);
  return { ...run, warnings: await warnOfUnread(root, run, signal) };
}

function readMemory(tensors: NamedTensors, subject: string): Run {
  if (typeof tensors !== "object" || tensors === null) {
    throw new DiagError("invalid_option", `the ${subject} must be a path, a source, or tensors by name`);
  }
  const named: [string, TensorLike][] = Symbol.iterator in tensors ? [...tensors] : Object.entries(tensors);
  const entries = named.map(([name, tensor], index): Entry => {
    const value = storeTensor(toTensor(tensor, `${subject} "${name}"`), `${subject} "${name}"`);
    return { name, tags: new Map(), step: 0, rank: 0, index, label: name, load: () => ({ value, meta: NO_META }) };
  });
  return {
    path: `(${subject} in memory)`,
    layout: "memory",
    entries,
    ordered: true,
    warnings: [],
    release: () => undefined,
    close: () => undefined,
  };
}
