// Anybody who reaches the store can write a worker's address, so an address must not be able to aim our requests
// at anything but a debug server's handlers: not at another path, another protocol or a cloud's metadata service.
import type { LookupAddress } from "node:dns";
import { BlockList, isIP } from "node:net";
import { DiagError, systemCode } from "@diag/calls";

const REFUSED = new BlockList();
REFUSED.addSubnet("169.254.0.0", 16);
REFUSED.addSubnet("fe80::", 10, "ipv6");
// The same IPv4 range inside IPv6. BlockList covers the IPv4-mapped form itself.
REFUSED.addSubnet("::a9fe:0", 112, "ipv6");
REFUSED.addSubnet("64:ff9b::a9fe:0", 112, "ipv6");
// The metadata services of AWS over IPv6 and of Alibaba Cloud.
REFUSED.addAddress("fd00:ec2::254", "ipv6");
REFUSED.addAddress("100.100.100.200");

export type Resolver = (host: string) => Promise<readonly LookupAddress[]>;

/** Where to connect. Connections go only to `addresses`, so a name cannot resolve to something else later. */
export interface Target {
  readonly secure: boolean;
  readonly host: string;
  readonly port: number;
  readonly addresses: readonly LookupAddress[];
}

/** The host of an address, for display. */
export function hostOf(url: string): string | undefined {
  return URL.canParse(url) ? withoutBrackets(new URL(url).hostname) || undefined : undefined;
}

/** Checks an address without connecting. `hostMap` replaces a host by name, or any host by "*". */
export async function resolveTarget(
  url: string,
  hostMap: ReadonlyMap<string, string>,
  resolve: Resolver,
): Promise<Target> {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !["http:", "https:"].includes(parsed.protocol)) throw refusal("it is not an http or https address");
  if (parsed.href !== `${parsed.origin}/`) throw refusal("it holds more than a host and a port");
  const named = withoutBrackets(parsed.hostname);
  const host = withoutBrackets(hostMap.get(named) ?? hostMap.get("*") ?? named);
  const family = isIP(host);
  const addresses = family
    ? [{ address: host, family }]
    : await resolve(host).catch((error: unknown) => {
        const hint = `map it with --map-host ${named}=ADDRESS`;
        throw new DiagError(
          "bad_address",
          `the name ${host} does not resolve (${systemCode(error) ?? "no answer"}); ${hint}`,
        );
      });
  // A host's own name often has a link-local IPv6 address beside its real one.
  const allowed = addresses.filter(
    ({ address }) => !REFUSED.check(address.replace(/%.*/, ""), isIP(address) === 6 ? "ipv6" : "ipv4"),
  );
  if (allowed.length === 0) throw refusal("it is link-local");
  const secure = parsed.protocol === "https:";
  return { secure, host, port: Number(parsed.port || (secure ? 443 : 80)), addresses: allowed };
}

function refusal(why: string): DiagError {
  return new DiagError("bad_address", `the address is refused, since ${why}`);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}
