import { globSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { LIBRARIES, manifestOf, PACKAGES, ROOT } from "./workspace.ts";

const isPrivate = (name) => manifestOf(name).private === true;
const ownPackages = (dependencies = {}) =>
  Object.keys(dependencies)
    .filter((name) => name.startsWith("@diag/"))
    .map((name) => basename(name));
const npmPackages = (dependencies = {}) => Object.keys(dependencies).filter((name) => !name.startsWith("@diag/"));
const sourcesOf = (name) =>
  globSync("{src,browser,wasm}/**/*.{ts,tsx}", { cwd: join(ROOT, "packages", name) }).map((file) =>
    join(ROOT, "packages", name, file),
  );
const withoutComments = (file) => readFileSync(file, "utf8").replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, "");

/** The private packages whose code ends up in a published one. */
function bundledInto(name) {
  const found = new Set(ownPackages(manifestOf(name).devDependencies).filter((other) => other !== "testing"));
  for (const other of found) for (const next of ownPackages(manifestOf(other).dependencies)) found.add(next);
  return [...found];
}

test("the five libraries and the CLI are published, and nothing else", () => {
  expect(PACKAGES.filter((name) => !isPrivate(name))).toEqual([...LIBRARIES, "cli"].sort());
});

test.each(PACKAGES.filter((name) => name !== "cli"))("%s depends on no published package of ours", (name) => {
  const { dependencies, devDependencies } = manifestOf(name);
  expect(ownPackages({ ...dependencies, ...devDependencies }).filter((other) => !isPrivate(other))).toEqual([]);
});

test.each(PACKAGES)("%s reaches into no other package by a path, and ships no test helper", (name) => {
  const strays = sourcesOf(name).flatMap((file) =>
    [...withoutComments(file).matchAll(/(?:from|import\()\s*"([^"]+)"/g)]
      .map(([, target]) => target)
      .filter((target) =>
        target.startsWith(".")
          ? relative(join(ROOT, "packages", name), join(dirname(file), target)).startsWith("..")
          : target === "@diag/testing",
      )
      .map((target) => `${file}: ${target}`),
  );
  expect(strays).toEqual([]);
});

describe.each([...LIBRARIES, "cli"])("%s", (name) => {
  test("needs no private package once installed, and repeats the dependencies of those that it bundles", () => {
    const { dependencies } = manifestOf(name);
    expect(ownPackages(dependencies).filter(isPrivate)).toEqual([]);
    const needed = bundledInto(name).flatMap((other) => npmPackages(manifestOf(other).dependencies));
    expect(needed.filter((dependency) => !(dependency in dependencies))).toEqual([]);
  });
});

test.each(LIBRARIES)("%s neither prints nor exits, but in a worker of its own", (name) => {
  const sources = [name, ...bundledInto(name)].flatMap(sourcesOf).filter((file) => !file.endsWith(".worker.ts"));
  expect(sources.filter((file) => /\bprocess\.(stdout|stderr|exit)|\bconsole\./.test(withoutComments(file)))).toEqual(
    [],
  );
});

test.each(LIBRARIES)("%s has only the folders whose imports the linter checks", (name) => {
  const folders = readdirSync(join(ROOT, "packages", name, "src")).filter((entry) => !entry.endsWith(".ts"));
  expect(folders.sort()).toEqual(["analyse", "formats", "model", "node", "present", "rules"]);
});

test.each(LIBRARIES)("%s seeks no file beside its modules, since it may be bundled", (name) => {
  const seeks = (file) => /assetPath|import\.meta/.test(withoutComments(file).replace(/embedFile\([^)]*\)/g, ""));
  expect(sourcesOf(name).filter(seeks)).toEqual([]);
});
