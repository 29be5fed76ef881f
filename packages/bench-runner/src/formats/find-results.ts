import type { Warning } from "@diag/calls";
import { type Folder, formatOf, type Skipped, type Source, walk } from "@diag/io";
import { listSome } from "@diag/terminal";
import { RESULTS_FORMATS } from "./table.ts";

// Our own reports and journals, which hold no further results.
const BESIDE_RESULTS = /\.(html|md|csv|journal)$/i;

/** A file of results. One that was named itself has no folder. */
export interface FoundFile {
  readonly source: Source;
  readonly folder?: Folder;
  /** Set in a subfolder, where many files may have one name. */
  readonly innerPath?: string | undefined;
}

export interface FoundResults {
  /** In the order of their paths, with 9 before 10. */
  readonly files: readonly FoundFile[];
  readonly skipped: readonly Skipped[];
}

/**
 * The files of results in a folder. Its subfolders are searched only if it has none, as with one CI artifact a
 * commit: beside results, a subfolder is more likely another machine's.
 */
export async function findResults(root: Folder, signal: AbortSignal | undefined): Promise<FoundResults> {
  const { listings, skipped, archives } = await walk([root], {
    signal,
    enters: ({ files }) => !files.some(holdsResults),
  });
  const notes = new Map([...skipped, ...archives].map((note) => [note.path, note]));
  const skip = (path: string, cause: string): void => {
    if (!notes.has(path)) notes.set(path, { path, message: `${path}: ${cause}` });
  };
  const files = listings.flatMap(({ folder, files: all, depth }) => {
    const own = new Set(all.filter(holdsResults));
    for (const source of all) {
      if (!own.has(source) && !BESIDE_RESULTS.test(source.name)) skip(source.path, "is no file of results");
    }
    for (const { kind, name, path } of own.size > 0 ? folder.list() : []) {
      if (kind === "folder" && !name.startsWith(".")) skip(path, "is a folder beside results; name it to have it read");
    }
    return [...own].map((source) => ({
      source,
      folder,
      innerPath:
        depth > 0
          ? source.path
              .split(/[/\\]/)
              .slice(-depth - 1)
              .join("/")
          : undefined,
    }));
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  return { files: files.sort((a, b) => compare(a.source.path, b.source.path)), skipped: [...notes.values()] };
}

export function skippedWarnings(skipped: readonly Skipped[]): Warning[] {
  if (skipped.length === 0) return [];
  return [
    {
      code: "skipped",
      message: `Not read: ${listSome(
        skipped.map(({ message }) => message),
        3,
      )}.`,
    },
  ];
}

/** A file that cannot be opened counts, so that reading it reports why. */
function holdsResults(source: Source): boolean {
  try {
    return /\.json$/i.test(source.name) || formatOf(RESULTS_FORMATS, source) !== undefined;
  } catch {
    return true;
  }
}
