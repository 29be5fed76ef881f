import { existsSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { type Entry, type Folder, textOf } from "@diag/io";
import { diskFolder } from "@diag/io/node";
import type { Language } from "../../model/plugins.ts";

const DEFINES_RUN = /^(export )?(async )?(def|function\*?|const) run\b/m;
// In a package, a module with neither of these words is a helper.
const MAY_BE_BENCHMARK = /(?<![.\w])run\b|__main__|import \*/;

export interface SuiteFolder {
  /** The file of each benchmark, in the order of their names. */
  readonly files: Map<string, string>;
  /** What looks like a benchmark and is not run: a broken link, a second file of one name, or one in a subfolder. */
  readonly skipped: string[];
}

/** The benchmarks that `language` finds in a suite. Interpreters open them by path, so a suite is a real folder. */
export function readSuiteFolder(suite: string, { extensions }: Language): SuiteFolder {
  const isSource = ({ path }: Entry): boolean => extensions.includes(extname(path));
  const found: [name: string, file: string][] = [];
  const skipped: string[] = [];
  const isPackage = existsSync(join(suite, "__init__.py"));
  // Hidden files are editors' and macOS's leftovers, and __init__.py only makes the suite a package.
  for (const entry of diskFolder(suite)
    .list()
    .filter(({ name }) => !name.startsWith(".") && name !== "__init__.py")) {
    if (entry.kind === "folder") {
      const main = extensions.map((extension) => join(entry.path, `__main__${extension}`)).find(existsSync);
      if (main) found.push([entry.name, main]);
      else skipped.push(...benchmarksIn(entry, isSource));
    } else if (isSource(entry)) {
      if (entry.kind === "file" && isPackage && !MAY_BE_BENCHMARK.test(textOf(entry))) continue;
      if (entry.kind === "file") found.push([basename(entry.path, extname(entry.path)), entry.path]);
      else skipped.push(entry.path);
    }
  }
  const files = new Map(found.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  return { files, skipped: [...skipped, ...found.flatMap(([name, file]) => (files.get(name) === file ? [] : file))] };
}

function benchmarksIn(folder: Folder, isSource: (entry: Entry) => boolean): string[] {
  try {
    const sources = folder.list().filter(isSource);
    return sources.filter((entry) => entry.kind === "file" && DEFINES_RUN.test(textOf(entry))).map(({ path }) => path);
  } catch {
    return [folder.path];
  }
}
