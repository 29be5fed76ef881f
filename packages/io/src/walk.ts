import { createPacer, DiagError, isDiagError } from "@diag/calls";
import type { Entry, Folder, Input, Source } from "./source.ts";

// A trainer's output folder nests a few levels. Deeper than this lies something else, such as a virtual environment.
const MAX_DEPTH = 8;
const MAX_FILES = 1_000_000;
const ARCHIVE_NAME = /\.(tar|tgz|zip)$/i;

/** What a search could not look into. `message` names the path and the cause. */
export interface Skipped {
  readonly path: string;
  readonly message: string;
}

export interface Listing {
  readonly folder: Folder;
  /** The visible files directly in it. */
  readonly files: readonly Source[];
  /** Those, with the folders and what cannot be read. */
  readonly entries: readonly Entry[];
  /** The folder through which the search came. */
  readonly parent: Folder | undefined;
  readonly depth: number;
}

export interface Walk {
  /** Each folder once, parents before children, and siblings by name. Links come last, so a folder keeps its own name. */
  readonly listings: readonly Listing[];
  /** Folders that cannot be listed or lie too deep, and entries that cannot be read. */
  readonly skipped: readonly Skipped[];
  /** Archives among the files. They are opened only when named, since a huge one may be there by chance. */
  readonly archives: readonly Skipped[];
}

export interface WalkOptions {
  readonly signal?: AbortSignal | undefined;
  /** Whether to look below a folder that has just been listed. Default: always. */
  readonly enters?: ((listing: Listing) => boolean) | undefined;
  /** False for a name that the listing need not have, which spares making thousands of sources. */
  readonly wants?: ((name: string, folder: Folder) => boolean) | undefined;
  /** False where `enters` takes all that is needed, so that no listing stays in memory. Default: true. */
  readonly keepsListings?: boolean | undefined;
}

/** Searches folders, through links. Hidden names are passed over. Rejects if a root cannot be listed. */
export async function walk(roots: readonly Folder[], options: WalkOptions = {}): Promise<Walk> {
  const { signal, enters, wants, keepsListings = true } = options;
  const [listings, skipped, archives]: [Listing[], Skipped[], Skipped[]] = [[], [], []];
  const [seen, pace] = [new Set<string>(), createPacer(signal)];
  const note = ({ path }: Entry, cause: string): Skipped => ({ path, message: `${path}: ${cause}` });
  const links: (() => Promise<void>)[] = [];
  let fileCount = 0;

  const visit = async (
    folder: Folder,
    depth: number,
    parent?: Folder,
    above?: string,
    isLink = false,
  ): Promise<void> => {
    await pace();
    let entries: readonly Entry[];
    let identity: string;
    try {
      identity = folder.identity();
      // A link to a folder above would bring in all that lies beside the input.
      if (seen.has(identity) || above?.startsWith(identity)) return;
      if (above !== undefined && !isLink && identity !== `${above}${folder.name}/`)
        return void links.push(() => visit(folder, depth, parent, above, true));
      if (depth > MAX_DEPTH) return void skipped.push(note(folder, `lies more than ${MAX_DEPTH} folders deep`));
      entries = folder.list(wants && ((name) => wants(name, folder))).filter(({ name }) => !name.startsWith("."));
    } catch (error) {
      if (depth === 0 || !isDiagError(error)) throw error;
      return void skipped.push({ path: folder.path, message: error.message });
    }
    seen.add(identity);
    const listing = { folder, parent, depth, entries, files: entries.filter((entry) => entry.kind === "file") };
    if (keepsListings) {
      listings.push(listing);
      fileCount += listing.files.length;
    }
    if (fileCount > MAX_FILES) throw new DiagError("too_large", `${folder.path}: more than ${MAX_FILES} files`);
    const descends = enters?.(listing) ?? true;
    for (const entry of entries) {
      if (entry.kind === "unreadable") skipped.push(note(entry, entry.reason));
      if (entry.kind === "folder" && descends) await visit(entry, depth + 1, folder, identity);
      if (entry.kind === "file" && ARCHIVE_NAME.test(entry.name))
        archives.push(note(entry, "is an archive; name it to have it read"));
    }
  };
  for (const root of roots) await visit(root, 0);
  for (const follow of links) await follow();
  return { listings, skipped, archives };
}

/** The entry at a path with forward slashes below `folder`. */
export function entryAt(folder: Folder, inner: string): Entry | undefined {
  let at: Entry | undefined = folder;
  for (const part of inner.split("/").filter((step) => step !== "" && step !== ".")) {
    at = at?.kind === "folder" && part !== ".." ? at.get(part) : undefined;
  }
  return at;
}

/** The file at `inner`. Throws `not_found` or `not_a_file`. */
export function fileAt(folder: Folder, inner: string): Source {
  const entry = entryAt(folder, inner);
  if (entry?.kind === "file") return entry;
  if (!entry) throw new DiagError("not_found", `${folder.path.replace(/\/+$/, "")}/${inner}: no such file or folder`);
  const cause = entry.kind === "folder" ? "is a folder, where a file is needed" : entry.reason;
  throw new DiagError("not_a_file", `${entry.path}: ${cause}`);
}

/** The input itself, or the one file of a folder or an archive that holds nothing else. */
export function onlyFile(input: Input): Source {
  if (input.kind === "file") return input;
  const [only, another] = input.list().filter(({ name }) => !name.startsWith("."));
  if (only?.kind === "file" && !another) return only;
  throw new DiagError("not_a_file", `${input.path}: is a folder, where a file is needed`);
}
