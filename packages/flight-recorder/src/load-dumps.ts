import { createPacer, type TaskOptions, validate } from "@diag/calls";
import * as z from "zod";
import { buildJob } from "./model/build-job.ts";
import { MAX_WORLD_SIZE } from "./model/evidence.ts";
import type { Job } from "./model/job.ts";
import { Memberships } from "./model/memberships.ts";
import { findBundle } from "./read/bundle.ts";
import { type DumpInMemory, gatherDumps } from "./read/gather-dumps.ts";
import { readHostsFile } from "./read/hosts-file.ts";

/** Dumps that {@link loadDumps} has read, for several calls to share. */
export interface LoadedDumps {
  readonly worldSize: number;
}

/** A file, folder or evidence bundle; a list of files, folders and dumps in memory; or what {@link loadDumps} returned. */
export type DumpSources = string | readonly (string | DumpInMemory)[] | LoadedDumps;

/** The options of every call that reads dumps. */
export interface LoadOptions extends TaskOptions {
  /** Read only the files whose names contain this. */
  readonly prefix?: string | undefined;
  /** The path of a hosts file, or each rank's host. Default: the hosts in the file names, if any. */
  readonly hosts?: string | Readonly<Record<number, string>> | undefined;
  /** The number of ranks. Default: as many as the dumps show, which for Gloo can miss the highest. */
  readonly worldSize?: number | undefined;
  /** For torchft: the number of ranks in one replica, each of which numbers its own from 0. */
  readonly replicaSize?: number | undefined;
}

const size = z.int().min(1).max(MAX_WORLD_SIZE).optional();
const optionsSchema = z.object({
  prefix: z.string().optional(),
  hosts: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.string())]).optional(),
  worldSize: size,
  replicaSize: size,
});
const inMemorySchema = z.object({
  rank: z.int().min(0).lt(MAX_WORLD_SIZE),
  data: z.unknown(),
  host: z.string().optional(),
});
const sourcesSchema = z.array(z.union([z.string(), inMemorySchema]));

const jobs = new WeakMap<object, Job>();

/**
 * Reads dumps once, so that several of `analyzeDumps`, `tabulateDumps`, `listEntries` and `writePerfettoTrace` can
 * use them. A damaged or absent dump becomes a warning. Rejects when a path does not exist or no dump is usable.
 *
 * @example
 * const dumps = await loadDumps("dumps/", { hosts: "hostfile" });
 * const analysis = await analyzeDumps(dumps);
 * await writePerfettoTrace(dumps, "trace.json");
 */
export async function loadDumps(sources: DumpSources, options: LoadOptions = {}): Promise<LoadedDumps> {
  return toLoaded(await loadJob(sources, options, "loadDumps"));
}

export function toLoaded(job: Job): LoadedDumps {
  const loaded = Object.freeze({ worldSize: job.ranks.length });
  jobs.set(loaded, job);
  return loaded;
}

export async function loadJob(sources: DumpSources, options: LoadOptions, caller: string): Promise<Job> {
  const known = typeof sources === "object" ? jobs.get(sources) : undefined;
  if (known) return known;
  const list = typeof sources === "string" ? [sources] : sources;
  validate(sourcesSchema, list, `${caller}: sources`, "invalid_option");
  const { prefix, hosts, worldSize, replicaSize } = validate(optionsSchema, options, caller, "invalid_option");
  const items: readonly (string | DumpInMemory)[] = Array.isArray(list) ? list : [];
  const paths = items.filter((item) => typeof item === "string");
  const inMemory = items.filter((item) => typeof item !== "string");

  const bundle = items.length === 1 && paths[0] !== undefined ? await findBundle(paths[0]) : undefined;
  const read = await gatherDumps(bundle ? [bundle.dumpsPath] : paths, inMemory, prefix, options);
  const gathered = { ...read, ...bundle?.evidence, warnings: [...read.warnings, ...(bundle?.evidence.warnings ?? [])] };
  const evidence = { ...gathered, worldSize: worldSize ?? gathered.worldSize, replicaSize };
  const givenHosts =
    typeof hosts === "string"
      ? await readHostsFile(hosts, evidence.worldSize ?? new Memberships(evidence).leastWorldSize)
      : Object.entries({ ...hosts }).flatMap(([rank, host]) =>
          typeof host === "string" ? [[Number(rank), host] as const] : [],
        );
  return buildJob({ ...evidence, hosts: new Map([...evidence.hosts, ...givenHosts]) }, createPacer(options.signal));
}
