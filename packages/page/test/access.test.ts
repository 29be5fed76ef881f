import { expect, test } from "vitest";
import { admit, createPolicy } from "../src/node/index.ts";

const statusOf = (policy, host, url) => admit(policy, { url, headers: { host } }).refusal?.status ?? 200;

test("loopback needs no token, and answers only to its own names", () => {
  const policy = createPolicy("127.0.0.1");
  expect(["localhost:80", "[::1]", "rebound.example"].map((host) => statusOf(policy, host, "/"))).toEqual([
    200, 200, 403,
  ]);
});

test("any other address gets a token, and allows only the names that it is given", () => {
  const policy = createPolicy("0.0.0.0", undefined, ["proxy.example"]);
  expect(policy.token).toMatch(/^\w{32}$/);
  const hosts = ["10.0.0.7:80", "Proxy.Example", "rebound.example", undefined];
  expect(hosts.map((host) => statusOf(policy, host, `/?token=${policy.token}`))).toEqual([200, 200, 403, 403]);
  expect(statusOf(policy, "proxy.example", "/")).toBe(401);
});

test("without a list of names, the token alone decides, and is taken out of the path", () => {
  const policy = createPolicy("0.0.0.0");
  const { url } = admit(policy, { url: `/${policy.token}/data/a.js`, headers: { host: "node7.cluster" } });
  expect(url.pathname).toBe("/data/a.js");
  expect(statusOf(policy, "node7.cluster", "/wrong/data/a.js")).toBe(401);
});
