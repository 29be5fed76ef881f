import {
  createPacer,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
  type Warning,
} from "@diag/calls";
import { type Input, onlyFile, withArchives } from "@diag/io";
import * as z from "zod";
import { buildJob } from "./analyse/job/build-job.ts";
import { Memberships } from "./analyse/job/memberships.ts";
import { hearLogs } from "./analyse/logs/hear-logs.ts";
import { inputWarnings } from "./analyse/verdict/warnings.ts";
import { findBundle } from "./formats/bundle.ts";
import { type ReadFiles, readInTurn } from "./formats/dump-file.ts";
import { type DumpInMemory, gatherDumps } from "./formats/gather-dumps.ts";
import { readHostsFile } from "./formats/hosts-file.ts";
import { MAX_WORLD_SIZE } from "./model/evidence.ts";
import type { Job } from "./model/job.ts";

/** Dumps that {@link loadDumps} has read, for several calls to share. */
export interface LoadedDumps {
  /** The number of ranks: a lower bound, unless it was given or the dumps list the default group. */
  readonly worldSize: number;
  /** What is wrong with the dumps or the options. Later results repeat it. */
  readonly warnings: readonly Warning[];
}

/**
 * A file, folder, archive or evidence bundle; a list of those and of dumps in memory; or what {@link loadDumps}
 * returned.
 */
export type DumpSources<File = Input> = File | readonly (File | DumpInMemory)[] | LoadedDumps;

/** The options of every call that reads dumps. */
export interface LoadOptions<File = Input> extends TaskOptions {
  /** Read only the files whose names contain this. */
  readonly prefix?: string | undefined;
  /** A hosts file, or each rank's host. Default: the hosts in the file names, if any. */
  readonly hosts?: File | Readonly<Record<number, string>> | undefined;
  /** The number of ranks. Default: as many as the dumps show, which for Gloo can miss the highest. */
  readonly worldSize?: number | undefined;
  /** For torchft: the number of ranks in one replica, each of which numbers its own from 0. */
  readonly replicaSize?: number | undefined;
  /** Which of the attempts in the logs to judge, from 1. Default: the latest. */
  readonly attempt?: number | undefined;
}

const READING_OPTIONS = { prefix: true, hosts: true, worldSize: true, replicaSize: true, attempt: true } as const;
export const LOAD_OPTIONS: OptionNames<LoadOptions> = { ...TASK_OPTIONS, ...READING_OPTIONS };

/** Under this key, Node's calls add their quicker way to read to the options. */
export const READ_FILES = Symbol("readFiles");

const size = z.int().min(1).max(MAX_WORLD_SIZE).optional();
const inputSchema = z.custom<Input>(isInput);
const optionsSchema = z.object({
  prefix: z.string().optional(),
  hosts: z.union([inputSchema, z.array(z.string()), z.record(z.string(), z.string())]).optional(),
  worldSize: size,
  replicaSize: size,
  attempt: size,
});
const inMemorySchema = z.object({
  rank: z.int().min(0).lt(MAX_WORLD_SIZE),
  data: z.unknown(),
  host: z.string().optional(),
});
const sourcesSchema = z.array(z.union([inputSchema, inMemorySchema]));

/** `warnings` are about the call. Those about the dumps follow from the job. */
interface Loaded {
  readonly job: Job;
  readonly warnings: readonly Warning[];
}

const alreadyLoaded = new WeakMap<object, Loaded>();

/**
 * Reads dumps once, so that several of `analyzeDumps`, `tabulateDumps` and `listEntries` can use them. A damaged or
 * absent dump becomes a warning. Rejects when no dump is usable.
 *
 * @example
 * const dumps = await loadDumps(memoryFolder("dumps", files), { worldSize: 8 });
 * const analysis = await analyzeDumps(dumps);
 */
export async function loadDumps(sources: DumpSources, options: LoadOptions = {}): Promise<LoadedDumps> {
  const { job, warnings } = await loadJob(sources, options, "loadDumps", LOAD_OPTIONS);
  const dumps = Object.freeze({ worldSize: job.ranks.length, warnings: [...warnings, ...inputWarnings(job)] });
  alreadyLoaded.set(dumps, { job, warnings });
  return dumps;
}

export async function loadJob<Options extends LoadOptions>(
  sources: DumpSources,
  options: Options & { readonly [READ_FILES]?: ReadFiles },
  caller: string,
  known: OptionNames<Options>,
): Promise<Loaded> {
  options.signal?.throwIfAborted();
  const warnings = optionWarnings<Options>(caller, options, known);
  const earlier = alreadyLoaded.get(sources);
  if (earlier) return { job: earlier.job, warnings: [...earlier.warnings, ...warnings, ...tooLate(options, caller)] };

  const items = validate(sourcesSchema, isInput(sources) ? [sources] : sources, `${caller}: sources`, "invalid_option");
  const { prefix, hosts, worldSize, replicaSize, attempt } = validate(optionsSchema, options, caller, "invalid_option");
  const inMemory = items.filter((item) => !isInput(item)) as DumpInMemory[];
  const gathered = await withArchives(items.filter(isInput), options, async (inputs) => {
    const bundle = items.length === 1 && inputs[0] ? findBundle(inputs[0]) : undefined;
    const reading = { ...options, prefix, readFiles: options[READ_FILES] ?? readInTurn };
    const read = await gatherDumps(bundle ? [bundle.dumps] : inputs, inMemory, reading);
    return { ...read, ...bundle?.evidence, warnings: [...read.warnings, ...(bundle?.evidence.warnings ?? [])] };
  });
  const evidence = {
    ...hearLogs(gathered, gathered.logs, attempt),
    worldSize: worldSize ?? gathered.worldSize,
    replicaSize,
  };
  const givenHosts = isInput(hosts)
    ? readHostsFile(
        onlyFile(hosts),
        evidence.worldSize ??
          Math.max(new Memberships(evidence).leastWorldSize, evidence.testimony?.leastWorldSize ?? 0),
      )
    : Object.entries<string>({ ...hosts }).map(([rank, host]) => [Number(rank), host] as const);
  const allHosts = new Map([...evidence.hosts, ...givenHosts]);
  return { job: await buildJob({ ...evidence, hosts: allHosts }, createPacer(options.signal)), warnings };
}

function isInput(value: unknown): value is Input {
  return typeof value === "object" && value !== null && "identity" in value && typeof value.identity === "function";
}

function tooLate(options: LoadOptions, caller: string): Warning[] {
  return Object.entries(options)
    .filter(([name, value]) => Object.hasOwn(READING_OPTIONS, name) && value !== undefined)
    .map(([name]) => ({
      code: "ignored_option",
      message: `${caller} ignored "${name}", since the dumps were already loaded. Give it to loadDumps.`,
    }));
}
