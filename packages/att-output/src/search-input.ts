import { DiagError, type Warning } from "@diag/calls";
import {
  type Entry,
  type Folder,
  glimpseOf,
  type Input,
  type Skipped,
  type Source,
  unknownFormat,
  walk,
} from "@diag/io";
import { contentsOf, inNumberOrder } from "./formats/contents.ts";
import type { Reading } from "./formats/reading.ts";
import { RUN_FORMATS } from "./formats/table.ts";
import { ARCHIVE_SKIPPED, PATH_SKIPPED, type Run } from "./model/run.ts";

export interface Search {
  /** There is at least one. */
  readonly runs: readonly Run[];
  readonly skipped: readonly Warning[];
  readonly parentOf: ReadonlyMap<Folder | undefined, Folder | undefined>;
}

/** Asks the table of formats for the runs in a file, or in a folder and those below it. */
export async function searchInput(input: Input, reading: Reading): Promise<Search> {
  if (input.kind === "file") return { runs: runsOfFile(input, reading), skipped: [], parentOf: new Map() };
  const runs: Run[] = [];
  const parentOf = new Map<Folder, Folder | undefined>();
  const above: { folder: Folder; holdsRuns: boolean }[] = [];
  const { skipped, archives } = await walk([input], {
    signal: reading.signal,
    arrange: realFoldersFirst,
    enters({ folder, depth }) {
      above.length = depth;
      parentOf.set(folder, above.at(-1)?.folder);
      const here = runsInFolder(folder, reading);
      // What lies below a trace was made from it, unless rocprofv3 wrote it.
      const isBelowRuns = above.some(({ holdsRuns }) => holdsRuns);
      runs.push(...here.filter((run) => !isBelowRuns || run.isOriginal));
      above.push({ folder, holdsRuns: here.length > 0 });
      return !here.some(({ kind }) => kind === "viewer");
    },
  });
  const noted = (code: string) => (place: Skipped) => ({ code, message: `${place.message}.` });
  const warnings = [...skipped.map(noted(PATH_SKIPPED)), ...archives.map(noted(ARCHIVE_SKIPPED))];
  if (runs.length > 0) return { runs, skipped: warnings, parentOf };
  const wanted = RUN_FORMATS.map(({ name }) => name.replace(/^an? /, "no ")).join(", ");
  const doubt = warnings[0] ? `. ${warnings[0].message}` : "";
  throw new DiagError("wrong_format", `${input.path}: the folder holds ${wanted}${doubt}`);
}

function runsOfFile(file: Source, reading: Reading): Run[] {
  const glimpse = glimpseOf(file);
  const format = RUN_FORMATS.find((row) => row.recognise(glimpse)) ?? RUN_FORMATS.find((row) => row.mayBe?.(glimpse));
  if (!format) throw unknownFormat(RUN_FORMATS, file);
  return format.runsOf(file, reading);
}

function runsInFolder(folder: Folder, reading: Reading): Run[] {
  const contents = contentsOf(folder);
  for (const format of RUN_FORMATS) {
    const runs = format.runsIn(contents, reading);
    if (runs.length > 0) return runs;
  }
  return [];
}

/** A folder counts once, and its own name tells more than that of a link such as `latest`. */
function realFoldersFirst(entries: readonly Entry[], parent: Folder): Entry[] {
  const folders = entries.filter((entry) => entry.kind === "folder");
  const isLink = (folder: Folder): boolean => folder.identity().slice(0, -1) !== parent.identity() + folder.name;
  return [
    ...entries.filter(({ kind }) => kind !== "folder"),
    ...inNumberOrder(folders, (folder) => `${isLink(folder) ? "z" : "a"}${folder.name}`),
  ];
}
