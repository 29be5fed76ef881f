import { type Input, type Skipped, type Source, walk } from "@diag/io";
import { parseDumpName } from "./dump/file-names.ts";

interface FoundFile {
  readonly source: Source;
  readonly rank: number;
  /** Whether the user named this very file, rather than its folder. */
  readonly named: boolean;
}

export interface FoundFiles {
  readonly files: readonly FoundFile[];
  /** Every file, for a second look at those that are no dumps. */
  readonly all: readonly { source: Source; named: boolean }[];
  /** Files that the user named, and whose names hold no rank. */
  readonly withoutRank: readonly string[];
  /** Folders, links and archives that were not searched. */
  readonly skipped: readonly Skipped[];
}

/** The files that may be dumps, each once, sorted by path. `prefix` must occur in their names. */
export async function findFiles(inputs: readonly Input[], prefix = "", signal?: AbortSignal): Promise<FoundFiles> {
  const sorted = inputs.toSorted(byPath);
  const named = sorted.filter((input) => input.kind === "file");
  const { listings, skipped, archives } = await walk(
    sorted.filter((input) => input.kind === "folder"),
    { signal },
  );
  const archivePaths = new Set(archives.map(({ path }) => path));
  const listed = listings.flatMap(({ files }) => files).filter(({ path }) => !archivePaths.has(path));

  const isOpened = (archive: string): boolean => inputs.some(({ path }) => `${path}/`.startsWith(`${archive}/`));

  const found = (sources: readonly Source[], isNamed: boolean): FoundFile[] =>
    sources.flatMap((source) => {
      const rank = source.name.includes(prefix) ? rankAfter(prefix, source.name) : undefined;
      return rank === undefined ? [] : [{ source, rank, named: isNamed }];
    });
  const files = [...found(listed, false), ...found(named, true)];
  // One search meets each folder once, so only a named file can come twice.
  const distinct =
    named.length === 0
      ? files
      : [...new Map(files.map((file) => [`${file.rank} ${file.source.identity()}`, file])).values()];
  return {
    files: distinct.sort((a, b) => byPath(a.source, b.source)),
    all: [
      ...listed
        .filter(({ path }) => !named.some((one) => one.path === path))
        .map((source) => ({ source, named: false })),
      ...named.map((source) => ({ source, named: true })),
    ].filter(({ source }) => source.name.includes(prefix)),
    withoutRank: named.filter(({ name }) => rankAfter(prefix, name) === undefined).map(({ path }) => path),
    skipped: [...skipped, ...archives.filter(({ path }) => !isOpened(path))].sort(byPath),
  };
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}

/** PyTorch puts nothing between the prefix and the rank, so only the prefix can tell them apart when it ends in a digit. */
function rankAfter(prefix: string, name: string): number | undefined {
  const at = name.indexOf(prefix);
  return parseDumpName(at < 0 ? name : name.slice(at + prefix.length)).rank;
}
