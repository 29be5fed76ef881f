import { lookup } from "node:dns/promises";
import { isDiagError } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import { formatBytes } from "@diag/terminal";
import { progressMark } from "../../analyse/job/recordings.ts";
import { Interner } from "../../formats/dump/interner.ts";
import { attemptRead } from "../../formats/dump-file.ts";
import { parseDump } from "../../formats/parse-dump.ts";
import { type ByteBudget, Exchange, MAX_REPLY_BYTES, type Outcome } from "./exchange.ts";
import { takeTurn } from "./lock-ledger.ts";
import { RECORDERS } from "./recorders.ts";
import { Slots, TIMED_OUT, within, withinAttended } from "./timing.ts";
import { type Resolver, resolveTarget, type Target } from "./worker-address.ts";
import type { RawReply, Worker } from "./worker-reply.ts";

/** Each may add a ping's socket, which stays below the usual limit of 1024 open files. */
export const MAX_CONCURRENT_REQUESTS = 256;
// A worker that has not begun to answer by then is pinged, to tell a slow handler from a frozen process.
const PING_AFTER_MS = 300;
const PING_LIMIT_MS = 1200;
// Each reply waits for this process to read those before it, which must not pass for the worker's silence.
const BACKLOG_MS_PER_REQUEST = 4;
const LOOKUP_LIMIT_MS = 3000;
const LOOKUP_LIFETIME_MS = 60_000;

// These are written in C++. Any other may have been registered from Python.
const LOCK_FREE_HANDLERS: ReadonlySet<string> = new Set([
  ...RECORDERS.map(({ handler }) => handler),
  "ping",
  "wait_counter_values",
  "pyspy_dump",
  "torchcomms_health_check",
  "torchcomms_fr_dump_file",
]);

export interface WorkerRequest {
  readonly handler: string;
  readonly query?: Readonly<Record<string, string>> | undefined;
  readonly timeoutMs: number;
  readonly needsLock?: boolean | undefined;
  readonly budget: ByteBudget;
  /** Whether another request to this worker follows at once. */
  readonly keepAlive?: boolean;
  readonly signal?: AbortSignal | undefined;
}

type Answer = Omit<RawReply, keyof Worker>;

/** Sends requests to workers, a bounded number at a time, and says why one gives no answer. */
export class WorkerClient {
  private readonly slots = new Slots(MAX_CONCURRENT_REQUESTS);
  private readonly lookups = new Map<string, ReturnType<Resolver>>();
  private readonly targets = new Map<string, Promise<Target>>();
  private lookupsSinceMs = performance.now();
  private readonly frozen = new Set<string>();
  private readonly hostMap: ReadonlyMap<string, string>;

  constructor(hostMap: ReadonlyMap<string, string>) {
    this.hostMap = hostMap;
  }

  /** Rejects only when the request's signal is aborted. */
  ask(worker: Worker, request: WorkerRequest): Promise<RawReply> {
    return this.slots.run(async () => {
      request.signal?.throwIfAborted();
      const answer = await this.answer(worker.url, request);
      if (answer.problem === "frozen") this.frozen.add(worker.url);
      else this.frozen.delete(worker.url);
      return { ...worker, ...answer };
    });
  }

  private async answer(url: string, request: WorkerRequest): Promise<Answer> {
    if (url === "") return failure("unreachable", 503, "it has published no debug server");
    let target: Target;
    try {
      target = await this.targetOf(url);
    } catch (error) {
      if (!isDiagError(error)) throw error;
      return failure("unreachable", 503, error.message);
    }
    const path = pathOf(request.handler, request.query);
    const needsLock = request.needsLock ?? !LOCK_FREE_HANDLERS.has(request.handler);
    return needsLock ? this.askWithLock(url, target, path, request) : this.askFreely(url, target, path, request);
  }

  private async askFreely(url: string, target: Target, path: string, request: WorkerRequest): Promise<Answer> {
    const { timeoutMs, budget, keepAlive, signal } = request;
    const exchange = new Exchange(target, path, budget, keepAlive);
    try {
      if ((await within(exchange.begun, PING_AFTER_MS + this.backlogMs(), signal)) === TIMED_OUT) {
        const silence = await this.ping(url, target, signal, exchange.begun);
        if (silence) return silence;
      }
      const outcome = await withinAttended(exchange.outcome, timeoutMs, signal);
      if (outcome === TIMED_OUT)
        return failure("timeout", 408, `it answers a ping, but not this within ${timeoutMs / 1000} s`);
      // The worker may have closed a kept connection just then.
      const isStale = outcome.kind === "error" && exchange.reusedConnection;
      return isStale ? await this.askFreely(url, target, path, request) : toAnswer(outcome);
    } finally {
      exchange.cancel();
    }
  }

  private backlogMs(): number {
    return BACKLOG_MS_PER_REQUEST * this.slots.running;
  }

