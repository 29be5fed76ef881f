// Build time only. A package's files become assets by where they lie:
//
//   assets/NAME.css            embedded in the module `@diag/assets/embedded/PACKAGE`
//   browser/NAME.entry.ts(x)   bundled for browsers, and embedded as NAME.js
//   wasm/NAME.wat              assembled, and embedded as NAME.wasm
//   wasm/NAME.wat.ts           the same, from the text that the module exports by default
//   all else in assets/        copied as it is, for the CLI's `assetPath`; a library uses `embedFile`
import { createHash } from "node:crypto";
import { existsSync, globSync, readFileSync, realpathSync } from "node:fs";
import { cp, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import type { Options } from "tsup";
import loadWabt from "wabt";
import { builtinsWithoutRequire, embedFiles, NATIVE_PACKAGES, portableYaml } from "./embed-plugin.ts";
import { inlinedPackages, writeNotices } from "./notices.ts";

interface Manifest {
  private?: boolean;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const METAFILE = "dist/metafile-esm.json";

type NamedText = [name: string, text: string];

// This file is also bundled into tsup's configuration, which keeps `import.meta.url`.
const EMBEDDED_DIR = fileURLToPath(new URL("../../embedded", import.meta.url));

/** Writes each package's module of embedded assets. The sources import those, so this comes before all else. */
export async function embedAssets(packageDirs: readonly string[]): Promise<void> {
  await mkdir(EMBEDDED_DIR, { recursive: true });
  // The CLI's scripts hold the libraries, with their own assets.
  const isCli = (dir: string): number => Number(basename(dir) === "cli");
  for (const dir of packageDirs.toSorted((a, b) => isCli(a) - isCli(b))) {
    const inlined: string[] = [];
    const texts = [
      ...readStyles(join(dir, "assets")),
      ...(await bundleScripts(join(dir, "browser"), inlined)),
      ...(await assembleWasm(join(dir, "wasm"))),
    ];
    if (texts.length === 0) continue;
    const assets = texts.map(([name, text]) => [
      name,
      { text, sha256: createHash("sha256").update(text).digest("base64") },
    ]);
    // Two libraries may be built at once, and both need the page's.
    const path = join(EMBEDDED_DIR, `${basename(dir)}.js`);
    const code = `const assets = ${JSON.stringify(Object.fromEntries(assets))};\nexport default (name) => assets[name];\n`;
    for (const [file, text] of [
      [path, code],
      [`${path}.inlined`, inlined.join("\n")],
    ] as const) {
      await writeFile(`${file}.${process.pid}`, text);
      await rename(`${file}.${process.pid}`, file);
    }
  }
}

/** What all builds by tsup share. `buildMore` runs on the output, and gives the packages that it has inlined. */
export function nodeBuild(packageDirs: readonly string[], buildMore = async (): Promise<string[]> => []): Options {
  const inWorkers: string[] = [];
  return {
    format: "esm",
    target: "node20",
    removeNodeProtocol: false,
    external: NATIVE_PACKAGES,
    esbuildPlugins: [embedFiles(inWorkers), builtinsWithoutRequire, portableYaml],
    metafile: true,
    onSuccess: async () => finishBuild(packageDirs, [...inWorkers, ...(await buildMore())]),
  };
}

/** Copies the assets, and writes the notices. */
async function finishBuild(packageDirs: readonly string[], inlined: readonly string[]): Promise<void> {
  await copyAssets(packageDirs, "dist/assets");
  const inScripts = packageDirs
    .map((dir) => join(EMBEDDED_DIR, `${basename(dir)}.js.inlined`))
    .flatMap((path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : []));
  const inModules = inlinedPackages(JSON.parse(await readFile(METAFILE, "utf8")));
  await rm(METAFILE);
  writeNotices([...inModules, ...inScripts, ...inlined], "dist/NOTICES.txt");
}

/** Copies the other assets of each package into `outDir/<the package's folder name>/`. */
export async function copyAssets(packageDirs: readonly string[], outDir: string): Promise<void> {
  await rm(outDir, { recursive: true, force: true });
  for (const dir of packageDirs.filter((one) => existsSync(join(one, "assets")))) {
    const filter = (path: string): boolean => !/(__pycache__|\.css)$/.test(path);
    await cp(join(dir, "assets"), join(outDir, basename(dir)), { recursive: true, filter });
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

function readStyles(sourceDir: string): NamedText[] {
  return globSync("*.css", { cwd: sourceDir }).map((name) => [name, readFileSync(join(sourceDir, name), "utf8")]);
}

/** Adds the packages whose code they hold to `inlined`. */
async function bundleScripts(sourceDir: string, inlined: string[]): Promise<NamedText[]> {
  const scripts: NamedText[] = [];
  for (const entry of globSync("*.entry.{ts,tsx}", { cwd: sourceDir })) {
    const { outputFiles, metafile } = await build({
      entryPoints: [join(sourceDir, entry)],
      write: false,
      metafile: true,
      bundle: true,
      minify: true,
      format: "iife",
      target: "es2022",
      jsx: "automatic",
      jsxImportSource: "preact",
    });
    inlined.push(...inlinedPackages(metafile));
    scripts.push([entry.replace(/\.entry\.tsx?$/, ".js"), outputFiles.map(({ text }) => text).join("")]);
  }
  return scripts;
}

async function assembleWasm(sourceDir: string): Promise<NamedText[]> {
  const modules: NamedText[] = [];
  for (const entry of globSync("*.{wat,wat.ts}", { cwd: sourceDir })) {
    const path = join(sourceDir, entry);
    const text: string = entry.endsWith(".ts")
      ? (await import(pathToFileURL(path).href)).default
      : await readFile(path, "utf8");
    const module = (await loadWabt()).parseWat(entry, text, { simd: true, bulk_memory: true, multi_value: true });
    module.validate();
    modules.push([entry.replace(/\.wat(\.ts)?$/, ".wasm"), Buffer.from(module.toBinary({}).buffer).toString("base64")]);
  }
  return modules;
}
