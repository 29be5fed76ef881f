import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { placeFile } from "../src/node/index.ts";

const FILE = { name: "hook.py", text: "print(1)\n" };

function places() {
  const [cache, spare, temp] = [scratchDir(), scratchDir(), scratchDir()];
  vi.stubEnv("XDG_CACHE_HOME", cache);
  vi.stubEnv("TMPDIR", temp);
  onTestFinished(() => vi.unstubAllEnvs());
  return { cache, spare, temp };
}

test("each content has one path in the cache, alone in its folder", () => {
  const { cache } = places();
  const path = placeFile(FILE);
  expect(path).toContain(cache);
  expect(placeFile({ ...FILE, text: "" })).not.toBe(path);
  expect([placeFile(FILE), readFileSync(path, "utf8")]).toEqual([path, FILE.text]);
  expect(readdirSync(dirname(path))).toEqual([FILE.name]);
});

test("a changed copy is neither used nor replaced", () => {
  const { spare } = places();
  const path = placeFile(FILE);
  writeFileSync(path, "mine");
  expect(placeFile(FILE, spare)).toContain(spare);
  expect(readFileSync(path, "utf8")).toBe("mine");
});

test.each([
  ["others can write", (path) => chmodSync(mkdirSync(path, { recursive: true }), 0o777)],
  ["is a link", (path) => symlinkSync(scratchDir(), path)],
  ["is a file", (path) => writeFileSync(path, "")],
])("a folder that %s is passed over", (_, make) => {
  const { cache, temp } = places();
  make(join(cache, "diag"));
  expect(placeFile(FILE)).toContain(temp);
});

test("with nowhere to write, the error says what to set", () => {
  places();
  for (const name of ["XDG_CACHE_HOME", "TMPDIR"]) vi.stubEnv(name, "/dev/null");
  expect(() => placeFile(FILE)).toThrow(/hook.py cannot be written anywhere.*set XDG_CACHE_HOME/);
});
