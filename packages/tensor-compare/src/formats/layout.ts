import { DiagError } from "@diag/calls";
import type { Folder, Format, Source } from "@diag/io";
import { FILE_FORMATS } from "@diag/tensor-files";
import type { Run } from "../model/run.ts";

/** What lies directly in a folder. */
export interface Listing {
  readonly folder: Folder;
  readonly files: readonly Source[];
  readonly folders: readonly Folder[];
}

/** A way to spread one run over files. `recognise` knows the file or folder that marks it. */
export interface Layout extends Format {
  /** `undefined` if the folder is not laid out in this way after all. */
  read(listing: Listing): Run | undefined;
}

export function listFolder(folder: Folder): Listing {
  // macOS leaves a `._` twin beside each file on foreign file systems.
  const entries = folder.list().filter(({ name }) => !name.startsWith("._"));
  return {
    folder,
    files: entries.flatMap((entry) => {
      if (entry.kind !== "unreadable") return entry.kind === "file" ? entry : [];
      return lostFile(entry, new DiagError("not_found", `${entry.path}: ${entry.reason}`));
    }),
    folders: entries.filter((entry) => entry.kind === "folder"),
  };
}

/** Stands for a file that should be there, so that its tensors fail by name. */
export function lostFile({ name, path }: Pick<Source, "name" | "path">, error: DiagError): Source {
  const fail = (): never => {
    throw error;
  };
  return { kind: "file", name, path, openStored: fail, stat: fail, identity: fail };
}

export function isTensorFileName({ name }: Pick<Source, "name">): boolean {
  return FILE_FORMATS.some(({ fileNames }) => fileNames.test(name));
}
