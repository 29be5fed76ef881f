// Build time only. A package's files become assets by where they lie:
//
//   assets/**                  copied as they are
//   browser/NAME.entry.ts(x)   bundled for browsers into NAME.js
//   wasm/NAME.wat              assembled into NAME.wasm
//   wasm/NAME.wat.ts           the same, from the text that the module exports by default
import { existsSync, globSync, readFileSync, realpathSync } from "node:fs";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import loadWabt from "wabt";

interface Manifest {
  private?: boolean;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** Builds the assets of each package into `outDir/<the package's folder name>/`. */
export async function buildAssets(packageDirs: readonly string[], outDir: string): Promise<void> {
  await rm(outDir, { recursive: true, force: true });
  for (const packageDir of packageDirs) {
    const target = join(outDir, basename(packageDir));
    await copyFiles(join(packageDir, "assets"), target);
    await bundleScripts(join(packageDir, "browser"), target);
    await assembleWasm(join(packageDir, "wasm"), target);
  }
}

/** The folder of every package in the workspace at `root`. */
export function workspacePackages(root: string): string[] {
  return globSync("packages/*/package.json", { cwd: root }).map((manifest) => resolve(root, dirname(manifest)));
}

/** The folder of a published package, and those of the private packages that are bundled into it. */
export function bundledPackages(packageDir: string): string[] {
  const found = new Set([realpathSync(packageDir)]);
  for (const dir of found) {
    const { dependencies, devDependencies } = readManifest(dir);
    for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
      if (!name.startsWith("@diag/")) continue;
      const dependencyDir = join(dir, "..", basename(name));
      if (readManifest(dependencyDir).private) found.add(dependencyDir);
    }
  }
  return [...found];
}

function readManifest(packageDir: string): Manifest {
  return JSON.parse(readFileSync(join(packageDir, "package.json"), "utf8"));
}

async function copyFiles(sourceDir: string, target: string): Promise<void> {
  if (!existsSync(sourceDir)) return;
  await cp(sourceDir, target, { recursive: true, filter: (path) => basename(path) !== "__pycache__" });
}

async function bundleScripts(sourceDir: string, target: string): Promise<void> {
  for (const entry of globSync("*.entry.{ts,tsx}", { cwd: sourceDir })) {
    await build({
      entryPoints: [join(sourceDir, entry)],
      outfile: join(target, entry.replace(/\.entry\.tsx?$/, ".js")),
      bundle: true,
      minify: true,
      format: "iife",
      target: "es2022",
      jsx: "automatic",
      jsxImportSource: "preact",
    });
  }
}

async function assembleWasm(sourceDir: string, target: string): Promise<void> {
  for (const entry of globSync("*.{wat,wat.ts}", { cwd: sourceDir })) {
    const path = join(sourceDir, entry);
    const text: string = entry.endsWith(".ts")
      ? (await import(pathToFileURL(path).href)).default
      : await readFile(path, "utf8");
    const module = (await loadWabt()).parseWat(entry, text, { simd: true, bulk_memory: true, multi_value: true });
    module.validate();
    await mkdir(target, { recursive: true });
    await writeFile(join(target, entry.replace(/\.wat(\.ts)?$/, ".wasm")), module.toBinary({}).buffer);
  }
}
