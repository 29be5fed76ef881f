import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { hostOfHeader, isLoopback } from "@diag/page/node";

export interface AccessPolicy {
  /** Absent only on loopback. */
  readonly token: string | undefined;
  /** The names that the Host header may hold, besides loopback's. */
  readonly names: ReadonlySet<string>;
  readonly allowsAnyAddress: boolean;
}

export function createPolicy(
  bindHost: string,
  token: string | undefined,
  allowedHosts: readonly string[],
): AccessPolicy {
  const isLocal = isLoopback(bindHost);
  return {
    token: token ?? (isLocal ? undefined : randomBytes(24).toString("base64url")),
    names: new Set([...allowedHosts, ...(isLocal ? [] : [bindHost, hostname()])].map((name) => name.toLowerCase())),
    allowsAnyAddress: !isLocal,
  };
}

export function allowsHost({ names, allowsAnyAddress }: AccessPolicy, header: string | undefined): boolean {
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
export function tokenCookie(token: string): string {
  return `diag-${digest(token).toString("hex", 0, 4)}=${encodeURIComponent(token)}`;
}

export function carriesToken(token: string, headers: IncomingHttpHeaders, query: URLSearchParams): boolean {
  const equals = (given: string | null | undefined, wanted: string): boolean =>
    timingSafeEqual(digest(given ?? ""), digest(wanted));
  const cookies = headers.cookie?.split(/;\s*/) ?? [];
  return (
    equals(query.get("token"), token) ||
    equals(headers.authorization, `Bearer ${token}`) ||
    cookies.some((cookie) => equals(cookie, tokenCookie(token)))
  );
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
