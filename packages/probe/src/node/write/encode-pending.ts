import type { Warning } from "@diag/calls";
import { draftPending, type PendingOptions, readPending } from "../../draft-pending.ts";
import { filesOf, type ProbeRecord } from "../../model/record.ts";
import { belongsTo } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";
import { StepReader } from "../../step-reader.ts";
import { RecordDraft } from "./record-draft.ts";

/** Reads steps, and encodes the raw tensors that it meets. */
export function encodingReader(store: Store, options: PendingOptions): StepReader {
  return new StepReader(store, ({ folder, stem }) => encodePending(store, folder, stem, options), options.signal);
}

/**
 * Turns the Python writer's raw tensors into a record with media, and removes them. If a value cannot be shown,
 * the record says why and the raw files stay for another try. Two encoders at once write the same files.
 */
async function encodePending(
  store: Store,
  folder: string,
  stem: string,
  options: PendingOptions,
): Promise<{ record: ProbeRecord; warnings: Warning[] }> {
  const pending = await readPending(store, folder, stem);
  const { format, filePrefix } = pending;
  const draft = new RecordDraft({ store, folder, stem, format, filePrefix, mayExist: true, signal: options.signal });
  const { facts, entries } = await draftPending(pending, { store, folder, drafting: draft }, options);
  const record = await draft.commit(facts, entries);
  if (record.entries.every(({ problem }) => problem === undefined)) {
    const kept = new Set(filesOf(record.entries.flatMap(({ items }) => items)));
    const spent = pending.entries
      .flatMap(({ tensors }) => tensors.map(({ file }) => file))
      .filter((file) => belongsTo(stem, file) && !kept.has(file));
    await store.remove(`${folder}/${stem}.pending.json`);
    await Promise.all(spent.map((file) => store.remove(`${folder}/${file}`)));
  }
  return { record, warnings: draft.warnings };
}
