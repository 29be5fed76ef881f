import { createPacer } from "@diag/calls";
import { type GroupSelection, select } from "./analyse/selection.ts";
import { buildTables } from "./analyse/tables.ts";
import type { Tables } from "./analyse/tables-schema.ts";
import { type DumpSources, type LoadOptions, loadJob } from "./load-dumps.ts";

/** The options of `tabulateDumps`. */
export interface TableOptions extends LoadOptions, GroupSelection {}

/**
 * Matches every collective across ranks, into torchfrtrace's four tables. Rejects as `analyzeDumps` does,
 * and with `too_large` above three million entries.
 *
 * @example
 * const { collectives } = await tabulateDumps("dumps/");
 * console.log(collectives.filter((row) => !row.pass_check));
 */
export async function tabulateDumps(sources: DumpSources, options: TableOptions = {}): Promise<Tables> {
  const job = await loadJob(sources, options, "tabulateDumps");
  return buildTables(job, select(job, { groups: options.groups }, "tabulateDumps"), createPacer(options.signal));
}
