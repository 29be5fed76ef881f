import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { DiagError, fileError } from "@diag/errors";
import { statPath } from "@diag/files";
import { mapLimited } from "@diag/tasks";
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

export interface FoundFiles {
  readonly files: readonly FoundFile[];
  /** Files that the user named, and whose names hold no rank. */
  readonly withoutRank: readonly string[];
}

/** The files that may be dumps, each once, sorted by path. `prefix` must occur in the names of those in folders. */
export async function findFiles(paths: readonly string[], prefix = "", signal?: AbortSignal): Promise<FoundFiles> {
  const byRealPath = new Map<string, FoundFile>();
  const withoutRank: string[] = [];

  const walk = async (folder: string, realFolder: string, depth: number): Promise<void> => {
    signal?.throwIfAborted();
    const children = await readdir(folder, { withFileTypes: true }).catch((error: unknown) =>
      depth === 0 ? Promise.reject(fileError(folder, error)) : [],
    );
    const visible = children.filter(({ name }) => !name.startsWith("."));
    await mapLimited(visible, CONCURRENT_STATS, async (child) => {
      const rank = rankAfter(prefix, child.name);
      if (child.isDirectory() || rank === undefined || !child.name.includes(prefix)) return;
      const path = join(folder, child.name);
      // A broken link is kept, to be reported when it is read. A pipe is not: reading it would block.
      const stats = await stat(path).catch(() => undefined);
      const key = join(realFolder, child.name);
      if (stats?.isFile() === false || byRealPath.has(key)) return;
      byRealPath.set(key, { path, rank, sizeBytes: stats?.size ?? 0, named: false });
    });
    if (byRealPath.size > MAX_FILES) throw new DiagError("too_large", `${folder}: more than ${MAX_FILES} files`);
    if (depth === MAX_FOLDER_DEPTH) return;
    for (const { name } of visible.filter((child) => child.isDirectory())) {
      await walk(join(folder, name), join(realFolder, name), depth + 1);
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
  return { files: [...byRealPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), withoutRank };
}

/** PyTorch puts nothing between the prefix and the rank, so only the prefix can tell them apart when it ends in a digit. */
function rankAfter(prefix: string, name: string): number | undefined {
  const at = name.indexOf(prefix);
  return parseDumpName(at < 0 ? name : name.slice(at + prefix.length)).rank;
}
