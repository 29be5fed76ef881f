import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import asset from "@diag/assets/embedded/flight-recorder";
import { DiagError, isDiagError, messageOf } from "@diag/calls";
import { type Html, html, renderPage } from "@diag/page";
import { type AccessPolicy, admit, isCrossSite } from "@diag/page/node";
import { crossSiteRefusal, type Handler, openLiveJob, type Route, type RouteResult } from "../handlers/handler.ts";
import type { JobConnection } from "../live/job-connection.ts";
import type { Menu } from "./menu.ts";

const STATUS_BY_CODE: Readonly<Record<string, number>> = {
  invalid_option: 400,
  cross_site: 403,
  not_found: 404,
  wrong_method: 405,
  no_store: 200,
};
// Any other of our errors is about the job, which may come back.
const JOB_UNAVAILABLE = 503;

const SAFE_HEADERS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "content-security-policy": "frame-ancestors 'none'",
};

export interface Site {
  readonly connection: JobConnection;
  readonly handlers: readonly Handler[];
  readonly policy: AccessPolicy;
  readonly menu: Menu;
  /** By path, what each page that refreshes last showed. */
  readonly lastPages: Map<string, { body: Html; at: Date }>;
}

export interface Response {
  readonly status: number;
  readonly headers: OutgoingHttpHeaders;
  readonly content: string | Uint8Array;
}

/** Never rejects: a failure is a page too. `signal` is aborted when the visitor leaves. */
export async function respond(site: Site, request: IncomingMessage, signal: AbortSignal): Promise<Response> {
  const admission = admit(site.policy, request);
  if (admission.refusal) {
    const { status, text } = admission.refusal;
    return plain(status, status === 403 ? `${text} Name it with --allow-host.` : text);
  }
  const response = await respondAuthorised(site, request, admission.url, signal);
  return { ...response, headers: { ...response.headers, ...(admission.cookie && { "set-cookie": admission.cookie }) } };
}

async function respondAuthorised(
  site: Site,
  { method, headers }: IncomingMessage,
  url: URL,
  signal: AbortSignal,
): Promise<Response> {
  const routes = site.handlers.flatMap((handler) => handler.routes ?? []);
  const isTwin = url.pathname.endsWith(".json") && !routes.some(({ path }) => path === url.pathname);
  const path = isTwin ? url.pathname.replace(/(?<=^\/)index\.json$|\.json$/, "") : url.pathname;
  const wantsJson =
    isTwin || url.searchParams.get("format") === "json" || headers.accept?.startsWith("application/json") === true;
  const mayAct = !isCrossSite(headers);
  const job = openLiveJob(site.connection, mayAct, signal);
  const isVisit = !wantsJson && headers.accept?.includes("text/html") === true;
  const page = async (status: number, title: string, body: Html): Promise<Response> => {
    const links = isVisit ? await site.menu.linksFor(job) : site.menu.shown;
    const navigation = links.map(({ path: href, label }) => ({ href, label, current: href === path }));
    const scripts = ["open-in-perfetto.js", "ranks.js", "live.js"].map(asset);
    const styles = [asset("flight.css")];
    return typed(status, "text/html", renderPage({ tool: "flight", title, body, navigation, styles, scripts }));
  };

  let route: Route | undefined;
  try {
    route = findRoute(routes, path, method);
    if (!mayAct && !route.readOnly) throw crossSiteRefusal();
    const result = await route.handle({ job, query: url.searchParams, isVisit, html });
    if ("fileName" in result) return download(result);
    const { title, body, data = { title, text: typeof body === "string" ? body : undefined } } = result;
    if (wantsJson) return typed(200, "application/json", JSON.stringify(data));
    const twin =
      route.readOnly &&
      html`<p class="faint"><a href="${path === "/" ? "/index" : path}.json${url.search}">This page as JSON</a></p>`;
    const content =
      typeof body === "string" ? html`<h1>${title}</h1><div class="wrapped"><pre>${body}</pre></div>` : body;
    const at = new Date();
    if (route.refreshes) site.lastPages.set(path, { body: content, at });
    return await page(200, title, html`${asOf(at, route)}${content}${twin}`);
  } catch (error) {
    const code = isDiagError(error) ? error.code : "handler_failed";
    const message = messageOf(error);
    const status = STATUS_BY_CODE[code] ?? (isDiagError(error) ? JOB_UNAVAILABLE : 500);
    if (wantsJson) return typed(status, "application/json", JSON.stringify({ error: { code, message } }));
    const title =
      status === JOB_UNAVAILABLE
        ? "The job does not answer"
        : status === 500
          ? "The page's handler failed"
          : "This page cannot be shown";
    const last = status === JOB_UNAVAILABLE ? site.lastPages.get(path) : undefined;
    const earlier =
      last && html`<h2>What this page last showed, at ${timeOf(last.at)}</h2><div class="outdated">${last.body}</div>`;
    const when = route && status === JOB_UNAVAILABLE && asOf(new Date(), route);
    return page(status, title, html`${when}<h1>${title}</h1><p class="answer doubt">${message}</p>${earlier}`);
  }
}

function asOf(at: Date, { refreshes }: Route): Html {
  return refreshes
    ? html`<p class="faint" data-refreshes>As of ${timeOf(at)}. This page refreshes itself.</p>`
    : html`<p class="faint">As of ${timeOf(at)}.</p>`;
}

function timeOf(at: Date): Html {
  return html`<time datetime="${at.toISOString()}">${at.toLocaleString("sv", { timeZoneName: "short" })}</time>`;
}

function findRoute(routes: readonly Route[], path: string, method: string | undefined): Route {
  const atPath = routes.filter((route) => route.path === path);
  const route = atPath.findLast((candidate) => (candidate.method ?? "GET") === method);
  if (route) return route;
  if (atPath.length === 0) throw new DiagError("not_found", `There is no page at ${path}.`);
  throw new DiagError("wrong_method", `${path} takes ${atPath[0]?.method ?? "GET"} requests.`);
}

function download({ fileName, content }: Extract<RouteResult, { fileName: string }>): Response {
  const disposition = `attachment; filename="${fileName.replace(/[^\w.-]/g, "_")}"`;
  return {
    status: 200,
    headers: { ...SAFE_HEADERS, "content-type": "application/octet-stream", "content-disposition": disposition },
    content,
  };
}

function plain(status: number, text: string): Response {
  return typed(status, "text/plain", `${text}\n`);
}

function typed(status: number, type: string, content: string): Response {
  return { status, headers: { ...SAFE_HEADERS, "content-type": `${type}; charset=utf-8` }, content };
}
