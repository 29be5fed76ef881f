import { createHash } from "node:crypto";
import { DiagError, mapLimited } from "@diag/calls";
import { type Codecs, Drafting, type DraftingOptions } from "../../analyse/drafts/drafting.ts";
import { compareWith, inTheWay, replaceableDocument } from "../../formats/run/own-files.ts";
import { rangeNotesIn, saveRangeNote } from "../../formats/run/range-notes.ts";
import {
  type Entry,
  filesOf,
  mediaOf,
  type ProbeRecord,
  RECORD_FORMAT,
  type RecordFacts,
  recordSchema,
  renamed,
} from "../../model/record.ts";
import { belongsTo } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";
import { encodeH264, findFfmpeg } from "./h264.ts";
import { nodeHasher } from "./hasher.ts";
import { encodePicture } from "./pictures.ts";
import { encodeWebm } from "./webm.ts";

// sharp and ffmpeg work outside the event loop, so several files at once use every core.
const FILES_AT_ONCE = 4;

interface RecordDraftOptions extends Omit<DraftingOptions, "rangeNotesOf" | "clipFormat" | "hasher"> {
  readonly store: Store;
  readonly folder: string;
  /** The stem is not new, so files may already lie under its names. */
  readonly mayExist?: boolean;
}

/** A draft that can be written to its run. */
export class RecordDraft extends Drafting {
  readonly #place: RecordDraftOptions;

  constructor(options: RecordDraftOptions) {
    super({
      ...options,
      hasher: nodeHasher,
      rangeNotesOf: rangeNotesIn(options.store),
      clipFormat: async () => ((await findFfmpeg()) ? "mp4" : "webm"),
    });
    this.#place = options;
  }

  /** Writes the media, and the record last: a reader never meets a record whose files are missing. */
  async commit(facts: RecordFacts, entries: Entry[]): Promise<ProbeRecord> {
    const { store, folder, stem, mayExist, signal } = this.#place;
    const recordPath = `${folder}/${stem}.json`;
    const earlier = mayExist ? await replaceableDocument(store, recordPath, recordSchema) : undefined;
    // Clips take longest, so they start first.
    const items = entries
      .flatMap((entry) => entry.items)
      .toSorted((a, b) => Number(b.type === "clip") - Number(a.type === "clip"));
    const names = new Map<string, string>();
    await mapLimited(filesOf(items), FILES_AT_ONCE, async (name) => {
      signal?.throwIfAborted();
      const produce = this.files.get(name);
      if (produce) names.set(name, await this.#writeMedia(name, await produce(codecsUntil(signal))));
    });
    for (const note of this.ranges.unsaved) await saveRangeNote(store, stem, note);
    const record: ProbeRecord = {
      schema: RECORD_FORMAT,
      ...facts,
      entries: entries.map((entry, index) => {
        // An earlier try may have had the flag that this value needs.
        const before = earlier?.entries[index];
        if (entry.problem !== undefined && before?.key === entry.key && before.problem === undefined) return before;
        return { ...entry, items: entry.items.map((item) => renamed(item, (name) => names.get(name) ?? name)) };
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
    const { store, folder, mayExist } = this.#place;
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

function codecsUntil(signal: AbortSignal | undefined): Codecs {
  return {
    picture: encodePicture,
    async clip(pixels, fps) {
      const ffmpeg = await findFfmpeg();
      return ffmpeg ? encodeH264(ffmpeg, pixels, fps, signal) : encodeWebm(pixels, fps, signal);
    },
  };
}
