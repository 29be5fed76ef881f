import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { scratchDir } from "../../packages/testing/src/index.ts";
import { LIBRARIES, ROOT } from "../workspace.ts";
import { run } from "./project.ts";

const MAX_TARBALL_BYTES = 8 * 2 ** 20;
const tarballOf = (name) => join(inject("tarballs"), `${name}.tgz`);

function unpacked(name) {
  const root = scratchDir();
  run(["tar", "-xzf", tarballOf(name), "--strip-components=1"], root);
  return { root, read: (file) => readFileSync(join(root, file), "utf8") };
}

describe.each([...LIBRARIES, "cli", "bundle"])("the tarball of %s", (name) => {
  test("holds all that its pages link to, and is small", () => {
    const { root, read } = unpacked(name);
    const links = globSync("**/*.md", { cwd: root }).flatMap((page) => {
      const prose = read(page).replace(/^```[\s\S]*?^```|`[^`\n]*`/gm, "");
      const found = prose.matchAll(/(?:\]\(|\b(?:src|href)="|^\[[^\]]+\]: )(?!https?:)([^)"#\s]+)/gm);
      return [...found].map(([, path]) => join(dirname(page), path));
    });
    const written = readFileSync(join(ROOT, name === "bundle" ? "" : `packages/${name}`, "README.md"), "utf8");
    expect(links.length).toBeGreaterThanOrEqual(written.match(/\]\(\.\.\/|\]\(docs\//g)?.length ?? 0);
    expect(links.filter((path) => path.startsWith("..") || !existsSync(join(root, path)))).toEqual([]);
    expect(statSync(tarballOf(name)).size).toBeLessThan(MAX_TARBALL_BYTES);
  });

  test("has the notice of each package that it inlines", () => {
    const { root, read } = unpacked(name);
    // esbuild writes each module's path above its code, but for browser scripts and workers.
    const paths = globSync("dist/*.{js,cjs}", { cwd: root }).flatMap((file) => [
      ...read(file).matchAll(/^\/\/ \S*node_modules\/((?:@[^/]+\/)?[^/]+)\/\S*$/gm),
    ]);
    const inlined = new Set([...paths.map(([, inner]) => inner), "uplot"]);
    // A library imports zod, and its workers hold a copy.
    if (["tensor-compare", "bundle"].includes(name)) inlined.add("zod");
    const noticed = [...read("dist/NOTICES.txt").matchAll(/^={80}\n(\S+) /gm)].map(([, one]) => one);
    expect(noticed).toEqual(expect.arrayContaining([...inlined]));
  });

  test("needs neither sharp nor koffi to install", () => {
    const { dependencies = {} } = JSON.parse(unpacked(name).read("package.json"));
    expect(Object.keys(dependencies).filter((one) => ["sharp", "koffi"].includes(one))).toEqual([]);
  });
});