  private async askWithLock(
    url: string,
    target: Target,
    path: string,
    { timeoutMs, budget, signal }: WorkerRequest,
  ): Promise<Answer> {
    const silence = await this.ping(url, target, signal);
    if (silence) return silence;
    const turn = await takeTurn(url, () => this.progressOf(target), timeoutMs, signal);
    if (!turn)
      return failure(
        "lock_held",
        408,
        "it holds the interpreter lock: an earlier request that needs it is unanswered, so none was sent",
      );
    const exchange = new Exchange(target, path, budget);
    let outcome: Outcome | typeof TIMED_OUT = TIMED_OUT;
    try {
      outcome = await withinAttended(exchange.outcome, timeoutMs, signal);
    } finally {
      if (outcome === TIMED_OUT) await turn.abandon(exchange);
      else turn.release();
    }
    return outcome === TIMED_OUT
      ? failure("lock_held", 408, "it holds the interpreter lock: it answers a ping, but nothing that needs Python")
      : toAnswer(outcome);
  }

  /** Why the worker is silent, if it is. `answered` is any other sign of life. */
  private async ping(
    url: string,
    target: Target,
    signal: AbortSignal | undefined,
    answered?: Promise<void>,
  ): Promise<Answer | undefined> {
    const exchange = new Exchange(target, "/handler/ping", { left: 2 ** 16 });
    try {
      const outcome = await withinAttended(
        Promise.race([exchange.outcome, ...(answered ? [answered] : [])]),
        PING_LIMIT_MS + this.backlogMs(),
        signal,
      );
      if (outcome !== TIMED_OUT) return !answered && outcome?.kind === "error" ? toAnswer(outcome) : undefined;
      // The kernel accepts only a few connections on behalf of a frozen process, and then ignores them.
      const isLocal = target.addresses.every(({ address }) => address.startsWith("127.") || address === "::1");
      if (exchange.isConnected || isLocal || this.frozen.has(url))
        return failure("frozen", 408, "it is frozen: it does not answer a ping");
      return failure(
        "unreachable",
        408,
        "no connection: its host is down or blocks the port, or it has long been frozen",
      );
    } finally {
      exchange.cancel();
    }
  }

  /** Empty when the worker shows none. */
  private async progressOf(target: Target): Promise<string> {
    const marks = RECORDERS.map(async ({ handler, query }) => {
      const exchange = new Exchange(target, pathOf(handler, query(false)), { left: MAX_REPLY_BYTES });
      const outcome = await withinAttended(exchange.outcome, PING_LIMIT_MS);
      exchange.cancel();
      if (outcome === TIMED_OUT || outcome.kind !== "reply") return undefined;
      const result = attemptRead(() => parseDump(outcome.body, handler, new Interner()));
      return "dump" in result ? `${result.dump.epochNs}/${progressMark(result.dump)}` : "none";
    });
    const all = await Promise.all(marks);
    return all.includes(undefined) ? "" : all.join();
  }

  private targetOf(url: string): Promise<Target> {
    if (performance.now() - this.lookupsSinceMs > LOOKUP_LIFETIME_MS) {
      this.lookups.clear();
      this.targets.clear();
      this.lookupsSinceMs = performance.now();
    }
    return getOrSet(this.targets, url, () => resolveTarget(url, this.hostMap, (host) => this.lookUp(host)));
  }

  private lookUp(host: string): ReturnType<Resolver> {
    return getOrSet(this.lookups, host, async () => {
      const addresses = await withinAttended(lookup(host, { all: true }), LOOKUP_LIMIT_MS);
      if (addresses === TIMED_OUT) throw new Error("the look-up timed out");
      return addresses;
    });
  }
}

function pathOf(handler: string, query: WorkerRequest["query"]): string {
  const text = new URLSearchParams(query).toString();
  return `/handler/${encodeURIComponent(handler)}${text && `?${text}`}`;
}

function toAnswer(outcome: Outcome): Answer {
  if (outcome.kind === "too_large")
    return failure(
      "too_large",
      502,
      `its reply is over ${formatBytes(MAX_REPLY_BYTES)}, or all replies together are too large; ask fewer ranks`,
    );
  if (outcome.kind === "reply") {
    const { status, body } = outcome;
    if (status >= 300 && status < 400)
      return failure("failed", status, "it answered with a redirect, which is never followed");
    return { status, body, problem: status === 200 ? undefined : status === 404 ? "no_handler" : "failed" };
  }
  if (outcome.code === "ECONNREFUSED") return failure("gone", 503, "it is gone: the connection was refused");
  return failure(
    /UNREACH|TIMEDOUT/.test(outcome.code) ? "unreachable" : "failed",
    503,
    `the connection failed (${outcome.code})`,
  );
}

function failure(problem: NonNullable<Answer["problem"]>, status: number, why: string): Answer {
  return { status, problem, body: Buffer.from(why) };
}
