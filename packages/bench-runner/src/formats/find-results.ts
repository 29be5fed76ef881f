import { createPacer, isDiagError, type Warning } from "@diag/calls";
import { type Folder, formatOf, type Skipped, type Source, walk } from "@diag/io";
import { listSome } from "@diag/terminal";
import type { ResultsFormat } from "./format.ts";
import { identify } from "./read-results.ts";
import { RESULTS_FORMATS } from "./table.ts";

// Our own reports and journals, which hold no further results.
const BESIDE_RESULTS = /\.(html|md|csv|journal)$/i;

/** A file of results. One that was named itself has no folder. */
export interface FoundFile {
  readonly source: Source;
  readonly folder?: Folder;
  readonly format?: ResultsFormat | undefined;
  /** Set in a subfolder, where many files may have one name. */
  readonly innerPath?: string | undefined;
}

export interface FoundResults {
  /** In the order of their paths, with 9 before 10. */
  readonly files: readonly FoundFile[];
  /** JSON that is too damaged to tell whether it held results. Reading it reports why. */
  readonly damaged: readonly FoundFile[];
  /** What holds or may hold results, and is not read. */
  readonly skipped: readonly Skipped[];
  /** Files of no known format. */
  readonly others: readonly Skipped[];
}

/**
 * The files of results in a folder and its subfolders, among whatever else lies there. Results below other results
 * are not read, since such a subfolder is more likely another machine's than part of this run.
 */
export async function findResults(root: Folder, signal: AbortSignal | undefined): Promise<FoundResults> {
  const { listings, skipped, archives } = await walk([root], { signal });
  const notes = new Map([...skipped, ...archives].map((note) => [note.path, note]));
  const [files, damaged, others]: [FoundFile[], FoundFile[], Skipped[]] = [[], [], []];
  const homes: string[] = [];
  const pace = createPacer(signal);
  for (const { folder, files: all, depth } of listings.toSorted((a, b) => a.depth - b.depth)) {
    const isBelowResults = homes.some((home) => folder.path.startsWith(home));
    for (const source of all.filter(({ path }) => !notes.has(path))) {
      await pace();
      const steps = source.path.split(/[/\\]/);
      const file = { source, folder, innerPath: depth > 0 ? steps.slice(-depth - 1).join("/") : undefined };
      const kind = kindOf(source);
      if (kind === "other") {
        if (!BESIDE_RESULTS.test(source.name)) others.push(noteOf(source.path, "is no file of results"));
      } else if (isBelowResults) {
        notes.set(folder.path, noteOf(folder.path, "is a folder beside results; name it to have it read"));
      } else if (kind === "damaged") damaged.push(file);
      else files.push({ ...file, format: kind });
    }
    const last = files.at(-1);
    if (last?.folder === folder) homes.push(last.source.path.replace(/[^/\\]*$/, ""));
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  files.sort((a, b) => compare(a.source.path, b.source.path));
  const paths = new Set(files.map(({ source }) => source.path));
  const companions = [...new Set(files.flatMap(({ format }) => format?.companions ?? []))];
  return {
    files: files.filter(({ source: { path }, format }) => {
      const later = format?.replacedBy?.(path) ?? path;
      return later === path || !paths.has(later);
    }),
    damaged,
    skipped: [...notes.values()].sort((a, b) => compare(a.path, b.path)),
    others: others.filter(({ path }) => !companions.some((names) => names.test(path.replace(/.*[/\\]/s, "")))),
  };
}

export function noteOf(path: string, cause: string): Skipped {
  return { path, message: `${path}: ${cause}` };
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

function kindOf(source: Source): ResultsFormat | "damaged" | "other" {
  try {
    const known = formatOf(RESULTS_FORMATS, source);
    return known ?? (/\.(json|txt)$/i.test(source.name) ? identify(source).format : undefined) ?? "other";
  } catch (error) {
    if (!isDiagError(error)) throw error;
    // A log may start with a bracket, or be empty.
    return /\.txt$/i.test(source.name) ? "other" : "damaged";
  }
}
