import { dirname, join, normalize, relative } from "node:path";
import { DiagError } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { storeTensor, type Tensor } from "@diag/tensor-files";
import { listSome } from "@diag/terminal";
import { type Entry, NO_META, type Run } from "../model/run.ts";
import { isDumperFile, readDumperFolder } from "./dumper-folder.ts";
import { INDEX_FILE, type Listing, listFolder, locateDumps, mayHoldTensors, PROCESS_FOLDER } from "./find-dumps.ts";
import { PASS_FILE, readHookFolders } from "./hook-folder.ts";
import { readCheckpoint, readPlainFolder, readSingleFile } from "./plain-files.ts";

/** A folder of dumps, a tensor file, a checkpoint's index, or tensors by name in execution order. */
export type RunInput = string | Readonly<Record<string, Tensor>> | ReadonlyMap<string, Tensor>;

/** Lists what one side holds. Throws if nothing there can be used. */
export async function readRun(input: RunInput, subject: string): Promise<Run> {
  const run = typeof input === "string" ? await readPath(input) : readMemory(input, subject);
  if (run.entries.length === 0) throw new DiagError("no_dumps", `${run.path}: holds no tensors`);
  return run;
}

async function readPath(path: string): Promise<Run> {
  if ((await statPath(path)).isDirectory()) return withUnread(await readFolder(locateDumps(path)), path);
  return INDEX_FILE.test(path) ? readCheckpoint(path) : readSingleFile(path);
}

async function readFolder(listing: Listing): Promise<Run> {
  const { dir, files, indexes, folders } = listing;
  if (files.some(isDumperFile)) return readDumperFolder(dir, files);
  const processes = folders.filter((folder) => PROCESS_FOLDER.test(folder));
  if (processes.length > 0) return readHookFolders(dir, processes);
  if (files.length > 0 && files.every((name) => PASS_FILE.test(name))) return readHookFolders(dir, [""]);

  // Where a model ships in both formats, the safetensors index sorts first.
  const index = indexes.length === 1 || indexes[0] === "model.safetensors.index.json" ? indexes[0] : undefined;
  const run = index === undefined ? readPlainFolder(dir, files) : await readCheckpoint(join(dir, index));
  return { ...run, path: dir };
}

/** Names what else under `root` holds tensors. */
function withUnread(run: Run, root: string): Run {
  const read = new Set(run.entries.map(({ path = "" }) => normalize(path)));
  const used = new Set([...read].map((path) => dirname(path)));
  const unreadIn = (dir: string): string[] => {
    const { files, foreign, folders } = listFolder(dir);
    const inside = folders.map((name) => join(dir, name));
    return [
      ...[...files, ...foreign].map((name) => join(dir, name)).filter((path) => !read.has(path)),
      ...inside.flatMap((path) =>
        used.has(path) || path === run.path ? unreadIn(path) : mayHoldTensors(path) ? path : [],
      ),
    ];
  };
  const unread = unreadIn(root).map((path) => relative(root, path));
  const message = `Not read in ${root}: ${listSome(unread)}.`;
  return unread.length > 0 ? { ...run, warnings: [{ code: "files_ignored", message }] } : run;
}

function readMemory(tensors: Exclude<RunInput, string>, subject: string): Run {
  if (typeof tensors !== "object" || tensors === null) {
    throw new DiagError("invalid_option", `the ${subject} must be a path, or tensors by name`);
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
  };
}
