import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { isDiagError, isError, type OptionNames, optionWarnings, validate, type Warning } from "@diag/calls";
import { type AccessPolicy, admit, createPolicy, listen } from "@diag/page/node";
import * as z from "zod";
import { FollowedRun } from "./serve/followed-run.ts";
import { route } from "./serve/routes.ts";
import { type ReadRun, readRun } from "./store/open-run.ts";
import { STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";

/** The options of `serveRun`. */
export interface ServeRunOptions extends StoreOptions {
  /** A second run to compare with. */
  readonly against?: string | undefined;
  /** Default: 127.0.0.1. On any other than loopback, the address holds a secret token. */
  readonly host?: string | undefined;
  /** Default: any free port. */
  readonly port?: number | undefined;
}

/** A running `serveRun`. */
export interface Viewer {
  /** The front page, with the token if there is one. */
  readonly url: string;
  /** About the options. */
  readonly warnings: readonly Warning[];
  /** Settles once the server has stopped, by `close` or by the signal. */
  readonly closed: Promise<void>;
  /** Stops the server, and settles once it has. */
  close(): Promise<void>;
}

const optionsSchema = z.object({
  host: z.string().min(1).default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(0),
});

const OPTIONS: OptionNames<ServeRunOptions> = { ...STORE_OPTIONS, against: true, host: true, port: true };

/**
 * Serves a run to a browser, and follows it while it grows. Raw tensors are encoded as they are met. A bucket's
 * media is fetched by the browser itself, from addresses that are signed on request.
 *
 * @example
 * const viewer = await serveRun("runs/fox", { port: 8080 });
 * console.log(viewer.url);
 */
export async function serveRun(run: string, options: ServeRunOptions = {}): Promise<Viewer> {
  const { host, port } = validate(optionsSchema, options, "serveRun", "invalid_option");
  const closing = new AbortController();
  const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
  const locations = options.against === undefined ? [run] : [run, options.against];
  const [policy, opened, runs] = [createPolicy(host), [] as ReadRun[], [] as FollowedRun[]];
  const server = createServer((request, response) => void answer(runs, policy, request, response));
  const closeRuns = (): void => {
    for (const one of opened) one.close();
  };
  let origin: string;
  try {
    for (const location of locations) opened.push(await readRun(location, { ...options, signal }));
    runs.push(...opened.map(({ store }) => new FollowedRun(store, signal)));
    origin = await listen(server, host, port);
  } catch (error) {
    closeRuns();
    throw error;
  }
  const closed = Promise.all(runs.map((one) => one.follow()))
    .then(
      () => undefined,
      (error: unknown) => (signal.aborted ? undefined : Promise.reject(error)),
    )
    .finally(() => {
      closing.abort();
      server.close().closeAllConnections();
      closeRuns();
    });
  return {
    url: policy.token ? `${origin}/${policy.token}/` : `${origin}/`,
    warnings: optionWarnings("serveRun", options, OPTIONS),
    closed,
    close() {
      closing.abort();
      return closed;
    },
  };
}

async function answer(
  runs: readonly FollowedRun[],
  policy: AccessPolicy,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const refuse = (status: number, text: string): void => {
    if (response.headersSent) response.destroy();
    else response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(text);
  };
  response
    .setHeader("x-content-type-options", "nosniff")
    .setHeader("referrer-policy", "no-referrer")
    .setHeader("cache-control", "no-store");
  const admission = admit(policy, request);
  if (admission.refusal) return refuse(403, "Use the address that diag probe view printed.");
  if (request.method !== "GET" && request.method !== "HEAD") return refuse(405, "The viewer only reads.");
  try {
    await route(runs, admission.url.pathname.slice(1), request, response);
  } catch (error) {
    refuse(isDiagError(error) && error.code === "not_found" ? 404 : 500, isError(error) ? error.message : "failed");
  }
}
