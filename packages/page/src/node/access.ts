// Whom our servers answer. On loopback: anyone who names this machine. Elsewhere: whoever holds the token.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { hostOfHeader, isLoopback } from "./hosts.ts";

export interface AccessPolicy {
  /** Absent only on loopback. */
  readonly token: string | undefined;
  /** The names that the Host header may hold, besides loopback's. */
  readonly names: ReadonlySet<string> | "any";
  readonly allowsAnyAddress: boolean;
}

export type Admission =
  | { readonly refusal: { readonly status: number; readonly text: string } }
  /** `url` is without the token, and `cookie` lets a browser go on without it. */
  | { readonly refusal?: undefined; readonly url: URL; readonly cookie: string | undefined };

/** Without `allowedHosts`, the token opens the server under any name. */
export function createPolicy(bindHost: string, given?: string, allowedHosts?: readonly string[]): AccessPolicy {
  const isLocal = isLoopback(bindHost);
  const token = given ?? (isLocal ? undefined : randomBytes(16).toString("hex"));
  const names = [...(allowedHosts ?? []), ...(isLocal ? [] : [bindHost, hostname()])];
  return {
    token,
    names: token !== undefined && !allowedHosts ? "any" : new Set(names.map((name) => name.toLowerCase())),
    allowsAnyAddress: !isLocal,
  };
}

/** The token may come as the path's first part, as `?token=`, as a bearer token or in the cookie. */
export function admit(policy: AccessPolicy, { url: target, headers }: IncomingMessage): Admission {
  const refuse = (status: number, text: string): Admission => ({ refusal: { status, text } });
  if (!allowsHost(policy, headers.host)) return refuse(403, "This Host header is not allowed.");
  if (!target?.startsWith("/") || !URL.canParse(`http://localhost${target}`))
    return refuse(400, "This is not a valid address.");
  const [url, { token }] = [new URL(`http://localhost${target}`), policy];
  const isInPath = token !== undefined && equals(url.pathname.split("/")[1], token);
  if (token !== undefined && !isInPath && !carriesToken(token, headers, url.searchParams))
    return refuse(401, "A token is needed: open the address that the server printed when it started.");
  if (isInPath) url.pathname = url.pathname.slice(token.length + 1);
  url.searchParams.delete("token");
  return { url, cookie: token && `${tokenCookie(token)}; Path=/; HttpOnly; SameSite=Strict` };
}

function allowsHost({ names, allowsAnyAddress }: AccessPolicy, header: string | undefined): boolean {
  if (names === "any") return true;
  const host = hostOfHeader(header);
  return host !== undefined && (isLoopback(host) || names.has(host) || (allowsAnyAddress && isIP(host) !== 0));
}

/** Whether anything but the user, on one of our pages or in the address bar, caused a request. */
export function isCrossSite(headers: IncomingHttpHeaders): boolean {
  const { origin, referer, host, "sec-fetch-site": site = "none", "sec-purpose": purpose } = headers;
  const isForeign = (url: string | undefined): boolean =>
    url !== undefined && !(URL.canParse(url) && new URL(url).host === host?.toLowerCase());
  // A browser may load a typed address ahead of the user's decision.
  return (
    (site !== "none" && site !== "same-origin") || isForeign(origin) || isForeign(referer) || purpose !== undefined
  );
}

/** Named after the token, since cookies ignore ports and one host may run several servers. */
function tokenCookie(token: string): string {
  return `diag-${digest(token).toString("hex", 0, 4)}=${encodeURIComponent(token)}`;
}

function carriesToken(token: string, headers: IncomingHttpHeaders, query: URLSearchParams): boolean {
  const cookies = headers.cookie?.split(/;\s*/) ?? [];
  return (
    equals(query.get("token"), token) ||
    equals(headers.authorization, `Bearer ${token}`) ||
    cookies.some((cookie) => equals(cookie, tokenCookie(token)))
  );
}

function equals(given: string | null | undefined, wanted: string): boolean {
  return timingSafeEqual(digest(given ?? ""), digest(wanted));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
