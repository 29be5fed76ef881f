// Pure checks: the resolver is a table, and nothing here connects or looks a name up.
import { isIP } from "node:net";
import { expect, test } from "vitest";
import { resolveTarget } from "../../src/node/live/worker-address.ts";

const NAMES = { node: ["fe80::1%eth0", "10.0.0.7"], disguised: ["169.254.1.1"] };
const resolver = async (host: string) => NAMES[host].map((address) => ({ address, family: isIP(address) }));
const check = (url: string, hostMap = {}) => resolveTarget(url, new Map(Object.entries(hostMap)), resolver);

test.each([
  "http://169.254.1.1:80",
  "http://0xa9fe0101",
  "http://2851995905",
  "http://[fe80::1]",
  "http://[::ffff:169.254.1.1]",
  "http://[64:ff9b::169.254.1.1]",
  "http://disguised:8000",
])("%s is refused as link-local", (url) => expect(check(url)).rejects.toThrow(/link-local/));

test.each(["file:///data", "ftp://node", "node:80", "http://user@node", "http://node/admin", "http://node?x=1", "\0"])(
  "%j is no worker's address",
  (url) => expect(check(url)).rejects.toThrow(/refused/),
);

test("only a name's other addresses are used", async () => {
  expect(await check("https://node")).toEqual({
    secure: true,
    host: "node",
    port: 443,
    addresses: [{ address: "10.0.0.7", family: 4 }],
  });
});

test("a name that does not resolve can be mapped, but not to a link-local address", async () => {
  await expect(check("http://pod-3:8000")).rejects.toThrow("--map-host pod-3=ADDRESS");
  expect(await check("http://pod-3:8000", { "pod-3": "10.1.1.1", "*": "node" })).toMatchObject({
    host: "10.1.1.1",
    port: 8000,
  });
  expect(await check("http://pod-4:8000", { "*": "node" })).toMatchObject({ host: "node" });
  await expect(check("http://pod-3:8000", { "*": "169.254.1.1" })).rejects.toThrow(/link-local/);
});
