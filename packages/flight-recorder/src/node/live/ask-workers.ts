import type { TaskOptions } from "@diag/calls";
import { fanOut, type JobConnection } from "./job-connection.ts";
import type { WorkerReply } from "./worker-reply.ts";

/** All replies of one fan-out are held at once, and then turned into a page. */
export const FAN_OUT_BYTES = 400 * 2 ** 20;

/** Whom a handler asks, and how. */
export interface AskOptions {
  readonly query?: Readonly<Record<string, string>> | undefined;
  /** Default: all ranks. */
  readonly ranks?: readonly number[] | undefined;
  /** Default: the `timeoutMs` that the job was opened with. */
  readonly timeoutMs?: number | undefined;
  /**
   * Whether the handler needs Python's interpreter lock. A rank gets no second such request while one is unanswered.
   * Default: true, except for PyTorch's own handlers that are known not to.
   */
  readonly needsLock?: boolean | undefined;
}

export type Ask = (handler: string, options?: AskOptions) => Promise<WorkerReply[]>;

/** Runs one handler on many workers. A rank that fails gives a reply that says why. */
export async function askWorkers(
  connection: JobConnection,
  task: TaskOptions,
  handler: string,
  options: AskOptions = {},
): Promise<WorkerReply[]> {
  const { query, ranks, needsLock, timeoutMs = connection.timeoutMs } = options;
  const { workers, storeError } = await connection.roster(task.signal);
  const chosen = ranks ? [...new Set(ranks)].flatMap((rank) => workers[rank] ?? []) : workers;
  const { signal } = task;
  const budget = { left: FAN_OUT_BYTES };
  const replies = await fanOut(chosen, task, `Asking for ${handler}`, async (worker) => {
    const { body, ...reply } = await connection.client.ask(worker, {
      handler,
      query,
      timeoutMs,
      needsLock,
      budget,
      signal,
    });
    return { ...reply, text: body.toString() };
  });
  if (storeError && !ranks && replies.every(({ problem }) => problem === "gone")) throw storeError;
  return replies;
}
