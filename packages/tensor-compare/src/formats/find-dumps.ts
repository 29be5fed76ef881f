// Other files that usually hold tensors. Transformers' training_args.bin holds none.

import { DiagError, isDiagError, type Warning } from "@diag/calls";
import { type Folder, glimpseOf, type Input, joinPath, walk } from "@diag/io";
import { listSome } from "@diag/terminal";
import type { Run } from "../model/run.ts";
import { isTensorFileName, type Listing, listFolder } from "./layout.ts";
import { isRawFile } from "./raw-file.ts";
import { FOLDER_LAYOUTS } from "./table.ts";

const FOREIGN_FILE =
  /(?<!^training_args)\.(bin|ckpt|gguf|distcp|h5|hdf5|onnx|msgpack|pkl)$|\.(pt|pth|safetensors|npy|npz)\.\w+$/i;

// A Hugging Face cache keeps its weights in hub/models--NAME/snapshots/REVISION.
const MAX_DEPTH = 4;

/** The listing of `folder` if it holds dumps, else that of the only folder that does at the nearest level below. */
export function locateDumps(folder: Folder): Listing {
  const top = listFolder(folder);
  if (holdsDumps(top)) return top;
  let level = [top];
  for (let depth = 0; depth < MAX_DEPTH && !level.some(holdsDumps); depth++)
    level = level.flatMap(({ folders }) => folders.flatMap(listIfAllowed));
  const [only, ...others] = level.filter(holdsDumps);
  if (!only)
    throw new DiagError(
      "no_dumps",
      `${folder.path}: no .pt, .safetensors, .gguf, .npy or .npz files, here or up to ${MAX_DEPTH} folders down${top.files.some(isRawFile) ? "; for bare values in .bin files, give --raw" : ""}`,
    );
  if (others.length === 0) return only;
  const names = listSome([only, ...others].map((listing) => listing.folder.path));
  throw new DiagError("ambiguous_folder", `${folder.path}: several subfolders hold dumps (${names}); name one of them`);
}

/** Names what else under `root` holds tensors, or may, that is no part of the run. */
export async function warnOfUnread(
  root: Folder,
  { entries, alsoRead = [] }: Run,
  signal: AbortSignal | undefined,
): Promise<Warning[]> {
  const { listings, skipped, archives } = await walk([root], { signal });
  const read = new Set([...entries.map(({ source }) => source?.path), ...alsoRead]);
  const candidates = listings.flatMap(({ files }) => files.filter(({ path }) => !read.has(path)));
  const prefix = joinPath(root.path, "");
  const unread = [
    ...candidates.filter((file) => isTensorFileName(file) || FOREIGN_FILE.test(file.name)),
    ...archives,
    ...skipped,
  ]
    .filter(({ path }) => !read.has(path) && !path.endsWith("/lost+found"))
    .map(({ path }) => (path.startsWith(prefix) ? path.slice(prefix.length) : path));
  const message = `Not read in ${root.path}: ${listSome([...new Set(unread)])}.`;
  return unread.length > 0 ? [{ code: "files_ignored", message }] : [];
}

function listIfAllowed(folder: Folder): Listing[] {
  try {
    return [listFolder(folder)];
  } catch (error) {
    if (isDiagError(error)) return [];
    throw error;
  }
}

function holdsDumps({ files, folders }: Listing): boolean {
  const isMarker = (input: Input): boolean => FOLDER_LAYOUTS.some((row) => row.recognise(glimpseOf(input)));
  return files.some(isTensorFileName) || [...files, ...folders].some(isMarker);
}
