import type { Warning } from "@diag/calls";
import {
  DiagError,
  isDiagError,
  mapLimited,
  type OptionNames,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
} from "@diag/calls";
import * as z from "zod";
import { MAX_WORLD_SIZE } from "../../model/evidence.ts";
import { parseStoreAddress, type StoreAddress } from "./store-connection.ts";
import { readPublishedWorkers, readStoreContents, type StoreContents } from "./store-keys.ts";
import { MAX_CONCURRENT_REQUESTS, WorkerClient } from "./worker-client.ts";
import type { Worker } from "./worker-reply.ts";

// The steps of one page or round share a list of workers; the next one sees a job that has restarted.
const ROSTER_LIFETIME_MS = 2000;

/** How to reach a running job. */
export interface ConnectOptions extends TaskOptions {
  /** The store's `HOST:PORT`. Default, unless `workers` is given: `MASTER_ADDR` and `MASTER_PORT`. */
  readonly store?: string | undefined;
  /** Each rank's debug server, in rank order, in place of those that the store lists. */
  readonly workers?: readonly string[] | undefined;
  /** What to connect to for a worker's host name that does not resolve here. The key "*" stands for any other. */
  readonly hostMap?: Readonly<Record<string, string>> | undefined;
  /** How long a worker that answers pings may take over one request. Default: 10 seconds. */
  readonly timeoutMs?: number | undefined;
}

export const CONNECT_OPTIONS: OptionNames<ConnectOptions> = {
  ...TASK_OPTIONS,
  store: true,
  workers: true,
  hostMap: true,
  timeoutMs: true,
};

/** A day. Timers overflow at 24 days. */
export const durationSchema = z.number().positive().max(86_400_000);

const optionsSchema = z.object({
  store: z.string().optional(),
  workers: z.array(z.string()).min(1).max(MAX_WORLD_SIZE).optional(),
  hostMap: z.record(z.string(), z.string().min(1)).default({}),
  timeoutMs: durationSchema.default(10_000),
});

export interface Roster {
  /** Indexed by rank. */
  readonly workers: readonly Worker[];
  /** Set when the store is lost, and these are the workers that it last listed. */
  readonly storeError?: DiagError;
}

/** A running job: its store, its workers, and one client for all requests to them. */
export class JobConnection {
  readonly client: WorkerClient;
  readonly timeoutMs: number;
  private readonly store: StoreAddress | undefined;
  private readonly givenWorkers: Roster | undefined;
  private known: { roster: Roster; atMs: number } | undefined;

  constructor(options: ConnectOptions, caller: string) {
    const { store, workers, hostMap, timeoutMs } = validate(optionsSchema, options, caller, "invalid_option");
    const { MASTER_ADDR: host, MASTER_PORT: port } = process.env;
    const address = store ?? (!workers && host && port ? `${host}:${port}` : undefined);
    if (address === undefined && !workers) {
      throw new DiagError(
        "invalid_option",
        "no job is named: give --store HOST:PORT or --workers, or set MASTER_ADDR and MASTER_PORT",
      );
    }
    this.store = address === undefined ? undefined : parseStoreAddress(address);
    this.givenWorkers = workers && {
      workers: workers.map((url, rank) => ({ rank, url: url.includes("://") ? url : `http://${url}` })),
    };
    this.client = new WorkerClient(
      new Map(Object.entries(hostMap).map(([name, target]) => [name.toLowerCase(), target])),
    );
    this.timeoutMs = timeoutMs;
  }

  /** The store goes down with rank 0, just when the other ranks are worth asking, so the last list outlives it. */
  async roster(signal: AbortSignal | undefined): Promise<Roster> {
    if (this.givenWorkers || !this.store) return this.givenWorkers ?? { workers: [] };
    if (this.known && performance.now() - this.known.atMs < ROSTER_LIFETIME_MS) return this.known.roster;
    let roster: Roster;
    try {
      const { addresses, worldSize } = await readPublishedWorkers(this.store, signal);
      roster = { workers: Array.from({ length: worldSize }, (_, rank) => ({ rank, url: addresses.get(rank) ?? "" })) };
    } catch (error) {
      if (!this.known || !isDiagError(error) || error.code === "no_workers") throw error;
      roster = { workers: this.known.roster.workers, storeError: error };
    }
    this.known = { roster, atMs: performance.now() };
    return roster;
  }

  async readStore(signal: AbortSignal | undefined): Promise<StoreContents> {
    if (!this.store) throw new DiagError("no_store", "no store was named: give --store HOST:PORT beside --workers");
    return readStoreContents(this.store, signal);
  }
}

/** Runs `visit` for each worker, a bounded number at a time. */
export function fanOut<T>(
  workers: readonly Worker[],
  task: TaskOptions,
  label: string,
  visit: (worker: Worker) => Promise<T>,
): Promise<T[]> {
  let done = 0;
  return mapLimited(workers, MAX_CONCURRENT_REQUESTS, async (worker) => {
    const result = await visit(worker);
    task.onProgress?.({ label, done: ++done, total: workers.length });
    return result;
  });
}

export function storeWarnings({ storeError }: Roster): Warning[] {
  return storeError
    ? [{ code: "store_lost", message: `These are the workers that the store last listed: ${storeError.message}` }]
    : [];
}
