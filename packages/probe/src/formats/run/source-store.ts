import { DiagError, isDiagError } from "@diag/calls";
import { bytesOf, type Entry, entryAt, type Folder, fileAt, readRange, type Source } from "@diag/io";
import type { ReadableStore, StoredFile } from "../../model/store.ts";

/** Reads a run in a folder of any kind. With `gunzips`, a file `NAME.gz` stands in for `NAME`. */
export function sourceStore(root: Folder, gunzips: boolean): ReadableStore {
  const entriesOf = (folder: string): Entry[] => {
    const found = entryAt(root, folder);
    // Hidden names are drafts that a writer has not finished.
    const all = found?.kind === "folder" ? found.list().filter(({ name }) => !name.startsWith(".")) : [];
    return gunzips ? all : all.map((entry) => ({ ...entry, name: storedName(entry) }));
  };
  const sourceAt = (path: string): Source => {
    const source = fileAt(root, path);
    if (gunzips || !isPacked(source)) return source;
    throw new DiagError("not_found", `${source.path.slice(0, -".gz".length)}: no such file, only a gzipped one`);
  };
  return {
    location: root.path,
    name: root.name,
    async list(folder) {
      const entries = entriesOf(folder);
      const namesBut = (kind: Entry["kind"]): string[] =>
        entries.filter((one) => one.kind !== kind).map(({ name }) => name);
      return { files: namesBut("folder"), folders: namesBut("file") };
    },
    async sizes(folder) {
      const found = new Map<string, StoredFile>();
      for (const entry of entriesOf(folder)) {
        try {
          if (entry.kind === "file") found.set(entry.name, { bytes: entry.stat().size });
        } catch (error) {
          // An encoder may remove a file between the listing and now.
          if (!isDiagError(error)) throw error;
        }
      }
      return found;
    },
    async read(path, maxBytes = 2 ** 31 - 1, spare?) {
      const source = sourceAt(path);
      // A raw tensor may begin with gzip's magic by chance, so here only the name counts.
      return isPacked(source) ? bytesOf(source, maxBytes) : storedBytesOf(source, maxBytes, spare);
    },
    fileOf(path) {
      const source = entryAt(root, path);
      return source?.kind === "file" && !isPacked(source) && source.place && "file" in source.place
        ? source.place.file
        : undefined;
    },
  };
}

function storedName({ path }: Entry): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function isPacked(source: Source): boolean {
  return storedName(source) !== source.name;
}

function storedBytesOf(source: Source, maxBytes: number, spare: Uint8Array | undefined): Uint8Array {
  const stored = source.openStored();
  try {
    if (spare && stored.size <= Math.min(maxBytes, spare.length)) {
      stored.read(spare.subarray(0, stored.size), 0);
      return spare.subarray(0, stored.size);
    }
    if (stored.size <= maxBytes) return readRange(stored, 0, stored.size, "the file");
    throw new DiagError("too_large", `${source.path}: has ${stored.size} bytes, and the limit is ${maxBytes}`);
  } finally {
    stored.close();
  }
}
