import { isDiagError } from "@diag/calls";
import { storeTensor, type Tensor, toNumbers } from "@diag/tensor-files";
import { draftEntry } from "./analyse/drafts/draft-entry.ts";
import { Drafting } from "./analyse/drafts/drafting.ts";
import { type Hasher, portableHasher } from "./analyse/pixels/appearance.ts";
import { rangeNotesIn } from "./formats/run/range-notes.ts";
import { readDocument } from "./formats/run/run.ts";
import type { Leaf, ProbeInput } from "./model/probe-input.ts";
import {
  type Entry,
  type PendingRecord,
  pendingSchema,
  type RangeNote,
  RECORD_FORMAT,
  type RecordFacts,
  type ValueRange,
} from "./model/record.ts";
import { locate, type ReadableStore } from "./model/store.ts";
import { StepReader } from "./step-reader.ts";

export interface PendingOptions {
  /** Keep the raw tensors, even where the writer did not ask for it. */
  readonly keepRaw?: boolean | undefined;
  /** For tensors whose layout or range cannot be inferred. */
  readonly layout?: string | undefined;
  readonly range?: ValueRange | undefined;
  /** The keys that `layout` and `range` are for. Default: any that they suit. */
  readonly keys?: readonly string[] | undefined;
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

interface PendingPlace {
  readonly store: ReadableStore;
  readonly folder: string;
  readonly drafting: Drafting;
}

export function readPending(store: ReadableStore, folder: string, stem: string): Promise<PendingRecord> {
  return readDocument(store, `${folder}/${stem}.pending.json`, pendingSchema);
}

/** What the Python writer's raw tensors will become. If a value cannot be shown, its entry says why. */
export async function draftPending(
  { schema: _, format: _format, filePrefix: _prefix, keepRaw, entries: pending, ...facts }: PendingRecord,
  place: PendingPlace,
  options: PendingOptions,
): Promise<{ facts: RecordFacts; entries: Entry[] }> {
  const entries: Entry[] = [];
  for (const entry of pending)
    entries.push(await encodeEntry(entry, place, { ...options, keepRaw: options.keepRaw || keepRaw }));
  return { facts, entries };
}

/** Reads steps, works out the records of raw tensors, and changes nothing. */
export function dryReader(
  store: ReadableStore,
  signal: AbortSignal | undefined,
  hasher: Hasher = portableHasher,
): StepReader {
  // The ranges that would have been saved pass from record to record in here.
  const imagined: RangeNote[] = [];
  return new StepReader(
    store,
    async ({ folder, stem }) => {
      const [pending, savedNotesOf] = [await readPending(store, folder, stem), rangeNotesIn(store)];
      const drafting = new Drafting({
        ...{ stem, signal, hasher, format: pending.format, filePrefix: pending.filePrefix },
        clipFormat: async () => "mp4",
        rangeNotesOf: async (slot) => [...(await savedNotesOf(slot)), ...imagined.filter((note) => note.slot === slot)],
      });
      const { facts, entries } = await draftPending(pending, { store, folder, drafting }, {});
      imagined.push(...drafting.ranges.unsaved);
      return { record: { schema: RECORD_FORMAT, ...facts, entries }, warnings: drafting.warnings };
    },
    signal,
  );
}

async function encodeEntry(
  pending: PendingEntry,
  { store, folder, drafting }: PendingPlace,
  options: PendingOptions,
): Promise<Entry> {
  const { kind, layout, range, fps, labels, tensors, classes, mean, std, colormap, sampleRate, ...facts } = pending;
  const { stem } = drafting.options;
  const subject = `"${facts.key}" of ${folder}/${stem.split(".")[0]}`;
  const isNamed = options.keys?.includes(facts.key) ?? false;
  const offered: PendingOptions = isNamed || !options.keys?.length ? options : {};
  const attempt = async (input: ProbeInput): Promise<Entry> => {
    try {
      for (const [index, { tensor }] of all.entries())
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
  const all = await Promise.all(
    tensors.map(async ({ path, file, dtype, shape }): Promise<Leaf> => {
      const tensor: Tensor = { dtype, shape, data: await store.read(`${folder}/${file}`) };
      return { path, tensor, rawFile: options.keepRaw ? file : undefined };
    }),
  );
  const masks = all.filter((_, index) => tensors[index]?.isMask);
  const leaves = all
    .filter((_, index) => !tensors[index]?.isMask)
    .map((leaf, index) => ({ ...leaf, mask: masks[index]?.tensor }));
  const look = { classes, mean, std, colormap, sampleRate };
  const offeredRange = offered.range && { range: offered.range, isNamed };
  return attempt({ facts, kind, layout, range, offeredRange, fps, labels, leaves, look });
}

function countNonFinite(leaves: readonly Leaf[]): number {
  let found = 0;
  for (const { tensor } of leaves) for (const value of toNumbers(tensor)) if (!Number.isFinite(value)) found++;
  return found;
}
