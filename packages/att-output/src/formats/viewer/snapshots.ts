// A viewer directory holds copies of the source files. snapshots.json is a tree of path parts whose leaves name them.
// Source: https://github.com/ROCm/rocm-systems/blob/03574dc255c1a5ad38ebf55c464c12ed9e147f46/projects/rocprofiler-sdk/source/lib/att-tool/code.cpp
import { type Folder, fileAt, type Source } from "@diag/io";
import { isJsonObject, type JsonValue } from "../../model/json-value.ts";
import { readLossless } from "../json/scanner.ts";

export const SNAPSHOTS_NAME = "snapshots.json";

/** The keys that lead to a path's leaf in snapshots.json. */
export function pathParts(path: string): string[] {
  return [...(path.startsWith("/") ? ["/"] : []), ...path.split("/").filter((part) => part !== "" && part !== ".")];
}

/** The name of each source's copy, by its path. */
export function readSnapshotNames(dir: Folder): Map<string, string> {
  const names = new Map<string, string>();
  const visit = (node: JsonValue, parts: readonly string[]): void => {
    if (typeof node === "string") names.set(parts.join("/").replace(/^\/\//, "/"), node);
    else if (isJsonObject(node)) for (const [part, child] of node) visit(child, [...parts, part]);
  };
  if (dir.get(SNAPSHOTS_NAME)) visit(readLossless(fileAt(dir, SNAPSHOTS_NAME)), []);
  return names;
}

/** A copy, if it lies in that directory: on a disk, a link could lead anywhere. */
export function snapshotFile(dir: Folder, name: string): Source | undefined {
  const entry = /^source_[^/\\]{0,248}$/.test(name) ? dir.get(name) : undefined;
  return entry?.kind === "file" && (!dir.place || entry.identity().startsWith(dir.identity())) ? entry : undefined;
}

/** Gives a function that finds the copy of a source in a viewer directory, however its path is spelled. */
export function snapshotFinder(dir: Folder, names: ReadonlyMap<string, string>): (path: string) => Source | undefined {
  const byPath = new Map([...names].map(([path, name]) => [normalised(path), name]));
  return (path) => snapshotFile(dir, byPath.get(normalised(path)) ?? "");
}

function normalised(path: string): string {
  const kept: string[] = [];
  for (const part of pathParts(path)) {
    if (part !== ".." || (kept.at(-1) ?? "..") === "..") kept.push(part);
    else if (kept.at(-1) !== "/") kept.pop();
  }
  return kept.join("/");
}
