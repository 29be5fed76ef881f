import { createHash } from "node:crypto";
import { isDiagError } from "@diag/calls";
import { type RangeNote, rangeNoteSchema, type ValueRange } from "../model/record.ts";
import { RANGES_FOLDER } from "../model/run-layout.ts";
import { readDocument } from "../read/run.ts";
import { replaceableDocument } from "../store/own-files.ts";
import type { Store } from "../store/store.ts";

export interface KnownRange {
  readonly range: ValueRange;
  /** True when the user gave it, and false when it was inferred. */
  readonly given: boolean;
}

/** Remembers each slot's range from step to step. Ranks add files of their own, and only when a range changes. */
export class RangeBook {
  readonly #store: Store;
  readonly #unsaved = new Map<string, RangeNote>();
  readonly #imagined: RangeNote[];
  #names: Promise<string[]> | undefined;

  /** `imagined` holds the notes that a dry run would have saved so far. */
  constructor(store: Store, imagined: RangeNote[] = []) {
    this.#imagined = imagined;
    this.#store = store;
  }

  /** The range given last, or else the widest inferred, whatever order the ranks came in. */
  async lookUp(slot: string): Promise<KnownRange | undefined> {
    this.#names ??= this.#store.list(RANGES_FOLDER).then(({ files }) => files);
    const names = (await this.#names).filter((name) => name.startsWith(idOf(slot)));
    const notes = await Promise.all(
      names.map((name) =>
        readDocument(this.#store, `${RANGES_FOLDER}/${name}`, rangeNoteSchema).catch((error) =>
          isDiagError(error) ? [] : Promise.reject(error),
        ),
      ),
    );
    const rank = ({ given, writtenAtMs, range }: RangeNote): number => (given ? writtenAtMs : range[1] - range[0]);
    return [...notes.flat(), ...this.#imagined.filter((note) => note.slot === slot)].sort(
      (a, b) => Number(b.given) - Number(a.given) || rank(b) - rank(a),
    )[0];
  }

  note(slot: string, { range, given }: KnownRange): void {
    this.#unsaved.set(slot, { slot, range: [...range], given, writtenAtMs: Date.now() });
  }

  imagineSaved(): void {
    this.#imagined.push(...this.#unsaved.values());
  }

  async save(stem: string): Promise<void> {
    for (const [slot, note] of this.#unsaved) {
      const path = `${RANGES_FOLDER}/${idOf(slot)}.${stem}.json`;
      await replaceableDocument(this.#store, path, rangeNoteSchema);
      await this.#store.write(path, JSON.stringify(note));
    }
  }
}

function idOf(slot: string): string {
  return createHash("sha256").update(slot).digest("hex").slice(0, 16);
}
