import { once } from "node:events";
import { availableParallelism } from "node:os";
import type { TaskOptions } from "@diag/calls";
import type { Source } from "@diag/io";
import { toTicket } from "@diag/io/node";
import { at } from "@diag/stats";
import { Interner } from "../formats/dump/interner.ts";
import { MAX_DUMP_BYTES, mapRankLists, type ReadResult, readInTurn } from "../formats/dump-file.ts";
import type { ReadBatch } from "./flight-read.worker.ts";

// Below this, starting threads takes longer than reading.
const MIN_BYTES_FOR_THREADS = 8 * 2 ** 20;
// A thread costs about 35 MB, so each must have enough to do.
const BYTES_PER_THREAD = 64 * 2 ** 20;
const MAX_THREADS = 6;
const FILES_PER_MESSAGE = 8;

/** Reads the files, in worker threads if they are large, and gives the results in the same order. */
export async function readInParallel(files: readonly Source[], task: TaskOptions): Promise<ReadResult[]> {
  const interner = new Interner();
  let done = 0;
  const accept = (result: ReadResult): ReadResult => {
    task.onProgress?.({ label: "Reading dumps", done: ++done, total: files.length });
    return "dump" in result ? { dump: interner.dump(result.dump) } : result;
  };

  // A file past the limit is refused unread.
  const sizes = files.map((file) => file.stat().size).filter((size) => size <= MAX_DUMP_BYTES);
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  if (totalBytes < MIN_BYTES_FOR_THREADS) return readInTurn(files, task);

  // That module holds the worker's code, which small inputs need not load.
  const { startReader } = await import("./start-reader.ts");
  const threadCount = Math.min(availableParallelism(), MAX_THREADS, Math.ceil(totalBytes / BYTES_PER_THREAD));
  const threads = Array.from({ length: threadCount }, startReader);
  const batches = Array.from({ length: Math.ceil(files.length / FILES_PER_MESSAGE) }, (_, index) =>
    files.slice(index * FILES_PER_MESSAGE, (index + 1) * FILES_PER_MESSAGE),
  );
  const results: ReadResult[][] = [];
  const queue = batches.entries();
  try {
    await Promise.all(
      threads.map(async (thread) => {
        const rankLists: string[] = [];
        const listOf = (number: string): string => at(rankLists, Number(number));
        for (const [index, sources] of queue) {
          thread.postMessage(sources.map(toTicket));
          const [batch]: ReadBatch[] = await once(thread, "message", { signal: task.signal });
          rankLists.push(...(batch?.newRankLists ?? []));
          results[index] = batch?.results.map((result) => accept(mapRankLists(result, listOf))) ?? [];
        }
      }),
    );
  } catch (error) {
    task.signal?.throwIfAborted();
    throw error;
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
  return results.flat();
}
