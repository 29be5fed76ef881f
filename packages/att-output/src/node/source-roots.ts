// Debug information can name any path at all, so a source file is only read from a folder that the user allowed.
import { realpathSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { DiagError, fileError } from "@diag/calls";
import type { Source } from "@diag/io";
import { diskSource } from "@diag/io/node";
import { pathParts } from "../formats/viewer/snapshots.ts";

export type SourceFinder = (path: string) => Source | undefined;

/** Finds source files inside `roots`. A tree that was built elsewhere is found by its paths' ends. */
export function sourceFinder(roots: readonly string[]): SourceFinder {
  const realRoots = roots.map(realFolder);
  const isAllowed = (file: string): boolean => realRoots.some((root) => file.startsWith(join(root, sep)));
  return (path) => {
    const parts = pathParts(path);
    const moved = parts.flatMap((_, first) => realRoots.map((root) => join(root, ...parts.slice(first))));
    const found = [resolve(path), ...moved].map(realFile).find((file) => file !== undefined && isAllowed(file));
    return found === undefined ? undefined : diskSource(found);
  };
}

function realFolder(root: string): string {
  try {
    if (statSync(root).isDirectory()) return realpathSync(root);
  } catch (error) {
    throw fileError(root, error);
  }
  throw new DiagError("not_a_folder", `${root}: a source root must be a folder`);
}

function realFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}
