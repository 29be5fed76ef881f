import type { Entry, Folder } from "@diag/io";
import type { Contents } from "./reading.ts";

/** Hidden entries are left out: macOS puts a "._" file beside each real one, and our own drafts are hidden too. */
export function contentsOf(folder: Folder, listed: readonly Entry[] = folder.list()): Contents {
  const entries = listed.filter(({ name }) => !name.startsWith("."));
  return {
    folder,
    files: entries.filter((entry) => entry.kind === "file"),
    names: [...new Set(entries.flatMap(({ kind, name }) => (kind === "folder" ? [] : name)))],
    hasFolders: entries.some(({ kind }) => kind === "folder"),
  };
}

/** Sorts "dispatch_2" before "dispatch_10". */
export function inNumberOrder<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  const keyed = items.map((item) => ({
    item,
    key: nameOf(item).replace(/\d+/g, (digits) => digits.padStart(20, "0")),
  }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}
