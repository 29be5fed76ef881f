import { DiagError } from "@diag/calls";
import { inputAt, openPaths } from "@diag/io/node";
import { requireRun, runIn } from "../../formats/run/run.ts";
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
    const input = opened?.inputs[0];
    const isOnDisk = input?.kind === "folder" && input.place !== undefined;
    const base = !input ? await openStore(location, options) : isOnDisk ? folderStore(location, true) : runIn(input);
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
