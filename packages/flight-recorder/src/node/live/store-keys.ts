// On the wire each user key starts with "/", and each PrefixStore adds "<prefix>/".
import { DiagError, isDiagError } from "@diag/calls";
import { MAX_WORLD_SIZE } from "../../model/evidence.ts";
import { type StoreAddress, StoreConnection } from "./store-connection.ts";

const KEYS_PER_REQUEST = 512;
const WORKER_KEY = /^(.*)\/debug_server\/rank(\d{1,7})$/;
// Gloo publishes one address for each rank of the default group, which tells the world size.
const GLOO_KEY = /^\/default_pg\/0\/\/cpu\/\/0\/(\d{1,7})$/;
const KNOWN_PREFIXES = ["/debug_server/rank", "/default_pg/0//cpu//0/"];

/** What a store holds. */
export interface StoreContents {
  /** Sorted, and without the leading slash, as PyTorch's `list_keys` gives them. */
  readonly entries: readonly {
    /** Decoded as UTF-8. */
    readonly key: string;
    /** The bytes as stored. */
    readonly value: Uint8Array;
  }[];
  /** False for a server before PyTorch 2.10, which cannot list its keys: then only well-known ones are read. */
  readonly complete: boolean;
}

export interface PublishedWorkers {
  /** By rank, as the store has them: not to be trusted. */
  readonly addresses: ReadonlyMap<number, string>;
  readonly worldSize: number;
}

export async function readStoreContents(address: StoreAddress, signal?: AbortSignal): Promise<StoreContents> {
  const { values, complete } = await readKeys(address, (key) => key.startsWith("/"), signal);
  const entries = [...values].map(([key, value]) => ({ key: Buffer.from(key.slice(1), "latin1").toString(), value }));
  return { entries: entries.sort((a, b) => (a.key < b.key ? -1 : 1)), complete };
}

export async function readPublishedWorkers(address: StoreAddress, signal?: AbortSignal): Promise<PublishedWorkers> {
  const { keys, values } = await readKeys(address, (key) => WORKER_KEY.test(key), signal);
  const published = [...values].map(([key, value]) => {
    const [, prefix = "", rank] = WORKER_KEY.exec(key) ?? [];
    return { prefix, rank: Number(rank), url: value.toString("utf8", 0, 2048) };
  });
  // A launcher may put each attempt under its own prefix, which counts up.
  const prefixes = [...new Set(published.map(({ prefix }) => prefix))].sort((a, b) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const current = prefixes.includes("") ? "" : prefixes.at(-1);
  const addresses = new Map(
    published
      .filter(({ prefix, rank }) => prefix === current && rank < MAX_WORLD_SIZE)
      .map(({ rank, url }) => [rank, url]),
  );
  if (addresses.size === 0) {
    const hint = "Every rank must call torch.distributed.debug.start_debug_server()";
    throw new DiagError("no_workers", `the store at ${address.host}:${address.port} lists no debug server. ${hint}`);
  }
  const ranks = [...addresses.keys(), ...keys.map((key) => Number(GLOO_KEY.exec(key)?.[1] ?? 0))];
  return {
    addresses,
    worldSize: ranks.reduce((size, rank) => (rank < MAX_WORLD_SIZE ? Math.max(size, rank + 1) : size), 0),
  };
}

async function readKeys(
  address: StoreAddress,
  wanted: (key: string) => boolean,
  signal: AbortSignal | undefined,
): Promise<{ keys: string[]; values: Map<string, Buffer>; complete: boolean }> {
  let keys: string[] | undefined;
  const read = async (store: StoreConnection, found: string[]): Promise<Map<string, Buffer>> => {
    const chosen = found.filter(wanted);
    const values = new Map<string, Buffer>();
    for (let start = 0; start < chosen.length; start += KEYS_PER_REQUEST) {
      for (const [key, value] of await store.values(chosen.slice(start, start + KEYS_PER_REQUEST)))
        values.set(key, value);
    }
    return values;
  };
  try {
    return await StoreConnection.use(address, signal, async (store) => {
      keys = await store.listKeys();
      return { keys, values: await read(store, keys), complete: true };
    });
  } catch (lost) {
    // An old server hangs up on LIST_KEYS, and the legacy one on a key that has just been deleted.
    if (!isDiagError(lost) || lost.code !== "store_lost") throw lost;
    return StoreConnection.use(address, signal, async (store) => {
      const found = keys ?? (await probeKnownKeys(store));
      return { keys: found, values: await read(store, found), complete: keys !== undefined };
    }).catch((error: unknown) => Promise.reject(isDiagError(error) && error.code !== "too_large" ? lost : error));
  }
}

/** Counts ranks up until a whole block is absent, so that ranks which never published don't hide those after them. */
async function probeKnownKeys(store: StoreConnection): Promise<string[]> {
  const keys: string[] = [];
  for (const prefix of KNOWN_PREFIXES) {
    for (let first = 0; first < MAX_WORLD_SIZE; first += KEYS_PER_REQUEST) {
      const found = await store.existing(
        Array.from({ length: KEYS_PER_REQUEST }, (_, offset) => prefix + (first + offset)),
      );
      if (found.length === 0) break;
      keys.push(...found);
    }
  }
  return keys;
}
