import { DiagError, validate } from "@diag/calls";
import type { Html, HtmlValue } from "@diag/page";
import * as z from "zod";
import type { Analysis } from "../../model/analysis-schema.ts";
import { type AskOptions, askWorkers } from "../live/ask-workers.ts";
import type { JobConnection } from "../live/job-connection.ts";
import { DEFAULT_OBSERVE_MS, observeJob } from "../live/observe-job.ts";
import type { StoreContents } from "../live/store-keys.ts";
import type { Worker, WorkerReply } from "../live/worker-reply.ts";

/** A running job, as a handler sees it. Its calls end when the page's visitor leaves or the watch stops. */
export interface LiveJob {
  /** False in a request that another site caused. Then `ask` refuses to profile, run py-spy or write files. */
  readonly mayAct: boolean;
  /** Each rank, with the address of its debug server. */
  workers(): Promise<readonly Worker[]>;
  /** Runs a handler on the workers. A rank that fails or is silent gives a reply that says why. */
  ask(handler: string, options?: AskOptions): Promise<WorkerReply[]>;
  /** The keys and values in the job's TCPStore. */
  readStore(): Promise<StoreContents>;
  /** The verdict, as `diagnoseJob` gives it. */
  diagnose(): Promise<Analysis>;
}

/** What a {@link Route} is given for each visit. */
export interface RouteRequest {
  /** The job that is being served. */
  readonly job: LiveJob;
  /** The parameters of the request. */
  readonly query: URLSearchParams;
  /** Whether a browser has come by a link or its history, which should start nothing that costs the job time. */
  readonly isVisit?: boolean | undefined;
  /** Builds markup in which every inserted text stays text. */
  readonly html: (literals: TemplateStringsArray, ...values: HtmlValue[]) => Html;
}

/** A page in the server's shell, with `data` as its JSON twin; or a file to download. */
export type RouteResult =
  | {
      /** The page's heading. */
      readonly title: string;
      /** Markup from `html`, or a string that is shown as plain text. */
      readonly body: Html | string;
      /** What the route's JSON twin answers. */
      readonly data?: unknown;
    }
  | {
      /** The name under which the browser saves the download. */
      readonly fileName: string;
      /** The download's text or bytes. */
      readonly content: string | Uint8Array;
    };

/** One page of a {@link Handler}. */
export interface Route {
  /** Such as "/queues". Its JSON twin is "/queues.json". */
  readonly path: string;
  /** Default: "GET". */
  readonly method?: "GET" | "POST" | undefined;
  /** True if the route changes nothing on the workers, so that other sites may link to it. Default: false. */
  readonly readOnly?: boolean | undefined;
  /** Whether a browser fetches the page anew every few seconds, and is shown its last state once the job is down. */
  readonly refreshes?: boolean | undefined;
  /** A `body` that is a string is shown as plain text. */
  handle(request: RouteRequest): RouteResult | Promise<RouteResult>;
}

/**
 * Adds pages to `serveJob` and a periodic text dump to `watchJob`. Where two have the same path or dump name,
 * the later one wins.
 *
 * @example
 * const pings: Handler = {
 *   links: [{ path: "/pings", label: "Pings" }],
 *   routes: [{ path: "/pings", readOnly: true, async handle({ job, html }) {
 *     const data = await job.ask("ping");
 *     return { title: "Pings", data, body: html`${data.map(({ rank, text }) => html`<p>${rank}: ${text}</p>`)}` };
 *   } }],
 * };
 * await serveJob({ handlers: [...defaultHandlers(), pings] });
 */
export interface Handler {
  /** The pages that it serves. */
  readonly routes?: readonly Route[] | undefined;
  /** Its entries in the menu. */
  readonly links?:
    | readonly {
        /** The route that it leads to. */
        readonly path: string;
        /** The text in the menu. */
        readonly label: string;
        /** Default: to every job. */
        readonly applies?: ((job: LiveJob) => Promise<boolean>) | undefined;
      }[]
    | undefined;
  /** The text that `watchJob` saves in each round. */
  readonly dump?:
    | {
        /** Files are named `<name>_<YYYYMMDD_HHMMSS>.txt`. */
        readonly name: string;
        /** Giving nothing skips this round's file. */
        create(job: LiveJob): string | undefined | Promise<string | undefined>;
      }
    | undefined;
}

const callback = z.custom((value) => typeof value === "function", "expected a function");
const path = z.string().regex(/^\/(?!\/)/, "must start with one slash");
const handlerSchema = z
  .object({
    routes: z
      .array(
        z.object({
          path,
          method: z.enum(["GET", "POST"]).optional(),
          readOnly: z.boolean().optional(),
          refreshes: z.boolean().optional(),
          handle: callback,
        }),
      )
      .optional(),
    links: z.array(z.object({ path, label: z.string(), applies: callback.optional() })).optional(),
    dump: z
      .object({ name: z.string().regex(/^\w[\w.-]{0,99}$/, "must be letters, digits, _, . and -"), create: callback })
      .optional(),
  })
  .refine(({ routes, links, dump }) => routes || links || dump, "a handler needs routes, links or a dump");

export function checkHandlers(handlers: readonly unknown[], subject: string): asserts handlers is readonly Handler[] {
  for (const handler of handlers) validate(handlerSchema, handler, `${subject}: handler`, "invalid_option");
}

const ACTING_HANDLERS = /profile|pyspy|dump_file/;

export function openLiveJob(connection: JobConnection, mayAct: boolean, signal: AbortSignal | undefined): LiveJob {
  return {
    mayAct,
    workers: async () => (await connection.roster(signal)).workers,
    ask: async (handler, options) => {
      if (!mayAct && ACTING_HANDLERS.test(handler)) throw crossSiteRefusal();
      return askWorkers(connection, { signal }, handler, options);
    },
    readStore: () => connection.readStore(signal),
    diagnose: () => observeJob(connection, DEFAULT_OBSERVE_MS, mayAct, { signal }),
  };
}

export function crossSiteRefusal(): DiagError {
  return new DiagError(
    "cross_site",
    "This acts on the job's workers, so another site may not ask for it. Open it from the menu above.",
  );
}
