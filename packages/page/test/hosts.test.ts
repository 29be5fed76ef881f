import { expect, test } from "vitest";
import { hostOfHeader, isLoopback } from "../src/node/hosts.ts";

test.each([
  ["LocalHost:8080", true],
  ["127.0.0.1", true],
  ["[::1]:80", true],
  ["127.0.0.1.example.invalid", false],
  ["localhost@example.invalid", false],
  [undefined, false],
])("the Host header %s is loopback: %s", (header, expected) => {
  expect(isLoopback(hostOfHeader(header) ?? "")).toBe(expected);
});
