import { omitsThreads } from "../../formats/stack-text.ts";
import type { Ask } from "./ask-workers.ts";
import { TIMED_OUT, within } from "./timing.ts";
import type { WorkerReply } from "./worker-reply.ts";

/** The first `dump_traceback` can take two seconds on a busy host. */
const STACK_LIMIT_MS = 2500;
// py-spy is started beside a traceback that is slow, so that a held lock costs one wait and not two.
const PY_SPY_AFTER_MS = 1200;
const MAX_EARLY_PY_SPY_RANKS = 32;

export interface StackReply extends WorkerReply {
  /** What py-spy saw from outside, for a rank that holds the interpreter lock or has too many threads to list. */
  readonly pySpyText?: string | undefined;
}

/** Each rank's Python stacks. With `usePySpy`, a rank that cannot give its own is read from outside. */
export async function fetchStacks(
  ask: Ask,
  ranks: readonly number[] | undefined,
  usePySpy: boolean,
): Promise<StackReply[]> {
  const askPySpy = (chosen: readonly number[]): Promise<WorkerReply[]> =>
    ask("pyspy_dump", { query: { nonblocking: "1" }, ranks: chosen, timeoutMs: STACK_LIMIT_MS });
  const tracebacks = ask("dump_traceback", { ranks, timeoutMs: STACK_LIMIT_MS });
  if (!usePySpy) return tracebacks;
  const isSlow =
    ranks && ranks.length <= MAX_EARLY_PY_SPY_RANKS && (await within(tracebacks, PY_SPY_AFTER_MS)) === TIMED_OUT;
  const [replies, early] = await Promise.all([tracebacks, isSlow ? askPySpy(ranks) : undefined]);
  const lacking = replies
    .filter(({ problem, text }) => problem === "lock_held" || problem === "no_handler" || omitsThreads(text))
    .map(({ rank }) => rank);
  const spied = early ?? (lacking.length > 0 ? await askPySpy(lacking) : []);
  const texts = new Map(spied.filter(({ problem }) => !problem).map(({ rank, text }) => [rank, text]));
  return replies.map((reply) =>
    reply.problem || omitsThreads(reply.text) ? { ...reply, pySpyText: texts.get(reply.rank) } : reply,
  );
}

export function stackText({ problem, text, pySpyText }: StackReply): string | undefined {
  return pySpyText ?? (problem ? undefined : text);
}
