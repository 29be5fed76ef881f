import { createPacer } from "@diag/calls";
import { buildEntryList } from "./analyse/entry-list.ts";
import { type GroupSelection, select } from "./analyse/selection.ts";
import type { EntryList } from "./analyse/tables-schema.ts";
import { type DumpSources, type LoadOptions, loadJob } from "./load-dumps.ts";

/** The options of `listEntries`. */
export interface EntryListOptions extends LoadOptions, GroupSelection {
  /** Only these ranks. Default: all. */
  readonly ranks?: readonly number[] | undefined;
}

/**
 * The raw entries of each rank. Rejects as `analyzeDumps` does, and with `too_large` above three million entries.
 *
 * @example
 * const { ranks } = await listEntries("dumps/", { ranks: [2, 3], groups: ["tp"] });
 */
export async function listEntries(sources: DumpSources, options: EntryListOptions = {}): Promise<EntryList> {
  const job = await loadJob(sources, options, "listEntries");
  return buildEntryList(job, select(job, options, "listEntries"), createPacer(options.signal));
}
