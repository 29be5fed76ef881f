import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { extname, join } from "node:path";
import { fileError } from "@diag/calls";
import type { Language } from "../model/plugins.ts";

/** The file of each benchmark that `language` finds in a suite, in the order of their names. */
export async function readSuiteFolder(folder: string, language: Language): Promise<Map<string, string>> {
  const entries = await readdir(folder).catch((error: unknown) => Promise.reject(fileError(folder, error)));
  const found: [name: string, file: string][] = [];
  // Hidden files are editors' and macOS's leftovers.
  for (const entry of entries.filter((name) => !name.startsWith(".")).sort()) {
    const path = join(folder, entry);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      const main = language.extensions.map((extension) => join(path, `__main__${extension}`)).find(existsSync);
      if (main) found.push([entry, main]);
    } else if (stats && language.extensions.includes(extname(entry))) {
      found.push([entry.slice(0, -extname(entry).length), path]);
    }
  }
  return new Map(found.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
}
