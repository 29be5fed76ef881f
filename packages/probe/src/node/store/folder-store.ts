import { lstatSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileError } from "@diag/calls";
import { diskFolder, makeFolder, removeEmptyFolder, removeOwnFiles, writeWhole } from "@diag/io/node";
import { sourceStore } from "../../formats/run/source-store.ts";
import type { Store } from "../../model/store.ts";

/** A run in a folder on this machine, which need not exist yet. */
export function folderStore(root: string, gunzips = false): Store {
  return {
    ...sourceStore(diskFolder(root), gunzips),
    write: (path, content) => writeWhole(join(root, path), content),
    async append(path, content) {
      const file = join(root, path);
      await makeFolder(dirname(file))
        .then(() => appendFile(file, content))
        .catch((error: unknown) => Promise.reject(fileError(file, error)));
    },
    remove: async (path) => removeOwnFiles(join(root, dirname(path)), [basename(path)]),
    removeFolder: async (folder) => removeEmptyFolder(join(root, folder)),
    isLink: (path) => lstatSync(join(root, path), { throwIfNoEntry: false })?.isSymbolicLink() === true,
  };
}
