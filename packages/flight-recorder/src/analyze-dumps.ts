import { createPacer } from "@diag/calls";
import type { Analysis } from "./analyse/analysis-schema.ts";
import { diagnose } from "./analyse/diagnose.ts";
import { type DumpSources, type LoadOptions, loadJob } from "./load-dumps.ts";

/**
 * Names the ranks that hang a job, and why, from its flight-recorder dumps. A damaged or absent dump becomes
 * a warning. Rejects when a path does not exist or no dump is usable.
 *
 * @example
 * const { status, findings } = await analyzeDumps("dumps/");
 * for (const { cause, culpritRanks } of findings) console.log(cause, culpritRanks);
 */
export async function analyzeDumps(sources: DumpSources, options: LoadOptions = {}): Promise<Analysis> {
  return diagnose(await loadJob(sources, options, "analyzeDumps"), createPacer(options.signal));
}
