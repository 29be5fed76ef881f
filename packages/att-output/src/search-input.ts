import { DiagError, type Warning } from "@diag/calls";
import { type Folder, glimpseOf, type Input, type Skipped, type Source, unknownFormat, walk } from "@diag/io";
import { contentsOf, inNumberOrder } from "./formats/contents.ts";
import type { Contents, Reading, RunFormat } from "./formats/reading.ts";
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
  const found: { folder: Folder; here: Run[] }[] = [];
  const parentOf = new Map<Folder, Folder | undefined>();
  const atOrBelowRuns = new Set<Folder | undefined>();
  const { skipped, archives } = await walk([input], {
    signal: reading.signal,
    // Hundreds of dispatches have thousands of wave files each.
    keepsListings: false,
    wants: firstOfBulk(),
    enters({ folder, parent, entries }) {
      parentOf.set(folder, parent);
      const here = runsInFolder(contentsOf(folder, entries), reading).map((run) => ({ ...run, parent }));
      // What lies below a trace was made from it, unless rocprofv3 wrote it.
      found.push({ folder, here: here.filter((run) => run.isOriginal || !atOrBelowRuns.has(parent)) });
      if (here.length > 0 || atOrBelowRuns.has(parent)) atOrBelowRuns.add(folder);
      return !here.some(({ kind }) => kind === "viewer");
    },
  });
  const placeOf = ({ folder }: { folder: Folder }): string =>
    folder === input ? "" : folder.path.replaceAll("/", "\0");
  const all = inNumberOrder(found, placeOf).flatMap(({ here }) => here);
  // A CSV stands in only for a dispatch of which there is nothing better.
  const isCsv = ({ kind }: Run): boolean => kind === "stats" || kind === "samples";
  const better = new Set(all.flatMap((run) => (isCsv(run) ? [] : run.dispatch)));
  const runs = all.filter((run) => !isCsv(run) || !better.has(run.dispatch));
  const noted = (code: string) => (place: Skipped) => ({ code, message: `${place.message}.` });
  const warnings = [...skipped.map(noted(PATH_SKIPPED)), ...archives.map(noted(ARCHIVE_SKIPPED))];
  if (runs.length > 0) return { runs, skipped: warnings, parentOf };
  // What could not be searched may hold the trace.
  for (const { folder } of warnings.length === 0 ? inNumberOrder(found, placeOf) : []) {
    const [reason] = RUN_FORMATS.flatMap((format) => format.whyNoRuns?.(contentsOf(folder)) ?? []);
    if (reason) throw reason;
  }
  const wanted = RUN_FORMATS.filter(({ whyNoRuns }) => !whyNoRuns)
    .map(({ name }) => name.replace(/^an? /, "no "))
    .join(", ");
  const doubt = warnings[0] ? `. ${warnings[0].message}` : "";
  throw new DiagError("wrong_format", `${input.path}: the folder holds ${wanted}${doubt}`);
}

function firstOfBulk(): (name: string, folder: Folder) => boolean {
  const seenIn = new Map<RunFormat, Folder>();
  return (name, folder) => {
    const format = RUN_FORMATS.find(({ bulkNames }) => bulkNames?.test(name));
    if (!format) return true;
    const isFirst = seenIn.get(format) !== folder;
    seenIn.set(format, folder);
    return isFirst;
  };
}

function runsOfFile(file: Source, reading: Reading): Run[] {
  const glimpse = glimpseOf(file);
  const format = RUN_FORMATS.find((row) => row.recognise(glimpse)) ?? RUN_FORMATS.find((row) => row.mayBe?.(glimpse));
  if (!format) throw unknownFormat(RUN_FORMATS, file);
  return format.runsOf(file, reading);
}

function runsInFolder(contents: Contents, reading: Reading): Run[] {
  for (const format of RUN_FORMATS) {
    const runs = format.runsIn(contents, reading);
    if (runs.length > 0) return runs;
  }
  return [];
}
