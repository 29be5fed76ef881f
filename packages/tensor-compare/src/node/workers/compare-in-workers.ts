import { once } from "node:events";
import { embedFile, startThread } from "@diag/assets/node";
import { DiagError } from "@diag/calls";
import type { Pair } from "../../model/pair.ts";
import { mapPair } from "../../model/pair.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import type { Job } from "../../run-comparison.ts";
import { type RunTicket, runToTicket } from "./run-tickets.ts";

export interface WorkerJob extends Omit<Job, "sources"> {
  readonly tickets: Pair<RunTicket> & { readonly noise: RunTicket | undefined };
  /** The first index into `positions` that no thread has claimed. */
  readonly next: Int32Array;
}

/** The results in the order of `positions`. */
export async function compareInWorkers(
  { sources, ...job }: Job,
  threads: number,
  signal: AbortSignal | undefined,
  onResult: () => void,
): Promise<TensorResult[]> {
  const entry = embedFile("./tensor-compare.worker.ts", import.meta.url);
  const tickets = { ...mapPair(sources, runToTicket), noise: sources.noise && runToTicket(sources.noise) };
  const workerData: WorkerJob = { ...job, tickets, next: new Int32Array(new SharedArrayBuffer(4)) };
  const results: TensorResult[] = [];
  const workers = Array.from({ length: Math.min(threads, job.positions.length) }, () =>
    startThread(entry, { workerData }).on("message", ({ slot, result }: { slot: number; result: TensorResult }) => {
      results[slot] = result;
      onResult();
    }),
  );
  try {
    await Promise.all(workers.map((worker) => once(worker, "exit", { signal })));
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
  if (Object.keys(results).length < job.positions.length)
    throw new DiagError("io_error", "the dumps changed while they were being compared");
  return results;
}
