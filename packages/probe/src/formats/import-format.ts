import type { Folder, Format, Source } from "@diag/io";
import type { ImportedRecord, Warn } from "../model/imported.ts";
import type { Counts } from "../model/record.ts";

/** One file or folder of another tool's. */
export interface Importable {
  readonly path: string;
  read(): AsyncIterable<ImportedRecord>;
}

export interface ImportSearch {
  readonly warn: Warn;
  /** Each key's latest counts, for tools that write only running totals. */
  readonly totals: Map<string, Counts>;
}

interface ImportPlace {
  readonly folder: Folder;
  readonly files: readonly Source[];
  /** The folder's path inside the input, with a final slash. It keeps the keys of several runs apart. */
  readonly keyPrefix: string;
}

export interface ImportFormat extends Format {
  /** What lies directly in one folder. */
  findIn(place: ImportPlace, search: ImportSearch): Importable[];
}
