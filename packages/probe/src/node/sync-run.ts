import { createHash } from "node:crypto";
import {
  mapLimited,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  type Warning,
} from "@diag/calls";
import type * as z from "zod";
import { findDocument, inTheWay } from "../formats/run/own-files.ts";
import { ensureRun } from "../formats/run/run.ts";
import { listRecords, readRecords } from "../formats/run/step-records.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import { filesOf, PHASES, pointerSchema, rangeNoteSchema, recordSchema } from "../model/record.ts";
import { type Transfer, transferOf } from "../model/results.ts";
import { isPointerName, RANGES_FOLDER, type StepLocation, stepId } from "../model/run-layout.ts";
import type { StoredRecord } from "../model/step-records.ts";
import type { Store, StoredFile } from "../model/store.ts";
import type { StepReader } from "../step-reader.ts";
import { withRun } from "./store/open-run.ts";
import { openStore, STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { repeatPasses } from "./store/repeat-passes.ts";
import { LogSync } from "./sync-logs.ts";
import { encodingReader } from "./write/encode-pending.ts";

/** The options of `syncRun`. */
export interface SyncRunOptions extends StoreOptions, TaskOptions {
  /** Go on until `signal` aborts, and then give what was done. */
  readonly follow?: boolean | undefined;
  /** Is told when an outage begins, which `follow` waits out. */
  readonly onWarning?: ((warning: Warning) => void) | undefined;
}

/** One folder's files on both sides. */
interface Listing {
  readonly folder: string;
  readonly here: ReadonlyMap<string, StoredFile>;
  readonly there: ReadonlyMap<string, StoredFile>;
}

const STEPS_AT_ONCE = 3;
const FILES_AT_ONCE = 6;

const OPTIONS: OptionNames<SyncRunOptions> = { ...STORE_OPTIONS, ...TASK_OPTIONS, follow: true, onWarning: true };

/**
 * Copies a run to a bucket, or from one, encoding raw tensors first. Files that are already there are skipped,
 * so a sync that was cut short is simply run again. At the destination nothing is deleted, and only probe's own
 * documents are replaced.
 *
 * @example
 * await syncRun("runs/fox", "s3://experiments/fox");
 */
export async function syncRun(run: string, destination: string, options: SyncRunOptions = {}): Promise<Transfer> {
  return withRun(run, options, async (from) => {
    const to = await openStore(destination, options, true);
    await ensureRun(to);
    const sync = new Sync(from, to, options);
    const outage = await repeatPasses(from, options, (locations) => sync.pass(locations));
    const { result, reader, copiedSteps, logs } = sync;
    if (outage) {
      result.failed++;
      result.warnings.push(outage);
    }
    return {
      ...result,
      steps: new Set([...copiedSteps.keys(), ...logs.steps]).size,
      warnings: [...optionWarnings("syncRun", options, OPTIONS), ...fewOfEach(result.warnings), ...reader.warnings],
    };
  });
}

class Sync {
  readonly result: Transfer;
  readonly reader: StepReader;
  /** Each step's records as they were when it was copied, so that following costs no requests for old steps. */
  readonly copiedSteps = new Map<string, string>();
  readonly #from: Store;
  readonly #to: Store;
  readonly #options: SyncRunOptions;
  readonly logs: LogSync;

  constructor(from: Store, to: Store, options: SyncRunOptions) {
    this.#from = from;
    this.#to = to;
    this.#options = options;
    this.logs = new LogSync(from, to);
    this.result = transferOf("sync", to.location);
    this.reader = encodingReader(from, options);
  }

  async pass(locations: readonly StepLocation[]): Promise<void> {
    await mapLimited(locations, STEPS_AT_ONCE, (location, done) => {
      this.#options.onProgress?.({ label: "Copying", done, total: locations.length });
      return this.#copyStep(location);
    });
    await this.logs.pass(this.result);
    await this.#copyNotes(RANGES_FOLDER, (name) => name.endsWith(".json"), rangeNoteSchema);
    for (const phase of PHASES) await this.#copyNotes(phase, isPointerName, pointerSchema);
  }

  async #copyNotes(folder: string, isNamedSo: (name: string) => boolean, schema: z.ZodType<object>): Promise<void> {
    const names = (await this.#from.list(folder)).files.filter(isNamedSo);
    if (names.length === 0) return;
    const listing = await this.#list(folder);
    await mapLimited(names, FILES_AT_ONCE, async (name) => {
      const isOurs = typeof (await findDocument(this.#from, `${folder}/${name}`, schema)) !== "string";
      if (isOurs) await this.#copy(listing, name, schema);
    });
  }

  async #copyStep(location: StepLocation): Promise<void> {
    this.#options.signal?.throwIfAborted();
    const listed = await listRecords(this.#from, location);
    const [id, state] = [stepId(location), listed.map(({ stem }) => stem).join()];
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
      if (own.length > 0) await this.#copyRecords(await this.#list(folder), own);
    }
    this.copiedSteps.set(id, state);
  }

  async #list(folder: string): Promise<Listing> {
    const [here, there] = await Promise.all([this.#from.sizes(folder), this.#to.sizes(folder)]);
    return { folder, here, there };
  }

  /** Media goes before the records that name it, so that a viewer of the destination never meets a gap. */
  async #copyRecords(listing: Listing, records: readonly StoredRecord[]): Promise<void> {
    const { here, there } = listing;
    const media = records.flatMap(({ stem, record }) =>
      filesOf(record.entries.flatMap(({ items }) => items)).map((name) => ({ stem, name })),
    );
    // A record that named someone else's file would claim it, for a later prune to delete.
    const blocked = new Set<string>();
    await mapLimited(media, FILES_AT_ONCE, async ({ stem, name }) => {
      // Media never changes once written, so where its record has arrived, its size is enough.
      const hasArrived =
        there.has(`${stem}.json`) && here.has(name) && there.get(name)?.bytes === here.get(name)?.bytes;
      if (hasArrived) this.result.skipped++;
      else if ((await this.#copy(listing, name)) === "blocked") blocked.add(stem);
    });
    await mapLimited(
      records.filter(({ stem }) => !blocked.has(stem)),
      FILES_AT_ONCE,
      ({ stem }) => this.#copy(listing, `${stem}.json`, recordSchema),
    );
  }

  /** A file of other content is replaced only if it is a document that fits `replaceable`. */
  async #copy(
    { folder, here, there }: Listing,
    name: string,
    replaceable?: z.ZodType<object>,
  ): Promise<"blocked" | undefined> {
    this.#options.signal?.throwIfAborted();
    const path = `${folder}/${name}`;
    const existing = there.get(name) ?? (await this.#to.peek?.(path));
    const fail = (code: string, message: string): undefined => {
      this.result.failed++;
      this.result.warnings.push({ code, message: `${message}.` });
    };
    if (!here.has(name)) return fail("missing_file", `${this.#from.location}: lacks ${path}, which a record names`);
    const bytes = await this.#from.read(path);
    if (existing && (await this.#holds(path, existing, bytes))) this.result.skipped++;
    else if (existing && (!replaceable || (await findDocument(this.#to, path, replaceable)) === "foreign")) {
      fail("output_exists", inTheWay(this.#to, path));
      return "blocked";
    } else await this.#to.write(path, bytes).then(() => this.result.files++);
    return undefined;
  }

  async #holds(path: string, existing: StoredFile, bytes: Uint8Array): Promise<boolean> {
    if (existing.bytes !== bytes.length) return false;
    return (
      existing.md5 === createHash("md5").update(bytes).digest("hex") ||
      Buffer.compare(await this.#to.read(path), bytes) === 0
    );
  }
}
