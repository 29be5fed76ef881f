import { createPacer, withWarnings } from "@diag/calls";
import { diagnose } from "./diagnose.ts";
import { type DumpSources, LOAD_OPTIONS, type LoadOptions, loadJob } from "./load-dumps.ts";
import type { Analysis } from "./model/analysis-schema.ts";

/**
 * Names the ranks that hang a job, and why, from its flight-recorder dumps. A damaged or absent dump becomes
 * a warning. Rejects when no dump is usable.
 *
 * @example
 * const { status, findings } = await analyzeDumps(memoryFolder("dumps", files));
 * for (const { cause, culpritRanks } of findings) console.log(cause, culpritRanks);
 */
export async function analyzeDumps(sources: DumpSources, options: LoadOptions = {}): Promise<Analysis> {
  const { job, warnings } = await loadJob(sources, options, "analyzeDumps", LOAD_OPTIONS);
  return withWarnings(await diagnose(job, createPacer(options.signal)), warnings);
}
