import type { Warning } from "@diag/results";
import { mergeStep } from "./analyse/merge-step.ts";
import type { MergedStep } from "./model/merged-step.ts";
import type { ProbeRecord } from "./model/record.ts";
import type { StepLocation } from "./model/run-layout.ts";
import { listRecords, type RecordFiles, readRecords } from "./read/step-records.ts";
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

  async read(location: StepLocation, listed?: readonly RecordFiles[]): Promise<MergedStep> {
    this.#options.signal?.throwIfAborted();
    const files = listed ?? (await listRecords(this.store, location));
    return mergeStep(location, await readRecords(this.store, files, (one) => this.encode(one)));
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
