// The calls over dumps, with paths in place of sources.
import { dirname } from "node:path";
import type { Input } from "@diag/io";
import { inputAt } from "@diag/io/node";
import type { GroupSelection } from "../analyse/tables/selection.ts";
import { analyzeDumps as analyzeSources } from "../analyze-dumps.ts";
import { MANIFEST_NAME } from "../formats/bundle.ts";
import type { DumpInMemory } from "../formats/gather-dumps.ts";
import { listEntries as listSources, type RankSelection } from "../list-entries.ts";
import * as core from "../load-dumps.ts";
import type { Analysis } from "../model/analysis-schema.ts";
import type { EntryList, Tables } from "../model/tables-schema.ts";
import { tabulateDumps as tabulateSources } from "../tabulate-dumps.ts";
import { readInParallel } from "./read-in-parallel.ts";

/** The path of a file, folder, archive or evidence bundle; a list of those and of dumps in memory; or what {@link loadDumps} returned. */
export type DumpPaths = core.DumpSources<string>;

/** The options of every call that reads dumps. */
export interface PathOptions extends core.LoadOptions<string> {}

/** The options of `tabulateDumps`. */
export interface TableOptions extends PathOptions, GroupSelection {}

/** The options of `listEntries`. */
export interface EntryListOptions extends PathOptions, GroupSelection, RankSelection {}

/**
 * Reads dumps once, so that several of `analyzeDumps`, `tabulateDumps`, `listEntries` and `writePerfettoTrace` can
 * use them. A damaged or absent dump becomes a warning. Rejects when a path does not exist or no dump is usable.
 *
 * @example
 * const dumps = await loadDumps("dumps/", { hosts: "hostfile" });
 * const analysis = await analyzeDumps(dumps);
 * await writePerfettoTrace(dumps, "trace.json");
 */
export async function loadDumps(sources: DumpPaths, options: PathOptions = {}): Promise<core.LoadedDumps> {
  return core.loadDumps(...(await openDumps(sources, options)));
}

/**
 * Names the ranks that hang a job, and why, from its flight-recorder dumps. A damaged or absent dump becomes
 * a warning. Rejects when a path does not exist or no dump is usable.
 *
 * @example
 * const { status, findings } = await analyzeDumps("dumps/");
 * for (const { cause, culpritRanks } of findings) console.log(cause, culpritRanks);
 */
export async function analyzeDumps(sources: DumpPaths, options: PathOptions = {}): Promise<Analysis> {
  return analyzeSources(...(await openDumps(sources, options)));
}

/**
 * Matches every collective across ranks, into torchfrtrace's four tables. Rejects as `analyzeDumps` does,
 * and with `too_large` above three million entries.
 *
 * @example
 * const { collectives } = await tabulateDumps("dumps/");
 * console.log(collectives.filter((row) => !row.pass_check));
 */
export async function tabulateDumps(sources: DumpPaths, options: TableOptions = {}): Promise<Tables> {
  return tabulateSources(...(await openDumps(sources, options)));
}

/**
 * The raw entries of each rank. Rejects as `analyzeDumps` does, and with `too_large` above three million entries.
 *
 * @example
 * const { ranks } = await listEntries("dumps/", { ranks: [2, 3], groups: ["tp"] });
 */
export async function listEntries(sources: DumpPaths, options: EntryListOptions = {}): Promise<EntryList> {
  return listSources(...(await openDumps(sources, options)));
}

/** The arguments of a core call, which checks them. */
export async function openDumps<Options extends PathOptions>(
  sources: DumpPaths,
  options: Options,
): Promise<[core.DumpSources, Omit<Options, "hosts"> & core.LoadOptions]> {
  const open = async (item: string | DumpInMemory): Promise<Input | DumpInMemory> => {
    if (typeof item !== "string") return item;
    const input = await inputAt(item, options);
    return input.name === MANIFEST_NAME ? inputAt(dirname(item)) : input;
  };
  const list = typeof sources === "string" ? [sources] : sources;
  // Dumps that are already loaded make no use of a hosts file.
  if (!Array.isArray(list)) return [list as core.LoadedDumps, options as Omit<Options, "hosts">];
  const hosts = typeof options.hosts === "string" ? await inputAt(options.hosts, options) : options.hosts;
  return [await Promise.all(list.map(open)), { ...options, hosts, [core.READ_FILES]: readInParallel }];
}
