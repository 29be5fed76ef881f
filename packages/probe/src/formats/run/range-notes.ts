// Ranks add files of their own, and only when a range changes.
import { isDiagError } from "@diag/calls";
import { toHex } from "@exodus/bytes/hex.js";
import { type RangeNote, rangeNoteSchema } from "../../model/record.ts";
import { RANGES_FOLDER } from "../../model/run-layout.ts";
import type { ReadableStore, Store } from "../../model/store.ts";
import { replaceableDocument } from "./own-files.ts";
import { readDocument } from "./run.ts";

/** Gives a reader of each slot's notes, which lists the folder only once. */
export function rangeNotesIn(store: ReadableStore): (slot: string) => Promise<RangeNote[]> {
  let listing: ReturnType<Store["list"]> | undefined;
  return async (slot) => {
    const id = await idOf(slot);
    listing ??= store.list(RANGES_FOLDER);
    const names = (await listing).files.filter((name) => name.startsWith(id));
    const notes = names.map((name) =>
      readDocument(store, `${RANGES_FOLDER}/${name}`, rangeNoteSchema).catch((error) =>
        isDiagError(error) ? [] : Promise.reject(error),
      ),
    );
    return (await Promise.all(notes)).flat();
  };
}

export async function saveRangeNote(store: Store, stem: string, note: RangeNote): Promise<void> {
  const path = `${RANGES_FOLDER}/${await idOf(note.slot)}.${stem}.json`;
  await replaceableDocument(store, path, rangeNoteSchema);
  await store.write(path, JSON.stringify(note));
}

async function idOf(slot: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(slot)), 0, 8));
}
