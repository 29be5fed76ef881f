import { createHash } from "node:crypto";
import { mapLimited, type TaskOptions } from "@diag/tasks";
import { fewOfEach } from "./analyse/findings.ts";
import { filesOf, PHASES } from "./model/record.ts";
import { type Transfer, transferOf } from "./model/results.ts";
import { RANGES_FOLDER, type StepLocation } from "./model/run-layout.ts";
import { ensureRun, openRun } from "./read/run.ts";
import { listRecords, readRecords } from "./read/step-records.ts";
import { repeatPasses } from "./repeat-passes.ts";
import { StepReader } from "./step-reader.ts";
import { openStore, type StoreOptions } from "./store/open-store.ts";
import type { Store, StoredFile } from "./store/store.ts";

/** The options of `syncRun`. */
export interface SyncRunOptions extends StoreOptions, TaskOptions {
  /** Go on until `signal` aborts, and then give what was done. */
  readonly follow?: boolean | undefined;
}

const STEPS_AT_ONCE = 3;
const FILES_AT_ONCE = 6;

/**
 * Copies a run to a bucket, or from one, encoding raw tensors first. Files that are already there are skipped,
 * so a sync that was cut short is simply run again. Nothing is deleted at the destination.
 *
 * @example
 * await syncRun("runs/fox", "s3://experiments/fox");
 */
export async function syncRun(run: string, destination: string, options: SyncRunOptions = {}): Promise<Transfer> {
  const [from, to] = [await openRun(run, options), await openStore(destination, options)];
  await ensureRun(to);
  const sync = new Sync(from, to, options);
  await repeatPasses(from, options, (locations) => sync.pass(locations));
  const { result, reader, copiedSteps } = sync;
  return { ...result, steps: copiedSteps.size, warnings: [...fewOfEach(result.warnings), ...reader.warnings] };
}

class Sync {
  readonly result: Transfer;
  readonly reader: StepReader;
  /** Each step's records as they were when it was copied, so that following costs no requests for old steps. */
  readonly copiedSteps = new Map<string, string>();
  readonly #from: Store;
  readonly #to: Store;
  readonly #options: SyncRunOptions;

  constructor(from: Store, to: Store, options: SyncRunOptions) {
    this.#from = from;
    this.#to = to;
    this.#options = options;
    this.result = transferOf("sync", to.location);
    this.reader = new StepReader(from, options);
  }

  async pass(locations: readonly StepLocation[]): Promise<void> {
    await mapLimited(locations, STEPS_AT_ONCE, (location, done) => {
      this.#options.onProgress?.({ label: "Copying", done, total: locations.length });
      return this.#copyStep(location);
    });
    for (const folder of [RANGES_FOLDER, ...PHASES]) {
      const names = (await this.#from.list(folder)).files.filter((name) => name.endsWith(".json"));
      if (names.length > 0) await this.#copyFolder(folder, [], names);
    }
  }

  async #copyStep(location: StepLocation): Promise<void> {
    this.#options.signal?.throwIfAborted();
    const listed = await listRecords(this.#from, location);
    const [id, state] = [location.folders.join(), listed.map(({ stem }) => stem).join()];
    if (this.copiedSteps.get(id) === state) return;
    const { records, warnings } = await readRecords(this.#from, listed, (files) => this.reader.encode(files));
    const problems = records.flatMap(({ record }) => record.entries.flatMap(({ problem }) => problem ?? []));
    this.result.failed += warnings.length + problems.length;
    this.result.warnings.push(
      ...warnings,
      ...problems.map((problem) => ({ code: "not_encoded", message: `${problem}.` })),
    );
    for (const folder of location.folders) {
      const own = records.filter((stored) => stored.folder === folder);
      const media = filesOf(own.flatMap(({ record }) => record.entries.flatMap(({ items }) => items)));
      await this.#copyFolder(
        folder,
        media,
        own.map(({ stem }) => `${stem}.json`),
      );
    }
    this.copiedSteps.set(id, state);
  }

  /** Media goes before the documents that name it, so that a viewer of the destination never meets a gap. */
  async #copyFolder(folder: string, media: readonly string[], documents: readonly string[]): Promise<void> {
    const [here, there] = await Promise.all([this.#from.sizes(folder), this.#to.sizes(folder)]);
    const copy = async (name: string, isDocument: boolean): Promise<void> => {
      this.#options.signal?.throwIfAborted();
      const [path, existing] = [`${folder}/${name}`, there.get(name)];
      if (!here.has(name)) {
        this.result.failed++;
        this.result.warnings.push({
          code: "missing_file",
          message: `${this.#from.location}: lacks ${path}, which a record names.`,
        });
        return;
      }
      // Media never changes once written, so its size is enough. A document may be rewritten.
      const bytes = isDocument || existing?.bytes !== here.get(name)?.bytes ? await this.#from.read(path) : undefined;
      if (!bytes || (existing && (await this.#holds(path, existing, bytes)))) this.result.skipped++;
      else await this.#to.write(path, bytes).then(() => this.result.files++);
    };
    await mapLimited(media, FILES_AT_ONCE, (name) => copy(name, false));
    await mapLimited(documents, FILES_AT_ONCE, (name) => copy(name, true));
  }

  async #holds(path: string, existing: StoredFile, bytes: Uint8Array): Promise<boolean> {
    if (existing.bytes !== bytes.length) return false;
    return (
      existing.md5 === createHash("md5").update(bytes).digest("hex") ||
      Buffer.compare(await this.#to.read(path), bytes) === 0
    );
  }
}
