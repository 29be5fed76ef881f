import type { Warning } from "@diag/calls";
import { isDiagError, mapLimited } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { mediaOf, type ProbeRecord, recordSchema } from "../../model/record.ts";
import { parseRecordName, type StepLocation } from "../../model/run-layout.ts";
import type { StepRecords, StoredRecord } from "../../model/step-records.ts";
import { locate, type ReadableStore } from "../../model/store.ts";
import { readDocument } from "./run.ts";

const READS_AT_ONCE = 16;

/** A record's files, as a listing shows them. */
export interface RecordFiles {
  readonly folder: string;
  readonly stem: string;
  /** There are raw tensors: either not encoded yet or, if `encoded` too, kept because a value was refused. */
  readonly pending: boolean;
  readonly encoded: boolean;
  /** All names in the folder. */
  readonly siblings: ReadonlySet<string>;
}

/** Makes the record of raw tensors that have none yet. */
export type Encoder = (files: RecordFiles) => Promise<ProbeRecord>;

export async function listRecords(store: ReadableStore, { folders }: StepLocation): Promise<RecordFiles[]> {
  const byFolder = folders.map(async (folder) => {
    const names = new Set((await store.list(folder)).files);
    const stems = new Set([...names].flatMap((name) => parseRecordName(name)?.stem ?? []));
    return [...stems].sort().map((stem) => ({
      folder,
      stem,
      pending: names.has(`${stem}.pending.json`),
      siblings: names,
      encoded: names.has(`${stem}.json`),
    }));
  });
  return (await Promise.all(byFolder)).flat();
}

/** The media that encoded records name, and that is not there. */
export async function missingMedia(
  store: ReadableStore,
  listed: readonly RecordFiles[],
  records: readonly StoredRecord[],
): Promise<Warning[]> {
  const listings = new Map(
    listed.filter(({ encoded }) => encoded).map((one) => [`${one.folder}/${one.stem}`, one.siblings]),
  );
  const missing: Warning[] = [];
  for (const [folder, own] of groupBy(records, (stored) => stored.folder)) {
    const unlisted = own.flatMap(({ stem, record }) =>
      mediaOf(record.entries).filter((name) => listings.get(`${folder}/${stem}`)?.has(name) === false),
    );
    // A listing is no snapshot, and may have missed a file that arrived meanwhile.
    const present = new Set(unlisted.length > 0 ? (await store.list(folder)).files : []);
    for (const name of unlisted.filter((one) => !present.has(one)))
      missing.push({
        code: "missing_file",
        message: `${locate(store, `${folder}/${name}`)}: no such file, though a record names it.`,
      });
  }
  return missing;
}

/** Reads a step's records. A damaged one is a warning, and the others are still read. */
export async function readRecords(
  store: ReadableStore,
  listed: readonly RecordFiles[],
  encode: Encoder,
): Promise<StepRecords> {
  const result: StepRecords = { records: [], warnings: [] };
  const read = ({ folder, stem }: RecordFiles): Promise<ProbeRecord> =>
    readDocument(store, `${folder}/${stem}.json`, recordSchema);
  await mapLimited(listed, READS_AT_ONCE, async (files) => {
    try {
      // Another encoder may finish first, and take the raw files away.
      const record = files.encoded
        ? await read(files)
        : await encode(files).catch((error) => read(files).catch(() => Promise.reject(error)));
      result.records.push({ folder: files.folder, stem: files.stem, record });
    } catch (error) {
      if (!isDiagError(error) || error.code.startsWith("bucket_")) throw error;
      result.warnings.push({ code: "unreadable_record", message: `${error.message}.` });
    }
  });
  return result;
}
