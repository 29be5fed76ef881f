import type { Warning } from "@diag/results";
import { createPacer, mapLimited } from "@diag/tasks";
import {
  type Entry,
  filesOf,
  type PictureFormat,
  type ProbeRecord,
  RECORD_FORMAT,
  type RecordFacts,
} from "../model/record.ts";
import { nameHint } from "../model/run-layout.ts";
import type { Store } from "../store/store.ts";
import { RangeBook } from "./range-book.ts";

// sharp and ffmpeg work outside the event loop, so several files at once use every core.
const FILES_AT_ONCE = 4;

export interface DraftingOptions {
  readonly store: Store;
  readonly folder: string;
  readonly stem: string;
  readonly format: PictureFormat;
  /** Stands in file names in place of the key. */
  readonly filePrefix?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** One record in the making. Nothing is encoded or written until `commit`, so a refused value leaves no trace. */
export class Drafting {
  readonly options: DraftingOptions;
  readonly ranges: RangeBook;
  readonly warnings: Warning[] = [];
  readonly pace: () => Promise<void>;
  readonly #files = new Map<string, () => Promise<Uint8Array>>();

  constructor(options: DraftingOptions) {
    this.options = options;
    this.ranges = new RangeBook(options.store);
    this.pace = createPacer(options.signal);
  }

  /** Names a file of this record, which `produce` makes later. */
  addFile(key: string, extension: string, produce: () => Promise<Uint8Array>): string {
    const name = `${this.options.stem}.${this.#files.size}-${nameHint(this.options.filePrefix ?? key)}.${extension}`;
    this.#files.set(name, produce);
    return name;
  }

  warn(code: string, message: string): void {
    if (!this.warnings.some((known) => known.message === message)) this.warnings.push({ code, message });
  }

  /** Writes the media, and the record last: a reader never meets a record whose files are missing. */
  async commit(facts: RecordFacts, entries: Entry[]): Promise<ProbeRecord> {
    const { store, folder, stem, signal } = this.options;
    // Clips take longest, so they start first.
    const items = entries
      .flatMap((entry) => entry.items)
      .toSorted((a, b) => Number(b.type === "clip") - Number(a.type === "clip"));
    await mapLimited(filesOf(items), FILES_AT_ONCE, async (name) => {
      signal?.throwIfAborted();
      const produce = this.#files.get(name);
      if (produce) await store.write(`${folder}/${name}`, await produce());
    });
    await this.ranges.save(stem);
    const record: ProbeRecord = { schema: RECORD_FORMAT, ...facts, entries };
    await store.write(`${folder}/${stem}.json`, JSON.stringify(record));
    return record;
  }
}
