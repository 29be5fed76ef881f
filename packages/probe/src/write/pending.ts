import type { Warning } from "@diag/calls";
import { isDiagError } from "@diag/calls";
import { storeTensor, type Tensor, toNumbers } from "@diag/tensor-files";
import type { Leaf, ProbeInput } from "../model/probe-input.ts";
import {
  type Entry,
  filesOf,
  type PendingRecord,
  type ProbeRecord,
  pendingSchema,
  type RangeNote,
  RECORD_FORMAT,
  type ValueRange,
} from "../model/record.ts";
import { belongsTo } from "../model/run-layout.ts";
import { readDocument } from "../read/run.ts";
import { locate, type Store } from "../store/store.ts";
import { draftEntry } from "./draft-entry.ts";
import { Drafting } from "./drafting.ts";

export interface PendingOptions {
  /** Keep the raw tensors, even where the writer did not ask for it. */
  readonly keepRaw?: boolean | undefined;
  /** For tensors whose layout or range cannot be inferred. */
  readonly layout?: string | undefined;
  readonly range?: ValueRange | undefined;
  /** The keys that `layout` and `range` are for. Default: any that they suit. */
  readonly keys?: readonly string[] | undefined;
  /** Work out the record, and change nothing. The ranges that would be saved pass from record to record in here. */
  readonly dryRun?: { readonly ranges: RangeNote[] } | undefined;
  readonly signal?: AbortSignal | undefined;
}

type PendingEntry = PendingRecord["entries"][number];

// What is wrong with the value itself. Anything else, such as a full disk, must leave the record pending.
const VALUE_FAULTS = new Set([
  "bad_layout",
  "ambiguous_layout",
  "unknown_range",
  "invalid_tensor",
  "unsupported",
  "too_large",
]);

/**
 * Turns the Python writer's raw tensors into a record with media, and removes them. If a value cannot be shown,
 * the record says why and the raw files stay for another try. Two encoders at once write the same files.
 */
export async function encodePending(
  store: Store,
  folder: string,
  stem: string,
  options: PendingOptions,
): Promise<{ record: ProbeRecord; warnings: Warning[] }> {
  const pendingPath = `${folder}/${stem}.pending.json`;
  const {
    schema: _,
    format,
    filePrefix,
    keepRaw,
    entries: pending,
    ...facts
  } = await readDocument(store, pendingPath, pendingSchema);
  const drafting = new Drafting({
    store,
    folder,
    stem,
    format,
    filePrefix,
    mayExist: true,
    imaginedRanges: options.dryRun?.ranges,
    signal: options.signal,
  });
  const entries: Entry[] = [];
  for (const entry of pending)
    entries.push(await encodeEntry(entry, drafting, { ...options, keepRaw: options.keepRaw || keepRaw }));
  if (options.dryRun) {
    drafting.ranges.imagineSaved();
    return { record: { schema: RECORD_FORMAT, ...facts, entries }, warnings: drafting.warnings };
  }

  const record = await drafting.commit(facts, entries);
  if (record.entries.every(({ problem }) => problem === undefined)) {
    const kept = new Set(filesOf(record.entries.flatMap(({ items }) => items)));
    const spent = pending
      .flatMap(({ tensors }) => tensors.map(({ file }) => file))
      .filter((file) => belongsTo(stem, file) && !kept.has(file));
    await store.remove(pendingPath);
    await Promise.all(spent.map((file) => store.remove(`${folder}/${file}`)));
  }
  return { record, warnings: drafting.warnings };
}

async function encodeEntry(pending: PendingEntry, drafting: Drafting, options: PendingOptions): Promise<Entry> {
  const { kind, layout, range, fps, labels, tensors, ...facts } = pending;
  const { store, folder, stem } = drafting.options;
  const subject = `"${facts.key}" of ${folder}/${stem.split(".")[0]}`;
  const isNamed = options.keys?.includes(facts.key) ?? false;
  const offered: PendingOptions = isNamed || !options.keys?.length ? options : {};
  const attempt = async (input: ProbeInput): Promise<Entry> => {
    try {
      for (const [index, { tensor }] of input.leaves.entries())
        storeTensor(tensor, locate(store, `${folder}/${tensors[index]?.file}`));
      return await draftEntry(input, subject, drafting);
    } catch (error) {
      if (!isDiagError(error) || !VALUE_FAULTS.has(error.code)) throw error;
      if (error.code.endsWith("_layout") && offered.layout !== undefined && input.layout !== offered.layout) {
        return attempt({ ...input, layout: offered.layout });
      }
      // What cannot be shown can still be seen to hold NaN.
      const isReadable = error.code.endsWith("_layout") || error.code === "unknown_range";
      const nonFinite = (facts.nonFinite ?? 0) + (isReadable ? countNonFinite(input.leaves) : 0);
      return { ...facts, ...(nonFinite > 0 && { nonFinite }), items: [], problem: error.message };
    }
  };
  const leaves = await Promise.all(
    tensors.map(async ({ path, file, dtype, shape }): Promise<Leaf> => {
      const tensor: Tensor = { dtype, shape, data: await store.read(`${folder}/${file}`) };
      return { path, tensor, rawFile: options.keepRaw ? file : undefined };
    }),
  );
  const offeredRange = offered.range && { range: offered.range, isNamed };
  return attempt({ facts, kind, layout, range, offeredRange, fps, labels, leaves });
}

function countNonFinite(leaves: readonly Leaf[]): number {
  let found = 0;
  for (const { tensor } of leaves) for (const value of toNumbers(tensor)) if (!Number.isFinite(value)) found++;
  return found;
}
