// Readers see only sources and folders. Behind them stand the disk, memory, a browser's files, an archive or
// standard input. Both are plain objects, so they can pass between libraries.
import type { Bytes, OpenBytes } from "./bytes.ts";
import type { Spill } from "./runtime.ts";

interface Named {
  /** The last part of the path. A source's lacks a final `.gz`, since it is read gunzipped. */
  readonly name: string;
  /** For messages. Inside an archive, it goes on from the archive's own: `job.tar.gz/dumps/rank_0`. */
  readonly path: string;
}

/** Named bytes that can be read at any offset. */
export interface Source extends Named {
  /** Tells it from a folder. */
  readonly kind: "file";
  /** Opens the bytes as they are stored. Readers use `openSource` and its kin, which see through gzip. */
  openStored(): OpenBytes;
  /** The size as stored, and the time of the last change where that is known. */
  stat(): {
    /** In bytes, before gunzipping. */
    readonly size: number;
    /** In ms since 1970. Absent where it is not known. */
    readonly modifiedMs?: number | undefined;
  };
  /** Equal for all paths, through links, to the same file. */
  identity(): string;
  /** Where the bytes lie, for handing them to a thread or a program. */
  readonly place?: Place | undefined;
  /** Set for a path into an archive that is not yet open. `openArchives` gives what lies there. */
  readonly within?:
    | {
        /** The file to unpack. */
        readonly archive: Source;
        /** The path inside it. */
        readonly inner: string;
      }
    | undefined;
}

/** A file of its own, or a range of an unpacked archive. */
export type Place =
  | {
      /** The path on this machine. */
      readonly file: string;
    }
  | {
      /** Holds the unpacked archive. */
      readonly spill: Spill;
      /** The offset in `spill`, in bytes. */
      readonly start: number;
    };

/** Lists sources and folders. */
export interface Folder extends Named {
  /** Tells it from a source. */
  readonly kind: "folder";
  /** What lies directly in it, sorted by name, with links followed. It may leave out the names that `wants` rejects. */
  list(wants?: (name: string) => boolean): readonly Entry[];
  /** The entry of this name, or the gzipped one. */
  get(name: string): Entry | undefined;
  /**
   * Where `get` costs a system call: the file of just this plain name, unchecked. Reading it throws if it is absent.
   */
  readonly unchecked?: ((name: string) => Source) | undefined;
  /** Equal for all paths, through links, to the same folder. A folder's begins with those of the folders above it. */
  identity(): string;
  /** Set for a folder on this machine. */
  readonly place?:
    | {
        /** Its path there. */
        readonly file: string;
      }
    | undefined;
}

/** What a folder lists but no reader can use, such as a pipe or a link that leads nowhere. */
export interface Unreadable extends Named {
  /** Tells it from a source and a folder. */
  readonly kind: "unreadable";
  /** Completes "PATH: ". */
  readonly reason: string;
}

/** What a call over sources takes. */
export type Input = Source | Folder;
export type Entry = Input | Unreadable;

export function sourceName(storedName: string): string {
  return storedName.replace(/(?<=.)\.gz$/i, "");
}

export function joinPath(folder: string, name: string): string {
  return folder === "" || folder === "." ? name : `${folder.replace(/\/+$/, "")}/${name}`;
}

export function byName(a: Named, b: Named): number {
  return a.name === b.name ? Number(a.path > b.path) - Number(a.path < b.path) : a.name < b.name ? -1 : 1;
}

let sourcesMade = 0;

/** A source over bytes that need no opening. */
export function sourceOver(
  bytes: Bytes,
  facts: { modifiedMs?: number | undefined; place?: Place | undefined } = {},
): Source {
  const identity = `${bytes.name}#${sourcesMade++}`;
  return {
    kind: "file",
    name: sourceName(bytes.name.slice(bytes.name.lastIndexOf("/") + 1)),
    path: bytes.name,
    openStored: () => ({ ...bytes, close: () => undefined }),
    stat: () => ({ size: bytes.size, modifiedMs: facts.modifiedMs }),
    identity: () => identity,
    place: facts.place,
  };
}
