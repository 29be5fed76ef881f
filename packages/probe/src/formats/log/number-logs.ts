import { DiagError, isDiagError, type Warning } from "@diag/calls";
import { LayoutBook } from "../../model/layout-book.ts";
import type { Omissions } from "../../model/omissions.ts";
import { type Entry, type Phase, RECORD_FORMAT } from "../../model/record.ts";
import { LOGS_FOLDER, logPath, newRecordStem, parseLogName } from "../../model/run-layout.ts";
import type { Resume } from "../../model/save.ts";
import type { StepRecords, StoredRecord } from "../../model/step-records.ts";
import { locate, type ReadableStore } from "../../model/store.ts";
import { FileCache } from "./file-cache.ts";
import { indexLog, type LogFile, type LogRow, numberEntriesOfRow, otherEntriesOfRow } from "./log-file.ts";

// Steps are read in order, so each rank needs one file at a time, or two where writers overlap.
const KEPT_BYTES = { least: 4 * 2 ** 20, perRank: 5 * 2 ** 20 };

/** The logs of a run. It knows where each save lies, and holds only a few files' values at a time. */
export class NumberLogs {
  readonly #store: ReadableStore;
  readonly #book: LayoutBook;
  readonly #files = new Map<string, { file: LogFile; storedBytes: number }>();
  readonly #cache: FileCache;
  readonly #ranks = new Set<number>();
  #hasLooked = false;

  constructor(store: ReadableStore, book = new LayoutBook()) {
    this.#store = store;
    this.#book = book;
    this.#cache = new FileCache(store);
  }

  get files(): LogFile[] {
    return [...this.#files.values()].map(({ file }) => file);
  }

  get rows(): LogRow[] {
    return this.files.flatMap(({ rows }) => rows);
  }

  get resumes(): Resume[] {
    return this.files.flatMap(({ notes, rank, writer }) =>
      notes.flatMap(({ step, writtenAtMs, resumes }) =>
        resumes ? { step, rank, writtenAtMs, writer, keys: resumes === "all" ? resumes : new Set(resumes) } : [],
      ),
    );
  }

  rowsAt(phase: Phase, step: number): LogRow[] {
    return this.files.flatMap((file) => (file.phase === phase ? file.rows.filter((row) => row.step === step) : []));
  }

  /** Reads the files that are new or have grown. Gives whether there were any. */
  async refresh(beforeEach?: (done: number, total: number) => Promise<void>): Promise<boolean> {
    const sizes = await this.#store.sizes(LOGS_FOLDER);
    const gone = [...this.#files.keys()].filter((name) => !sizes.has(name));
    for (const name of gone) this.#files.delete(name);
    const changed = [...sizes]
      .filter(([name, { bytes }]) => parseLogName(name) && this.#files.get(name)?.storedBytes !== bytes)
      .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    for (const [done, [name, { bytes }]] of changed.entries()) {
      await beforeEach?.(done, changed.length);
      const file = await this.#index(name);
      if (!file) continue;
      const [earlier, nowMs] = [this.#files.get(name)?.file.rows, Date.now()];
      if (this.#hasLooked)
        for (const [index, row] of file.rows.entries()) row.arrivedAtMs = earlier?.[index]?.arrivedAtMs ?? nowMs;
      this.#files.set(name, { file, storedBytes: bytes });
    }
    this.#hasLooked = true;
    return gone.length + changed.length > 0;
  }

  /** The bytes of a row's file. */
  async bytesOf({ form: { file } }: LogRow): Promise<Uint8Array> {
    const bytes = await this.#cache.get(file.path);
    if (bytes.length < file.size) throw new DiagError("truncated", `${file.location}: has shrunk while it was read`);
    return bytes;
  }

  /** Rows as records, with all their entries or only with those that are more than numbers. */
  async recordsOf(rows: readonly LogRow[], withNumbers: boolean): Promise<StepRecords> {
    const found: StepRecords = { records: [], warnings: [] };
    for (const row of rows) {
      const bytes = await this.bytesOf(row);
      try {
        const numbers = withNumbers ? numberEntriesOfRow(row, bytes) : [];
        found.records.push(recordOf(row, [...numbers, ...otherEntriesOfRow(row, bytes)]));
      } catch (error) {
        if (!isDiagError(error)) throw error;
        found.warnings.push({ code: "unreadable_record", message: `${error.message}.` });
      }
    }
    return found;
  }

  /** What the logs lack. Only a writer's last file may end in half a frame, as a kill leaves it. */
  omissions(): Omissions[] {
    const paths = new Set(this.files.map(({ path }) => path));
    return this.files.flatMap((file) => {
      const { damage, tornAt, location } = file;
      const warnings: Warning[] = damage === undefined ? [] : [{ code: "unreadable_record", message: `${damage}.` }];
      if (tornAt !== undefined) {
        const code = paths.has(logPath({ ...file, part: file.part + 1 })) ? "unreadable_record" : "torn_log";
        warnings.push({
          code,
          message: `${location}: ends in an unfinished save at byte ${tornAt}; all before it was read.`,
        });
      }
      const leftOut = file.notes.flatMap((note) => note.leftOut ?? []);
      const nothing = { step: 0, dropped: 0, warnings: [], missing: [], unseenClips: [], leftOut: [] };
      return [{ ...nothing, warnings, leftOut }, ...file.drops.map((drop) => ({ ...nothing, ...drop }))];
    });
  }

  async #index(name: string): Promise<LogFile | undefined> {
    const [parsed, path] = [parseLogName(name), `${LOGS_FOLDER}/${name}`];
    if (!parsed) return undefined;
    const facts = { ...parsed, path, location: locate(this.#store, path) };
    this.#cache.maxBytes = KEPT_BYTES.least + KEPT_BYTES.perRank * this.#ranks.add(parsed.rank).size;
    try {
      return indexLog(facts, await this.#cache.load(path), this.#book);
    } catch (error) {
      if (!isDiagError(error) || error.code.startsWith("bucket_")) throw error;
      return { ...facts, size: 0, rows: [], notes: [], drops: [], damage: error.message };
    }
  }
}

function recordOf({ rank, step, writtenAtMs, writer, unscheduled, form }: LogRow, entries: Entry[]): StoredRecord {
  const dropped = form.file.drops.find((drop) => drop.step === step && drop.writtenAtMs === writtenAtMs)?.dropped ?? 0;
  const facts = { rank, writtenAtMs, writer, unscheduled, worldSize: form.worldSize, dropped };
  return {
    folder: LOGS_FOLDER,
    stem: newRecordStem(rank, writer),
    record: { schema: RECORD_FORMAT, ...facts, entries },
  };
}
