import { once } from "node:events";
import { createServer } from "node:http";
import { type OptionNames, optionWarnings, validate, type Warning } from "@diag/calls";
import { createPolicy, listen } from "@diag/page/node";
import * as z from "zod";
import { defaultHandlers } from "./default-handlers.ts";
import { checkHandlers, type Handler } from "./handlers/handler.ts";
import { CONNECT_OPTIONS, type ConnectOptions, JobConnection } from "./live/job-connection.ts";
import { Menu } from "./serve/menu.ts";
import { respond } from "./serve/respond.ts";

/** The options of `serveJob`. */
export interface ServeOptions extends ConnectOptions {
  /** The address to bind. Default: 127.0.0.1. On any but loopback, every request needs the token. */
  readonly host?: string | undefined;
  /** 0 takes any free port. Default: 25998, next to that of PyTorch's own frontend. */
  readonly port?: number | undefined;
  /** Default: none on loopback, and a random one elsewhere. */
  readonly token?: string | undefined;
  /** More names that the Host header may hold, such as a proxy's. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** Default: `defaultHandlers()`. */
  readonly handlers?: readonly Handler[] | undefined;
}

/** A running `serveJob`. */
export interface JobServer {
  /** The front page, with the token if there is one. */
  readonly url: string;
  /** About the options. */
  readonly warnings: readonly Warning[];
  /** Settles once the server has stopped, through `close` or the `signal` option. */
  readonly closed: Promise<void>;
  /** Stops the server, and settles once it has. */
  close(): Promise<void>;
}

const OPTIONS: OptionNames<ServeOptions> = {
  ...CONNECT_OPTIONS,
  host: true,
  port: true,
  token: true,
  allowedHosts: true,
  handlers: true,
};

const optionsSchema = z.object({
  host: z.string().min(1).default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(25_998),
  token: z.string().min(1).optional(),
  allowedHosts: z.array(z.string()).default([]),
});

/**
 * Serves the verdict, stacks, traces and profiles of a running job as web pages, each with a JSON twin. It starts
 * even while the job is down, and its pages then say so. Rejects with `cannot_listen` if the port is taken.
 *
 * @example
 * const server = await serveJob({ store: "node0:29500" });
 * console.log(server.url);
 */
export async function serveJob(options: ServeOptions = {}): Promise<JobServer> {
  const { host, port, token, allowedHosts } = validate(optionsSchema, options, "serveJob", "invalid_option");
  const { handlers = defaultHandlers(), signal } = options;
  checkHandlers(handlers, "serveJob");
  const site = {
    connection: new JobConnection(options, "serveJob"),
    handlers,
    menu: new Menu(handlers),
    lastPages: new Map(),
    policy: createPolicy(host, token, allowedHosts),
  };

  const server = createServer(async (request, response) => {
    const visit = new AbortController();
    response.once("close", () => visit.abort());
    const { status, headers, content } = await respond(site, request, visit.signal);
    response.writeHead(status, headers).end(content);
  });
  const origin = await listen(server, host, port);

  const closed = once(server, "close").then(() => signal?.removeEventListener("abort", close));
  const close = (): Promise<void> => {
    server.close().closeAllConnections();
    return closed;
  };
  signal?.addEventListener("abort", close);
  if (signal?.aborted) await close();

  const query = site.policy.token === undefined ? "" : `?token=${encodeURIComponent(site.policy.token)}`;
  return { url: `${origin}/${query}`, warnings: optionWarnings("serveJob", options, OPTIONS), closed, close };
}
