import { createPacer, type Warning } from "@diag/calls";
import type { Sighting } from "./analyse/steps/digest.ts";
import { missingMedia, type RecordFiles, readRecords } from "./formats/run/step-records.ts";
import type { ProbeRecord } from "./model/record.ts";
import { rankOfStem } from "./model/run-layout.ts";
import type { StepRecords } from "./model/step-records.ts";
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

  /** A step's records, and how they were found. */
  async sight(files: readonly RecordFiles[]): Promise<{ found: StepRecords; sighting: Sighting }> {
    await this.#pace();
    const found = await readRecords(this.store, files, (one) => this.encode(one));
    const missing = await missingMedia(this.store, files, found.records);
    return { found, sighting: { listedRanks: [...new Set(files.map(({ stem }) => rankOfStem(stem)))], missing } };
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
