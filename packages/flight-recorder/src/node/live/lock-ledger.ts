// A handler that needs Python's interpreter lock never returns while the lock is held, and keeps one of the worker's
// few server threads even after we hang up. Some 32 such requests silence a rank for good. So each worker gets one
// at a time, and no more until that one is known to have been answered.
import { createHash } from "node:crypto";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { removeOwnFiles } from "@diag/io/node";
import type { Exchange } from "./exchange.ts";
import { TIMED_OUT, within } from "./timing.ts";

const MAX_DETACHED_SOCKETS = 256;
// An address may go to another job in the end.
const NOTE_LIFETIME_MS = 24 * 3600 * 1000;

/** A turn to send one request that needs the lock. */
export interface Turn {
  /** The request was answered, or never reached the worker. */
  release(): void;
  /** We have stopped waiting for it. */
  abandon(exchange: Exchange): Promise<void>;
}

/** Gives a text that changes when the worker makes progress, which it cannot without releasing the lock. */
type ProgressProbe = () => Promise<string>;

const turns = new Map<string, { readonly over: Promise<void>; overdue: boolean }>();
/** For each worker with an unanswered request, its progress at that time. Files carry these to later runs. */
const notes = new Map<string, string>();
let detachedSockets = 0;

/** Waits for a worker's turn. Gives none if an earlier request is still unanswered. */
export async function takeTurn(
  url: string,
  probe: ProgressProbe,
  limitMs: number,
  signal?: AbortSignal,
): Promise<Turn | undefined> {
  for (let current = turns.get(url); current; current = turns.get(url)) {
    if (current.overdue || (await within(current.over, limitMs, signal)) === TIMED_OUT) return undefined;
  }
  let wake = (): void => {};
  const state = {
    over: new Promise<void>((resolve) => {
      wake = resolve;
    }),
    overdue: false,
  };
  turns.set(url, state);
  const release = (): void => {
    turns.delete(url);
    wake();
  };
  if (await isStillUnanswered(url, probe)) {
    release();
    return undefined;
  }
  return {
    release,
    async abandon(exchange) {
      state.overdue = true;
      wake();
      await writeNote(url, await probe());
      if (detachedSockets >= MAX_DETACHED_SOCKETS) {
        exchange.cancel();
        return release();
      }
      detachedSockets++;
      exchange.detach();
      void exchange.outcome.then(async ({ kind }) => {
        detachedSockets--;
        // A connection that merely broke may leave its thread waiting.
        if (kind !== "error") await dropNote(url);
        release();
      });
    },
  };
}

async function isStillUnanswered(url: string, probe: ProgressProbe): Promise<boolean> {
  const noted = notes.get(url) ?? (await readNote(url));
  if (noted === undefined) return false;
  const now = await probe();
  if (noted === "") await writeNote(url, now);
  if (noted === "" || now === "" || now === noted) return true;
  await dropNote(url);
  return false;
}

function notePath(url: string): string {
  return join(tmpdir(), `diag-flight-${process.getuid?.() ?? "user"}`, createHash("sha256").update(url).digest("hex"));
}

async function readNote(url: string): Promise<string | undefined> {
  const stats = await stat(notePath(url)).catch(() => undefined);
  if (!stats?.isFile() || Date.now() - stats.mtimeMs > NOTE_LIFETIME_MS) return undefined;
  return readFile(notePath(url), "utf8").catch(() => undefined);
}

async function writeNote(url: string, progress: string): Promise<void> {
  await dropNote(url);
  notes.set(url, progress);
  // Without a writable temporary folder, the note still holds for this process.
  await mkdir(join(notePath(url), ".."), { recursive: true, mode: 0o700 })
    .then(() => writeFile(notePath(url), progress, { flag: "wx" }))
    .catch(() => undefined);
}

async function dropNote(url: string): Promise<void> {
  notes.delete(url);
  try {
    removeOwnFiles(dirname(notePath(url)), [basename(notePath(url))]);
  } catch {
    // A note that stays expires by itself.
  }
}
