import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join, sep } from "node:path";
import { DiagError, fileError, mapLimited, systemCode } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { parseDumpName } from "./file-names.ts";

const MAX_FOLDER_DEPTH = 8;
const MAX_FILES = 1_000_000;
const CONCURRENT_STATS = 32;

export interface FoundFile {
  readonly path: string;
  readonly rank: number;
  readonly sizeBytes: number;
  /** Whether the user named this very file, rather than its folder. */
  readonly named: boolean;
}

export interface SkippedPath {
  readonly path: string;
  /** Names the path and the cause. */
  readonly message: string;
}

export interface FoundFiles {
  readonly files: readonly FoundFile[];
  /** Files that the user named, and whose names hold no rank. */
  readonly withoutRank: readonly string[];
  /** Folders and links that could not be searched. */
  readonly skipped: readonly SkippedPath[];
}

/** The files that may be dumps, each once, sorted by path. `prefix` must occur in the names of those in folders. */
export async function findFiles(paths: readonly string[], prefix = "", signal?: AbortSignal): Promise<FoundFiles> {
  const byRealPath = new Map<string, FoundFile>();
  const withoutRank: string[] = [];
  const skipped: SkippedPath[] = [];
  const walked = new Set<string>();

  const walk = async (folder: string, realFolder: string, depth: number): Promise<void> => {
    signal?.throwIfAborted();
    if (walked.has(realFolder)) return;
    if (depth > MAX_FOLDER_DEPTH) {
      skipped.push({ path: folder, message: `${folder}: lies more than ${MAX_FOLDER_DEPTH} folders deep` });
      return;
    }
    walked.add(realFolder);
    const children = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      if (depth === 0) throw fileError(folder, error);
      skipped.push({ path: folder, message: `${folder}: cannot be listed (${systemCode(error)})` });
      return [];
    });
    const visible = children.filter(({ name }) => !name.startsWith("."));
    const folders = visible.filter((child) => child.isDirectory()).map(({ name }) => name);
    await mapLimited(visible, CONCURRENT_STATS, async (child) => {
      const rank = child.name.includes(prefix) ? rankAfter(prefix, child.name) : undefined;
      if (child.isDirectory() || (rank === undefined && !child.isSymbolicLink())) return;
      const path = join(folder, child.name);
      const stats = await stat(path).catch(() => undefined);
      if (!stats) skipped.push({ path, message: `${path}: is a link that leads nowhere` });
      if (stats?.isDirectory()) folders.push(child.name);
      const key = join(realFolder, child.name);
      // Reading a pipe would block.
      if (rank === undefined || !stats?.isFile() || byRealPath.has(key)) return;
      byRealPath.set(key, { path, rank, sizeBytes: stats.size, named: false });
    });
    if (byRealPath.size > MAX_FILES) throw new DiagError("too_large", `${folder}: more than ${MAX_FILES} files`);
    for (const name of folders.sort()) {
      const real = await realpath(join(folder, name)).catch(() => join(realFolder, name));
      // A link to a folder above would bring in all that lies beside the dumps.
      if (!realFolder.startsWith(join(real, sep))) await walk(join(folder, name), real, depth + 1);
    }
  };

  for (const path of [...paths].sort()) {
    const stats = await statPath(path);
    const rank = rankAfter(prefix, basename(path));
    if (stats.isDirectory()) await walk(path, await realpath(path), 0);
    else if (!stats.isFile()) throw new DiagError("not_a_file", `${path}: is neither a file nor a folder`);
    else if (rank === undefined) withoutRank.push(path);
    else if (basename(path).includes(prefix)) {
      const key = join(await realpath(join(path, "..")), basename(path));
      byRealPath.set(key, { path, rank, sizeBytes: stats.size, named: true });
    }
  }
  const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);
  return { files: [...byRealPath.values()].sort(byPath), withoutRank, skipped: skipped.sort(byPath) };
}

/** PyTorch puts nothing between the prefix and the rank, so only the prefix can tell them apart when it ends in a digit. */
function rankAfter(prefix: string, name: string): number | undefined {
  const at = name.indexOf(prefix);
  return parseDumpName(at < 0 ? name : name.slice(at + prefix.length)).rank;
}
