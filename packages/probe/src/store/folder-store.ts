import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileError, systemCode } from "@diag/calls";
import { readBytes, removeEmptyFolder, removeOwnFiles, writeWhole } from "@diag/io/node";
import type { Store, StoredFile } from "./store.ts";

export function folderStore(root: string): Store {
  const list: Store["list"] = async (folder) => {
    const path = join(root, folder);
    const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) =>
      systemCode(error) === "ENOENT" ? [] : Promise.reject(fileError(path, error)),
    );
    // Hidden names are drafts that a writer has not finished.
    const shown = entries.filter(({ name }) => !name.startsWith("."));
    return {
      files: shown.filter((entry) => !entry.isDirectory()).map(({ name }) => name),
      folders: shown.filter((entry) => !entry.isFile()).map(({ name }) => name),
    };
  };
  return {
    location: root,
    folder: root,
    list,
    async sizes(folder) {
      const found = new Map<string, StoredFile>();
      const note = async (name: string): Promise<void> => {
        // An encoder may remove a file between the listing and now.
        const stats = await stat(join(root, folder, name)).catch(() => undefined);
        if (stats?.isFile()) found.set(name, { bytes: stats.size });
      };
      await Promise.all((await list(folder)).files.map(note));
      return found;
    },
    read: (path, maxBytes) => readBytes(join(root, path), maxBytes),
    write: (path, content) => writeWhole(join(root, path), content),
    remove: async (path) => removeOwnFiles(join(root, dirname(path)), [basename(path)]),
    removeFolder: async (folder) => removeEmptyFolder(join(root, folder)),
  };
}
