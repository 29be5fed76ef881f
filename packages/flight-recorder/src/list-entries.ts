import { createPacer, withWarnings } from "@diag/calls";
import { buildEntryList } from "./analyse/tables/entry-list.ts";
import { type GroupSelection, select } from "./analyse/tables/selection.ts";
import { type DumpSources, LOAD_OPTIONS, type LoadOptions, loadJob } from "./load-dumps.ts";
import type { EntryList } from "./model/tables-schema.ts";

export interface RankSelection {
  /** Only these ranks. Default: all. */
  readonly ranks?: readonly number[] | undefined;
}

/** The options of `listEntries`. */
export interface EntryListOptions extends LoadOptions, GroupSelection, RankSelection {}

/**
 * The raw entries of each rank. Rejects as `analyzeDumps` does, and with `too_large` above three million entries.
 *
 * @example
 * const { ranks } = await listEntries(memoryFolder("dumps", files), { ranks: [2, 3], groups: ["tp"] });
 */
export async function listEntries(sources: DumpSources, options: EntryListOptions = {}): Promise<EntryList> {
  const { job, warnings } = await loadJob(sources, options, "listEntries", {
    ...LOAD_OPTIONS,
    groups: true,
    ranks: true,
  });
  return withWarnings(
    await buildEntryList(job, select(job, options, "listEntries"), createPacer(options.signal)),
    warnings,
  );
}
