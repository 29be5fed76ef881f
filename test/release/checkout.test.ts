import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../workspace.ts";
import { pnpm, run } from "./project.ts";

// A copy that has never been built.
const folder = mkdtempSync(join(tmpdir(), "diag-checkout-"));
const checkout = join(folder, "checkout");
beforeAll(() => {
  const files = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT).split("\0");
  for (const file of files.filter((one) => one && !/\btest\//.test(one) && existsSync(join(ROOT, one))))
    cpSync(join(ROOT, file), join(checkout, file));
  pnpm(checkout, "install", "--frozen-lockfile", "--prefer-offline");
});
afterAll(() => rmSync(folder, { recursive: true }));

test.each([".", "packages/probe"])("packing %s fails before a build", (path) => {
  expect(() => pnpm(join(checkout, path), "pack", "--out", join(folder, "unbuilt.tgz"))).toThrow("is not built");
  expect(existsSync(join(folder, "unbuilt.tgz"))).toBe(false);
});

test("pnpm diag resolves paths from the caller's folder, and builds only after a change", () => {
  const caller = join(folder, "caller");
  mkdirSync(caller);
  cpSync(join(ROOT, "packages/cli/assets/demo/tensor/baseline"), join(caller, "dumps"), { recursive: true });
  const diag = (...args) => pnpm(caller, "--dir", checkout, "diag", ...args);
  const builtMs = () => statSync(join(checkout, "dist/diag.js")).mtimeMs;

  expect(JSON.parse(diag("tensor", "compare", "dumps", "dumps", "--json", "--html", "page.html")).exitCode).toBe(0);
  expect(existsSync(join(caller, "page.html"))).toBe(true);
  const first = builtMs();
  expect(() => diag("flight", "analyze", "absent")).toThrow("absent: no such file");
  expect(builtMs()).toBe(first);

  writeFileSync(join(checkout, "packages/probe/assets/diag_probe.py"), "# changed\n");
  expect(diag("probe", "python").trim()).toBe("# changed");
});
