// Debug information can name any path at all, so a source file is only read from a folder that the user allowed,
// or from the copies in a viewer directory: snapshots.json is a tree of path parts whose leaves name those copies.
import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, join, posix, resolve, sep } from "node:path";
import { DiagError, fileError } from "@diag/calls";
import { parseLossless } from "../json/scanner.ts";
import { isJsonObject, type JsonValue } from "../json/value.ts";
import type { CodeRow } from "../model/code-index.ts";
import { framesOf, parseFrame } from "../model/source-chain.ts";
import { WholeFileReader } from "./file-bytes.ts";

export const SNAPSHOTS_NAME = "snapshots.json";

/** The source files that the instructions name, in order of first mention. */
export function mentionedSources(rows: readonly CodeRow[]): string[] {
  const sources = new Set(rows.flatMap(({ kind, source }) => (kind === "instruction" ? [source] : [])));
  return [...new Set([...sources].flatMap(framesOf).flatMap((frame) => parseFrame(frame)?.path ?? []))];
}

export function resolveRoots(roots: readonly string[]): string[] {
  return roots.map((root) => {
    try {
      if (statSync(root).isDirectory()) return realpathSync(root);
    } catch (error) {
      throw fileError(root, error);
    }
    throw new DiagError("not_a_folder", `${root}: a source root must be a folder`);
  });
}

/** Finds a source file inside one of the resolved `roots`. A tree that was built elsewhere is found by its path's end. */
export function findSource(path: string, roots: readonly string[]): string | undefined {
  const parts = pathParts(path);
  const moved = parts.flatMap((_, first) => roots.map((root) => join(root, ...parts.slice(first))));
  const isAllowed = (file: string): boolean => roots.some((root) => file.startsWith(join(root, sep)));
  return [resolve(path), ...moved].map(realFile).find((file) => file !== undefined && isAllowed(file));
}

/** The keys that lead to a path's leaf in snapshots.json. */
export function pathParts(path: string): string[] {
  return [...(path.startsWith("/") ? ["/"] : []), ...path.split("/").filter((part) => part !== "" && part !== ".")];
}

/** The name of each source's copy, by its path. */
export function readSnapshotNames(dir: string): Map<string, string> {
  const path = join(dir, SNAPSHOTS_NAME);
  const names = new Map<string, string>();
  const visit = (node: JsonValue, parts: readonly string[]): void => {
    if (typeof node === "string") names.set(parts.join("/").replace(/^\/\//, "/"), node);
    else if (isJsonObject(node)) for (const [part, child] of node) visit(child, [...parts, part]);
  };
  if (existsSync(path)) visit(parseLossless(new WholeFileReader().read(path), path), []);
  return names;
}

/** The path of a copy, if it is a plain file of that directory: a link could lead anywhere. */
export function snapshotFile(dir: string, name: string): string | undefined {
  const isPlain = name === basename(name) && name.startsWith("source_") && realFile(join(dir, name)) !== undefined;
  return isPlain && lstatSync(join(dir, name)).isFile() ? join(dir, name) : undefined;
}

/** Gives a function that finds the copy of a source in a viewer directory, however its path is spelled. */
export function snapshotFinder(dir: string, names: ReadonlyMap<string, string>): (path: string) => string | undefined {
  const byPath = new Map([...names].map(([path, name]) => [posix.normalize(path), name]));
  return (path) => snapshotFile(dir, byPath.get(posix.normalize(path)) ?? "");
}

function realFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}
