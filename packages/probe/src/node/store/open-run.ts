import { DiagError } from "@diag/calls";
import { inputAt, openPaths } from "@diag/io/node";
import { findRun, requireRun } from "../../formats/run/run.ts";
import { sourceStore } from "../../formats/run/source-store.ts";
import type { Store } from "../../model/store.ts";
import { folderStore } from "./folder-store.ts";
import { isUrl, openStore, type StoreOptions } from "./open-store.ts";
import { ShadowedStore } from "./shadowed-store.ts";

export interface ReadRun {
  readonly store: ShadowedStore;
  close(): void;
}

/** Opens a run that is to be changed. */
export async function openRun(location: string, options: StoreOptions): Promise<Store> {
  const store = await openStore(location, options);
  if (!isUrl(location) && (await inputAt(location, options)).kind !== "folder")
    throw new DiagError("not_a_folder", `${location}: is a file. A run must be unpacked to be changed`);
  return requireRun(store);
}

/** Opens a run for reading. It may be an archive, gzipped or read-only. */
export async function readRun(location: string, options: StoreOptions): Promise<ReadRun> {
  const opened = isUrl(location) ? undefined : await openPaths([location], options);
  try {
    const folder = opened && (await findRun(opened.inputs[0], options.signal));
    const base = !folder
      ? await openStore(location, options)
      : folder.place
        ? folderStore(folder.place.file, true)
        : sourceStore(folder, true);
    const store = new ShadowedStore(await requireRun(base));
    return {
      store,
      close() {
        store.close();
        opened?.close();
      },
    };
  } catch (error) {
    opened?.close();
    throw error;
  }
}

/** Lends `work` what {@link readRun} gives. */
export async function withRun<T>(
  location: string,
  options: StoreOptions,
  work: (store: ShadowedStore) => Promise<T>,
): Promise<T> {
  const { store, close } = await readRun(location, options);
  try {
    return await work(store);
  } finally {
    close();
  }
}
