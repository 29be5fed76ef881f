import type { Warning } from "@diag/calls";
import type { Sighting } from "./analyse/digest.ts";
import { mergeStep } from "./analyse/merge-step.ts";
import type { MergedStep } from "./model/merged-step.ts";
import type { ProbeRecord } from "./model/record.ts";
import { rankOfStem, type StepLocation } from "./model/run-layout.ts";
import { listRecords, missingMedia, type RecordFiles, readRecords } from "./read/step-records.ts";
import type { Store } from "./store/store.ts";
import { encodePending, type PendingOptions } from "./write/pending.ts";

/** Reads steps, and encodes raw tensors where it meets them: one record at a time, which bounds the memory. */
export class StepReader {
  readonly store: Store;
  /** What encoding had to say, once for each kind of warning. */
  readonly warnings: Warning[] = [];
  readonly #options: PendingOptions;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: Store, options: PendingOptions) {
    this.store = store;
    this.#options = options;
  }

  async read(location: StepLocation): Promise<MergedStep> {
    return (await this.sight(location)).merged;
  }

  /** A step, and how it was found. */
  async sight(
    location: StepLocation,
    listed?: readonly RecordFiles[],
  ): Promise<{ merged: MergedStep; sighting: Sighting }> {
    this.#options.signal?.throwIfAborted();
    const listedAtMs = Date.now();
    const files = listed ?? (await listRecords(this.store, location));
    const { records, warnings } = await readRecords(this.store, files, (one) => this.encode(one));
    const missing = await missingMedia(this.store, files, records);
    const merged = mergeStep(location, { records, warnings });
    const savedAtMs = merged.savedAtMs.reduce((a, b) => Math.max(a, b), 0);
    // A time far ahead is another machine's clock, and must not keep a step young for ever.
    const quietMs = Math.abs(listedAtMs - savedAtMs);
    return {
      merged,
      sighting: { listedRanks: [...new Set(files.map(({ stem }) => rankOfStem(stem)))], quietMs, missing },
    };
  }

  encode({ folder, stem }: RecordFiles): Promise<ProbeRecord> {
    const encoding = this.#queue.then(async () => {
      const { record, warnings } = await encodePending(this.store, folder, stem, this.#options);
      this.warnings.push(...warnings.filter(({ code }) => !this.warnings.some((known) => known.code === code)));
      return record;
    });
    this.#queue = encoding.catch(() => undefined);
    return encoding;
  }
}
