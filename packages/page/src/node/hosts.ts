import { isIP } from "node:net";

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/**
 * The name or address in a Host header, without its port, since a tunnel changes that. A server must check it:
 * a site whose name is made to resolve to this machine would otherwise count as the same origin.
 */
export function hostOfHeader(header: string | undefined): string | undefined {
  const [, bracketed, plain] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header?.toLowerCase() ?? "") ?? [];
  return bracketed ?? plain;
}
