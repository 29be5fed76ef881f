import { createPacer, type Warning } from "@diag/calls";
import type { Sighting } from "./analyse/steps/digest.ts";
import { mergeStep } from "./analyse/steps/merge-step.ts";
import { listRecords, missingMedia, type RecordFiles, readRecords } from "./formats/run/step-records.ts";
import type { MergedStep } from "./model/merged-step.ts";
import type { ProbeRecord } from "./model/record.ts";
import { rankOfStem, type StepLocation } from "./model/run-layout.ts";
import type { ReadableStore } from "./model/store.ts";

type Encode = (files: RecordFiles) => Promise<{ record: ProbeRecord; warnings: Warning[] }>;

/** Reads steps, and encodes raw tensors where it meets them: one record at a time, which bounds the memory. */
export class StepReader {
  readonly store: ReadableStore;
  /** What encoding had to say, once for each kind of warning. */
  readonly warnings: Warning[] = [];
  hasMetRawTensors = false;
  readonly #encode: Encode;
  readonly #pace: () => Promise<void>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: ReadableStore, encode: Encode, signal: AbortSignal | undefined) {
    this.store = store;
    this.#encode = encode;
    this.#pace = createPacer(signal);
  }

  async read(location: StepLocation): Promise<MergedStep> {
    return (await this.sight(location)).merged;
  }

  /** A step, and how it was found. */
  async sight(
    location: StepLocation,
    listed?: readonly RecordFiles[],
  ): Promise<{ merged: MergedStep; sighting: Sighting }> {
    await this.#pace();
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

  encode(files: RecordFiles): Promise<ProbeRecord> {
    this.hasMetRawTensors = true;
    const encoding = this.#queue.then(async () => {
      const { record, warnings } = await this.#encode(files);
      this.warnings.push(...warnings.filter(({ code }) => !this.warnings.some((known) => known.code === code)));
      return record;
    });
    this.#queue = encoding.catch(() => undefined);
    return encoding;
  }
}
