import { createHash } from "node:crypto";
import type { Warning } from "@diag/calls";
import { createPacer, DiagError, mapLimited } from "@diag/calls";
import {
  type Entry,
  filesOf,
  type Item,
  mediaOf,
  type PictureFormat,
  type ProbeRecord,
  type RangeNote,
  RECORD_FORMAT,
  type RecordFacts,
  recordSchema,
} from "../model/record.ts";
import { belongsTo, nameHint } from "../model/run-layout.ts";
import { compareWith, inTheWay, replaceableDocument } from "../store/own-files.ts";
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
  /** The stem is not new, so files may already lie under its names. */
  readonly mayExist?: boolean;
  /** In a dry run, the ranges that earlier records would have saved. */
  readonly imaginedRanges?: RangeNote[] | undefined;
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
    this.ranges = new RangeBook(options.store, options.imaginedRanges);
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
    const { store, folder, stem, mayExist, signal } = this.options;
    const recordPath = `${folder}/${stem}.json`;
    const earlier = mayExist ? await replaceableDocument(store, recordPath, recordSchema) : undefined;
    // Clips take longest, so they start first.
    const items = entries
      .flatMap((entry) => entry.items)
      .toSorted((a, b) => Number(b.type === "clip") - Number(a.type === "clip"));
    const names = new Map<string, string>();
    await mapLimited(filesOf(items), FILES_AT_ONCE, async (name) => {
      signal?.throwIfAborted();
      const produce = this.#files.get(name);
      if (produce) names.set(name, await this.#writeMedia(name, await produce()));
    });
    await this.ranges.save(stem);
    const record: ProbeRecord = {
      schema: RECORD_FORMAT,
      ...facts,
      entries: entries.map((entry, index) => {
        // An earlier try may have had the flag that this value needs.
        const before = earlier?.entries[index];
        if (entry.problem !== undefined && before?.key === entry.key && before.problem === undefined) return before;
        return { ...entry, items: entry.items.map((item) => renamed(item, names)) };
      }),
    };
    await store.write(recordPath, JSON.stringify(record));

    const current = new Set(mediaOf(record.entries));
    const outdated = mediaOf(earlier?.entries ?? []).filter((name) => belongsTo(stem, name) && !current.has(name));
    await mapLimited(outdated, FILES_AT_ONCE, (name) => store.remove(`${folder}/${name}`));
    return record;
  }

  /** Media is never replaced. Where its name is taken, it gets one from its content. Gives the name. */
  async #writeMedia(wanted: string, bytes: Uint8Array): Promise<string> {
    const { store, folder, mayExist } = this.options;
    const tryName = async (name: string): Promise<boolean> => {
      const found = mayExist ? await compareWith(store, `${folder}/${name}`, bytes) : "absent";
      if (found === "absent") await store.write(`${folder}/${name}`, bytes);
      return found !== "other";
    };
    if (await tryName(wanted)) return wanted;
    const spare = wanted.replace(/\.\w+$/, `.${createHash("sha256").update(bytes).digest("hex").slice(0, 12)}$&`);
    if (await tryName(spare)) return spare;
    throw new DiagError("output_exists", inTheWay(store, `${folder}/${spare}`));
  }
}

function renamed(item: Item, names: ReadonlyMap<string, string>): Item {
  const nameOf = (name: string): string => names.get(name) ?? name;
  if (item.type === "array") return { ...item, file: nameOf(item.file) };
  const { file, overlay, raw } = item;
  return {
    ...item,
    file: nameOf(file),
    overlay: overlay && nameOf(overlay),
    raw: raw && { ...raw, file: nameOf(raw.file) },
  };
}
