import { DiagError } from "@diag/calls";
import type { Folder, Input, Source } from "@diag/io";
import { storeTensor, type Tensor } from "@diag/tensor-files";
import { type Entry, type NamedTensors, NO_META, type Run } from "../model/run.ts";
import { isIndex, readCheckpoint } from "./checkpoint-index.ts";
import { locateDumps, warnOfUnread } from "./find-dumps.ts";
import { readPlainFolder, readSingleFile } from "./plain-files.ts";
import { FOLDER_LAYOUTS } from "./table.ts";

/** One side, with any archive opened. An index that was named by its path comes with the folder of its shards. */
export type RunSource = Folder | (Source & { readonly folder?: Folder }) | NamedTensors;

export function isInput(given: unknown): given is Input {
  return (
    typeof given === "object" && given !== null && "kind" in given && (given.kind === "file" || given.kind === "folder")
  );
}

/** Lists what one side holds. Throws if nothing there can be used. */
export async function readRun(input: RunSource, subject: string, signal?: AbortSignal): Promise<Run> {
  const run = !isInput(input)
    ? readMemory(input, subject)
    : input.kind === "file"
      ? readFile(input)
      : await readFolder(input, signal);
  if (run.entries.length === 0) throw new DiagError("no_dumps", `${run.path}: holds no tensors`);
  return run;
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
  const named: [string, Tensor][] = Symbol.iterator in tensors ? [...tensors] : Object.entries(tensors);
  const entries = named.map(([name, tensor], index): Entry => {
    const value = storeTensor(tensor, `${subject} "${name}"`);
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
