import type { Warning } from "@diag/calls";
import { createPacer } from "@diag/calls";
import { TRACE_FILE, writeFileOfKind } from "@diag/io/node";
import { LOAD_OPTIONS, type LoadOptions, loadJob } from "../load-dumps.ts";
import { entriesPerDump, traceChunks } from "../present/perfetto.ts";
import { type DumpPaths, openDumps, type PathOptions } from "./dump-paths.ts";

/**
 * Writes the entries as a Chrome trace, which ui.perfetto.dev opens: a process for each rank and a track for each
 * group. Past a million entries it keeps the newest of each rank, and warns.
 *
 * @example
 * await writePerfettoTrace("dumps/", "trace.json");
 */
export async function writePerfettoTrace(
  sources: DumpPaths,
  path: string,
  options: PathOptions = {},
): Promise<{
  /** Doubts about the options, and whether the trace was shortened. */
  warnings: Warning[];
}> {
  const [dumps, opened] = await openDumps(sources, options);
  const { job, warnings } = await loadJob<LoadOptions>(dumps, opened, "writePerfettoTrace", LOAD_OPTIONS);
  const limit = entriesPerDump(job);
  await writeFileOfKind(path, TRACE_FILE, traceChunks(job, limit, createPacer(options.signal)));
  const message = `${path} holds only the newest ${limit} entries of each dump, so that Perfetto can open it.`;
  return { warnings: [...warnings, ...(limit === Infinity ? [] : [{ code: "trace_shortened", message }])] };
}
