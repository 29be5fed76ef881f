import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import type { TaskOptions, Warning } from "@diag/calls";
import {
  createPacer,
  DiagError,
  isDiagError,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  withWarnings,
} from "@diag/calls";
import type { Input } from "@diag/io";
import { withPaths } from "@diag/io/node";
import { findImportables } from "../formats/import-sources.ts";
import { ensureRun } from "../formats/run/run.ts";
import { SCEPTER_FILE } from "../formats/scepter.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import type { ImportedRecord } from "../model/imported.ts";
import type { Entry, Item, ProbeRecord } from "../model/record.ts";
import { type Transfer, transferOf } from "../model/results.ts";
import { newRecordStem, stepFolder } from "../model/run-layout.ts";
import { openStore, STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { draftImported } from "./write/draft-imported.ts";
import { ImportedLog } from "./write/imported-log.ts";
import { RecordDraft } from "./write/record-draft.ts";

/** The options of `importRun`. */
export interface ImportRunOptions extends StoreOptions, TaskOptions {}

// Faults of the source. Any other is the destination's, and ends the import.
const SOURCE_FAULTS = new Set([
  "empty_file",
  "wrong_format",
  "truncated",
  "unsupported",
  "too_large",
  "no_tensor",
  "not_found",
]);
// Warnings of data that the source should have had, and of data that the run lacks though nothing is broken.
const LOSSES = new Set(["damaged_event", "missing_file"]);
const OMISSIONS = new Set(["truncated", "not_imported", "not_searched"]);

const OPTIONS: OptionNames<ImportRunOptions> = { ...STORE_OPTIONS, ...TASK_OPTIONS };

/**
 * Reads SCEPTER's probe folders and TensorBoard's event files, at or below `source`, into a run. Importing
 * again replaces what the first import wrote. A damaged file is a warning, unless there is nothing else. The run
 * remembers what was left out, so that no later check calls it all well.
 *
 * @example
 * await importRun("work_dir", "runs/fox");
 */
export async function importRun(source: string, run: string, options: ImportRunOptions = {}): Promise<Transfer> {
  const path = basename(source) === SCEPTER_FILE ? dirname(source) : source;
  const result = await withPaths([path], options, ([input]) => importInput(input, run, options));
  return withWarnings(result, optionWarnings("importRun", options, OPTIONS));
}

async function importInput(input: Input, run: string, options: ImportRunOptions): Promise<Transfer> {
  const [source, result] = [input.path, transferOf("import", run)];
  const sources = await findImportables(input, (warning) => result.warnings.push(warning), options.signal);
  const store = await openStore(run, options, true);
  const pace = createPacer(options.signal);
  const steps = new Set<string>();
  const places = new Set<string>();
  const faults: DiagError[] = [];
  let log: ImportedLog | undefined;
  /** Notes what was left out, in what was written last. The next import writes that anew, and forgets a gap that has closed. */
  let noteLeftOut: ((leftOut: string[]) => Promise<void>) | undefined;
  const skip = (error: unknown): void => {
    if (!isDiagError(error) || !SOURCE_FAULTS.has(error.code)) throw error;
    faults.push(error);
  };

  for (const [done, { read }] of sources.entries()) {
    try {
      for await (const whole of read()) {
        let record = whole;
        options.onProgress?.({ label: `Importing step ${record.step}`, done, total: sources.length });
        await pace();
        if (steps.size === 0) await ensureRun(store);
        const folder = stepFolder(record.phase, record.step);
        if (record.log !== undefined) {
          const [{ step, writtenAtMs }, writer] = [record, idOf(record.log)];
          if (log?.writer !== writer) await log?.write();
          const own = log?.writer === writer ? log : new ImportedLog(store, record.phase, record.rank, writer);
          log = own;
          record = await logPlainValues(record, own);
          if (whole.resumes) continue;
          steps.add(folder);
          noteLeftOut = (leftOut) => own.add((encoder) => encoder.note({ step, writtenAtMs, leftOut }));
          if (record.entries.length === 0) continue;
        }
        let stem = stemOf(record.rank, record.origin);
        // Two SCEPTER work folders have the same origins.
        if (places.has(`${folder}/${stem}`)) {
          const message = `${source}: several sources have ${record.phase} step ${record.step}, and the later one counts. Import each into a run of its own.`;
          result.warnings.push({ code: "repeated_step", message });
          stem = stemOf(record.rank, `${record.origin} ${done}`);
        }
        places.add(`${folder}/${stem}`);
        const drafting = new RecordDraft({
          store,
          folder,
          stem,
          format: "png",
          mayExist: true,
          signal: options.signal,
        });
        const written = await writeImported(record, drafting, skip);
        noteLeftOut = (leftOut) => store.write(`${folder}/${stem}.json`, JSON.stringify({ ...written, leftOut }));
        result.files += written.entries.reduce((total, { items }) => total + items.length, 0);
        steps.add(folder);
      }
    } catch (error) {
      skip(error);
    }
  }
  if (!noteLeftOut) {
    const nothing = `${source}: holds no SCEPTER probes and no TensorBoard summaries that can be imported`;
    const why = result.warnings[0] ? `. ${result.warnings[0].message.replace(/\.$/, "")}` : "";
    throw faults[0] ?? new DiagError("nothing_to_import", nothing + why);
  }
  const asWarning = ({ message }: DiagError): Warning => ({ code: "not_imported", message: `${message}.` });
  const leftOut = [
    // A writer that has only just opened its file has put nothing in it.
    ...faults.filter(({ code, message }) => code !== "empty_file" || !message.includes("tfevents")).map(asWarning),
    ...result.warnings.filter(({ code }) => LOSSES.has(code) || OMISSIONS.has(code)),
  ];
  if (leftOut.length > 0) await noteLeftOut(fewOfEach(leftOut).map(({ message }) => message));
  await log?.write();
  return {
    ...result,
    steps: steps.size,
    failed: faults.length + result.warnings.filter(({ code }) => LOSSES.has(code)).length,
    leftOut: leftOut.length,
    warnings: fewOfEach([...faults.map(asWarning), ...result.warnings]),
  };
}

function idOf(origin: string): string {
  return createHash("sha256").update(origin).digest("hex").slice(0, 12);
}

function stemOf(rank: number, origin: string): string {
  return newRecordStem(rank, idOf(origin));
}

/** Gives what is left for a record. */
async function logPlainValues(record: ImportedRecord, log: ImportedLog): Promise<ImportedRecord> {
  const { step, rank, writtenAtMs, resumes, entries } = record;
  const plain = entries.filter(({ files }) => files.length === 0).map(({ facts }) => facts);
  if (resumes) await log.add((encoder) => encoder.note({ step, writtenAtMs, resumes }));
  if (plain.length > 0) await log.add((encoder) => encoder.row(step, { rank, writtenAtMs, dropped: 0 }, plain));
  return { ...record, entries: entries.filter(({ files }) => files.length > 0) };
}

async function writeImported(
  record: ImportedRecord,
  drafting: RecordDraft,
  skip: (error: unknown) => void,
): Promise<ProbeRecord> {
  const entries: Entry[] = [];
  for (const { facts, files } of record.entries) {
    const items: Item[] = [];
    for (const file of files) await draftImported(file, facts.key, drafting).then((item) => items.push(item), skip);
    entries.push({ ...facts, items });
  }
  const order = record.log === undefined ? { outOfOrder: true } : { writer: idOf(record.log) };
  return drafting.commit({ rank: record.rank, writtenAtMs: record.writtenAtMs, dropped: 0, ...order }, entries);
}
