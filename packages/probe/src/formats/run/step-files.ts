import { filesOf, type Phase, pendingSchema, recordSchema } from "../../model/record.ts";
import { belongsTo, parseRecordName, type StepLocation } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";
import { findDocument } from "./own-files.ts";

/** What lies in a step's folders. Paths are relative to the run. */
export interface StepFiles extends StepLocation {
  readonly records: string[];
  /** The files that the records name. */
  readonly named: string[];
  /** All else: the user's, as far as we can show. */
  readonly others: string[];
  /** Of the records and what they name. */
  readonly bytes: number;
  /** Of the latest record. */
  readonly writtenAtMs: number;
}

/** Sorts a step's files into probe's own and the others. */
export async function readStepFiles(store: Store, location: StepLocation): Promise<StepFiles> {
  const found = {
    ...location,
    records: [] as string[],
    named: [] as string[],
    others: [] as string[],
    bytes: 0,
    writtenAtMs: -Infinity,
  };
  for (const folder of location.folders) {
    const sizes = await store.sizes(folder);
    const roles = new Map<string, "records" | "named">();
    for (const name of sizes.keys()) {
      const record = await readNaming(store, folder, name);
      if (!record) continue;
      roles.set(name, "records");
      for (const file of record.files) roles.set(file, "named");
      found.writtenAtMs = Math.max(found.writtenAtMs, record.writtenAtMs);
    }
    for (const [name, { bytes }] of sizes) {
      found[roles.get(name) ?? "others"].push(`${folder}/${name}`);
      if (roles.has(name)) found.bytes += bytes;
    }
  }
  return found;
}

/** A phase's folders that are links. What lies behind one belongs to another step, or to another run. */
export async function linkedFolders(store: Store, phase: Phase): Promise<string[]> {
  const { folders } = await store.list(phase);
  return folders.map((name) => `${phase}/${name}`).filter((path) => store.isLink?.(path));
}

async function readNaming(
  store: Store,
  folder: string,
  name: string,
): Promise<{ writtenAtMs: number; files: string[] } | undefined> {
  const { stem, pending } = parseRecordName(name) ?? {};
  if (stem === undefined) return undefined;
  const path = `${folder}/${name}`;
  const record = await (pending ? findDocument(store, path, pendingSchema) : findDocument(store, path, recordSchema));
  if (typeof record === "string") return undefined;
  const files = record.entries.flatMap((entry) =>
    "tensors" in entry ? entry.tensors.map(({ file }) => file) : filesOf(entry.items),
  );
  return { writtenAtMs: record.writtenAtMs, files: files.filter((file) => belongsTo(stem, file)) };
}
