import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { DiagError, fileError } from "@diag/calls";
import { listSome } from "@diag/terminal";

const TENSOR_FILE = /\.(pt|pth|safetensors|npy|npz)$|^pytorch_model.*\.bin$/i;
// Other files that usually hold tensors. Transformers' training_args.bin holds none.
const FOREIGN_FILE =
  /(?<!^training_args)\.(bin|ckpt|gguf|distcp|h5|hdf5|onnx|msgpack|pkl)$|\.(pt|pth|safetensors|npy|npz)\.\w+$/i;
export const INDEX_FILE = /\.(safetensors|bin)\.index\.json$/;
export const PROCESS_FOLDER = /^TP(\d+)_PP(\d+)_Rank(\d+)_pid\d+$/;
// Links can form a circle, and no trainer nests its output deeper.
const MAX_DEPTH = 4;

export interface Listing {
  readonly dir: string;
  /** Tensor files, sorted. */
  readonly files: string[];
  readonly indexes: string[];
  readonly folders: string[];
  /** Files that look as if they hold tensors, but are not read. */
  readonly foreign: string[];
}

export function listFolder(dir: string): Listing {
  const listing: Listing = { dir, files: [], indexes: [], folders: [], foreign: [] };
  try {
    for (const item of readdirSync(dir, { withFileTypes: true })) {
      // macOS leaves a `._` twin beside each file on foreign file systems.
      if (item.name.startsWith("._")) continue;
      const target = item.isSymbolicLink() ? statSync(join(dir, item.name), { throwIfNoEntry: false }) : item;
      if (target?.isDirectory()) listing.folders.push(item.name);
      else if (TENSOR_FILE.test(item.name)) listing.files.push(item.name);
      else if (INDEX_FILE.test(item.name)) listing.indexes.push(item.name);
      else if (FOREIGN_FILE.test(item.name)) listing.foreign.push(item.name);
    }
  } catch (error) {
    throw fileError(dir, error);
  }
  for (const names of [listing.files, listing.indexes, listing.folders, listing.foreign]) names.sort();
  return listing;
}

/** The listing of `dir` if it holds dumps, else that of its only subfolder that does. */
export function locateDumps(dir: string): Listing {
  const top = listFolder(dir);
  if (holdsDumps(top)) return top;
  const [only, ...others] = subfoldersWithDumps(top);
  if (!only)
    throw new DiagError("no_dumps", `${dir}: no .pt, .safetensors, .npy or .npz files, here or one folder down`);
  if (others.length === 0) return only;
  const names = listSome([only, ...others].map((listing) => listing.dir));
  throw new DiagError("ambiguous_folder", `${dir}: several subfolders hold dumps (${names}); name one of them`);
}

/** Whether a folder has tensor files at any depth, or may have: one that cannot be listed counts. */
export function mayHoldTensors(dir: string, depth = MAX_DEPTH): boolean {
  try {
    const listing = listFolder(dir);
    const isDeeper = (folder: string): boolean => depth > 0 && mayHoldTensors(join(dir, folder), depth - 1);
    return holdsDumps(listing) || listing.foreign.length > 0 || listing.folders.some(isDeeper);
  } catch {
    return basename(dir) !== "lost+found";
  }
}

function subfoldersWithDumps({ dir, folders }: Listing): Listing[] {
  const listings = folders.flatMap((folder) => {
    try {
      return [listFolder(join(dir, folder))];
    } catch {
      // Such as lost+found, which only root may list.
      return [];
    }
  });
  return listings.filter(holdsDumps);
}

function holdsDumps({ files, indexes, folders }: Listing): boolean {
  return files.length + indexes.length > 0 || folders.some((folder) => PROCESS_FOLDER.test(folder));
}
