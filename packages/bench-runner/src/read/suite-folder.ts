import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { extname, join } from "node:path";
import { fileError } from "@diag/calls";
import type { Language } from "../model/plugins.ts";

const DEFINES_RUN = /^(export )?(async )?(def|function\*?|const) run\b/m;

export interface SuiteFolder {
  /** The file of each benchmark, in the order of their names. */
  readonly files: Map<string, string>;
  /** What looks like a benchmark and is not run: a broken link, a second file of one name, or one in a subfolder. */
  readonly skipped: string[];
}

/** The benchmarks that `language` finds in a suite. */
export async function readSuiteFolder(folder: string, language: Language): Promise<SuiteFolder> {
  const entries = await readdir(folder).catch((error: unknown) => Promise.reject(fileError(folder, error)));
  const isSource = (name: string): boolean => language.extensions.includes(extname(name));
  const found: [name: string, file: string][] = [];
  const skipped: string[] = [];
  // Hidden files are editors' and macOS's leftovers.
  for (const entry of entries.filter((name) => !name.startsWith(".")).sort()) {
    const path = join(folder, entry);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      const main = language.extensions.map((extension) => join(path, `__main__${extension}`)).find(existsSync);
      if (main) found.push([entry, main]);
      else skipped.push(...benchmarksBelow(path, isSource));
    } else if (isSource(entry)) {
      if (stats) found.push([entry.slice(0, -extname(entry).length), path]);
      else skipped.push(path);
    }
  }
  const files = new Map(found.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  return { files, skipped: [...skipped, ...found.flatMap(([name, file]) => (files.get(name) === file ? [] : file))] };
}

function benchmarksBelow(folder: string, isSource: (name: string) => boolean): string[] {
  try {
    const sources = readdirSync(folder).filter(isSource);
    return sources.map((name) => join(folder, name)).filter((path) => DEFINES_RUN.test(readFileSync(path, "utf8")));
  } catch {
    return [folder];
  }
}
