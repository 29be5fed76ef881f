import { createHash } from "node:crypto";
import { DiagError, isDiagError } from "@diag/errors";
import type { TaskOptions } from "@diag/tasks";
import { fewOfEach } from "./analyse/findings.ts";
import type { ImportedRecord } from "./model/imported.ts";
import type { Entry, Item } from "./model/record.ts";
import { type Transfer, transferOf } from "./model/results.ts";
import { newRecordStem, stepFolder } from "./model/run-layout.ts";
import { findSources } from "./read/import-sources.ts";
import { ensureRun } from "./read/run.ts";
import { openStore, type StoreOptions } from "./store/open-store.ts";
import type { Store } from "./store/store.ts";
import { draftImported } from "./write/draft-imported.ts";
import { Drafting } from "./write/drafting.ts";

/** The options of `importRun`. */
export interface ImportRunOptions extends StoreOptions, TaskOptions {}

// Faults of the source. Any other is the destination's, and ends the import.
const SOURCE_FAULTS = new Set([
  "empty_file",
  "wrong_format",
  "truncated",
  "unsupported",
  "too_large",
  "no_tensor",
  "not_found",
]);

/**
 * Reads SCEPTER's probe folders and TensorBoard's event files, at or below `source`, into a run. Importing
 * again replaces what the first import wrote. A damaged file is a warning, unless there is nothing else.
 *
 * @example
 * await importRun("work_dir", "runs/fox");
 */
export async function importRun(source: string, run: string, options: ImportRunOptions = {}): Promise<Transfer> {
  const result = transferOf("import", run);
  const sources = await findSources(source, (warning) => result.warnings.push(warning));
  const store = await openStore(run, options);
  const steps = new Set<string>();
  const faults: DiagError[] = [];
  const skip = (error: unknown): void => {
    if (!isDiagError(error) || !SOURCE_FAULTS.has(error.code)) throw error;
    faults.push(error);
  };

  for (const [done, read] of sources.entries()) {
    try {
      for await (const record of read()) {
        options.signal?.throwIfAborted();
        options.onProgress?.({ label: `Importing step ${record.step}`, done, total: sources.length });
        if (steps.size === 0) await ensureRun(store);
        result.files += await writeImported(store, record, skip, options.signal);
        steps.add(stepFolder(record.phase, record.step));
      }
    } catch (error) {
      skip(error);
    }
  }
  if (steps.size === 0)
    throw (
      faults[0] ?? new DiagError("nothing_to_import", `${source}: holds no SCEPTER probes and no TensorBoard summaries`)
    );
  const warnings = [
    ...faults.map(({ message }) => ({ code: "not_imported", message: `${message}.` })),
    ...result.warnings,
  ];
  return { ...result, steps: steps.size, failed: faults.length, warnings: fewOfEach(warnings) };
}

/** Gives the number of files that it wrote. */
async function writeImported(
  store: Store,
  record: ImportedRecord,
  skip: (error: unknown) => void,
  signal?: AbortSignal,
): Promise<number> {
  const { phase, step, rank, writtenAtMs, origin } = record;
  const stem = newRecordStem(rank, createHash("sha256").update(origin).digest("hex").slice(0, 12));
  const drafting = new Drafting({ store, folder: stepFolder(phase, step), stem, format: "png", signal });
  const entries: Entry[] = [];
  for (const { facts, files } of record.entries) {
    const items: Item[] = [];
    for (const file of files) await draftImported(file, facts.key, drafting).then((item) => items.push(item), skip);
    entries.push({ ...facts, items });
  }
  await drafting.commit({ rank, writtenAtMs, dropped: 0 }, entries);
  return entries.reduce((total, { items }) => total + items.length, 0);
}
