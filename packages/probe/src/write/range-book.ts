import { createHash } from "node:crypto";
import { isDiagError } from "@diag/errors";
import * as z from "zod";
import { rangeSchema, type ValueRange } from "../model/record.ts";
import { RANGES_FOLDER } from "../model/run-layout.ts";
import { readDocument } from "../read/run.ts";
import type { Store } from "../store/store.ts";

const noteSchema = z.object({ slot: z.string(), range: rangeSchema, given: z.boolean(), writtenAtMs: z.number() });
type Note = z.infer<typeof noteSchema>;

export interface KnownRange {
  readonly range: ValueRange;
  /** True when the user gave it, and false when it was inferred. */
  readonly given: boolean;
}

/** Remembers each slot's range from step to step. Ranks add files of their own, and only when a range changes. */
export class RangeBook {
  readonly #store: Store;
  readonly #unsaved = new Map<string, Note>();
  #names: Promise<string[]> | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The range given last, or else the widest inferred, whatever order the ranks came in. */
  async lookUp(slot: string): Promise<KnownRange | undefined> {
    this.#names ??= this.#store.list(RANGES_FOLDER).then(({ files }) => files);
    const names = (await this.#names).filter((name) => name.startsWith(idOf(slot)));
    const notes = await Promise.all(
      names.map((name) =>
        readDocument(this.#store, `${RANGES_FOLDER}/${name}`, noteSchema).catch((error) =>
          isDiagError(error) ? [] : Promise.reject(error),
        ),
      ),
    );
    const rank = ({ given, writtenAtMs, range }: Note): number => (given ? writtenAtMs : range[1] - range[0]);
    return notes.flat().sort((a, b) => Number(b.given) - Number(a.given) || rank(b) - rank(a))[0];
  }

  note(slot: string, { range, given }: KnownRange): void {
    this.#unsaved.set(slot, { slot, range: [...range], given, writtenAtMs: Date.now() });
  }

  async save(stem: string): Promise<void> {
    for (const [slot, note] of this.#unsaved) {
      await this.#store.write(`${RANGES_FOLDER}/${idOf(slot)}.${stem}.json`, JSON.stringify(note));
    }
  }
}

function idOf(slot: string): string {
  return createHash("sha256").update(slot).digest("hex").slice(0, 16);
}
