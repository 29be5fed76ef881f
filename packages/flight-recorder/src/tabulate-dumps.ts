import { createPacer, withWarnings } from "@diag/calls";
import { type GroupSelection, select } from "./analyse/tables/selection.ts";
import { buildTables } from "./analyse/tables/tables.ts";
import { type DumpSources, LOAD_OPTIONS, type LoadOptions, loadJob } from "./load-dumps.ts";
import type { Tables } from "./model/tables-schema.ts";

/** The options of `tabulateDumps`. */
export interface TableOptions extends LoadOptions, GroupSelection {}

/**
 * Matches every collective across ranks, into torchfrtrace's four tables. Rejects as `analyzeDumps` does,
 * and with `too_large` above three million entries.
 *
 * @example
 * const { collectives } = await tabulateDumps(memoryFolder("dumps", files));
 * console.log(collectives.filter((row) => !row.pass_check));
 */
export async function tabulateDumps(sources: DumpSources, options: TableOptions = {}): Promise<Tables> {
  const { job, warnings } = await loadJob(sources, options, "tabulateDumps", { ...LOAD_OPTIONS, groups: true });
  return withWarnings(
    await buildTables(job, select(job, { groups: options.groups }, "tabulateDumps"), createPacer(options.signal)),
    warnings,
  );
}
