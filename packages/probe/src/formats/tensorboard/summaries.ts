// Field numbers are those of TensorFlow's event.proto, summary.proto and tensor.proto.
// Source: https://github.com/tensorflow/tensorboard/blob/master/tensorboard/compat/proto/summary.proto

import { isDiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import type { ImportedEntry, ImportedRecord, Warn } from "../../model/imported.ts";
import type { Importable, ImportFormat } from "../import-format.ts";
import { inputOf, type ProbeTree } from "../values.ts";
import { readEventFile, startsEvent } from "./event-file.ts";
import { Message } from "./protobuf.ts";

const EVENT = { wallTime: 1, step: 2, summary: 5 } as const;
const SUMMARY = { values: 1 } as const;
const VALUE = { tag: 1, simple: 2, image: 4, histogram: 5, tensor: 8, metadata: 9 } as const;
const IMAGE = { encoded: 4 } as const;
const HISTOGRAM = { min: 1, max: 2, count: 3, sum: 4, limits: 6, buckets: 7 } as const;
const TENSOR = { dtype: 1, content: 4, floats: 5, doubles: 6, strings: 8 } as const;
const DTYPE = { float: 1, double: 2, string: 7 } as const;
// These plug-ins hold a run's settings and the board's layout, and nothing that the model produced.
const SETTINGS_PLUGINS = new Set(["hparams", "custom_scalars"]);
const MAX_NAMED_TAGS = 5;

export const TENSORBOARD: ImportFormat = {
  name: "a TensorBoard event file",
  recognise: ({ kind, name, bytes }) => kind === "file" && (name.includes("tfevents") || startsEvent(bytes)),
  findIn: ({ files, keyPrefix }, { warn }) =>
    files.filter(({ name }) => name.includes("tfevents")).map((file) => eventFile(file, keyPrefix, warn)),
};

export function eventFile(source: Source, keyPrefix: string, warn: Warn): Importable {
  return { path: source.path, read: () => readTensorBoard(source, keyPrefix, warn) };
}

/** One record for each run of events that share a step. Event files know no ranks, so all is rank 0. */
async function* readTensorBoard(source: Source, keyPrefix: string, warn: Warn): AsyncGenerator<ImportedRecord> {
  const { path } = source;
  // A tag's plug-in may be named only on its first event.
  const plugins = new Map<string, string>();
  const skipped = new Set<string>();
  let open: (ImportedRecord & { entries: ImportedEntry[] }) | undefined;
  const repeated = new Set<string>();
  const lastSteps = new Map<string, number>();
  let events = 0;
  for (const payload of readEventFile(source, warn)) {
    events++;
    const event = parseEvent(payload, plugins, keyPrefix, skipped);
    if (!event) warn({ code: "damaged_event", message: `${path}: event ${events} is not valid, and was left out.` });
    if (!event || event.entries.length === 0) continue;
    for (const { facts } of event.entries.filter(({ files }) => files.length === 0)) {
      if (lastSteps.get(facts.key) === event.step) repeated.add(facts.key);
      lastSteps.set(facts.key, event.step);
    }
    if (open && open.step !== event.step) yield open;
    if (open?.step === event.step) open.entries.push(...event.entries);
    else open = { ...event, origin: `${keyPrefix}${source.name} ${events}`, phase: "train", rank: 0 };
  }
  if (open) yield open;
  if (skipped.size > 0) {
    warn({
      code: "not_imported",
      message: `${path}: audio and other plug-ins' data are not imported: ${someOf(skipped)}.`,
    });
  }
  if (repeated.size > 0) {
    const message = `${path}: several values share one step under ${someOf(repeated)}. All are kept, and charts show the last.`;
    warn({ code: "repeated_step", message });
  }
}

function someOf(tags: ReadonlySet<string>): string {
  const more = tags.size - MAX_NAMED_TAGS;
  return [...tags].slice(0, MAX_NAMED_TAGS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function parseEvent(
  payload: Uint8Array,
  plugins: Map<string, string>,
  keyPrefix: string,
  skipped: Set<string>,
): { step: number; writtenAtMs: number; entries: ImportedEntry[] } | undefined {
  try {
    const event = new Message(payload);
    const step = event.integer(EVENT.step) ?? 0;
    const writtenAtMs = 1000 * (event.floats(EVENT.wallTime, 8)[0] ?? 0);
    const values = event.messages(EVENT.summary).flatMap((summary) => summary.messages(SUMMARY.values));
    const entries = values.flatMap((value) => {
      const tag = value.text(VALUE.tag) ?? "";
      const plugin = value.messages(VALUE.metadata)[0]?.messages(1)[0]?.text(1) ?? plugins.get(tag) ?? "";
      plugins.set(tag, plugin);
      const entry = entryOf(keyPrefix + tag.replace(/\/text_summary$/, ""), value, plugin);
      if (!entry && !SETTINGS_PLUGINS.has(plugin)) skipped.add(tag);
      return entry ?? [];
    });
    return step >= 0 && Number.isSafeInteger(step) && Number.isFinite(writtenAtMs)
      ? { step, writtenAtMs, entries }
      : undefined;
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}

function entryOf(key: string, value: Message, plugin: string): ImportedEntry | undefined {
  const plain = (data: ProbeTree): ImportedEntry => ({ facts: inputOf(key, data).facts, files: [] });
  const pictures = (all: Uint8Array[]): ImportedEntry => ({
    facts: { key },
    files: all.map((content) => ({ path: [], name: key, content })),
  });
  const oneOrAll = <T>(all: T[]): T | T[] => (all.length === 1 && all[0] !== undefined ? all[0] : all);

  const [simple] = value.floats(VALUE.simple, 4);
  if (simple !== undefined) return plain(shortestFloat(simple));
  const [image] = value.messages(VALUE.image);
  if (image) return pictures(image.allBytes(IMAGE.encoded));
  const [histogram] = value.messages(VALUE.histogram);
  if (histogram) return plain(histogramOf(histogram));

  const [tensor] = value.messages(VALUE.tensor);
  const dtype = tensor?.integer(TENSOR.dtype);
  if (!tensor || !["", "scalars", "text", "images", "histograms"].includes(plugin)) return undefined;
  // TensorFlow 2 writes a batch of images as the strings width, height, and then the pictures.
  if (dtype === DTYPE.string && plugin === "images") return pictures(tensor.allBytes(TENSOR.strings).slice(2));
  if (dtype === DTYPE.string) return plain(oneOrAll(tensor.texts(TENSOR.strings)));
  if (dtype === DTYPE.double)
    return plain(oneOrAll([...tensor.floats(TENSOR.content, 8), ...tensor.floats(TENSOR.doubles, 8)]));
  if (dtype !== DTYPE.float) return undefined;
  return plain(oneOrAll([...tensor.floats(TENSOR.content, 4), ...tensor.floats(TENSOR.floats, 4)].map(shortestFloat)));
}

function histogramOf(histogram: Message): ProbeTree {
  const [min = 0, max = 0, count = 0, sum = 0] = [HISTOGRAM.min, HISTOGRAM.max, HISTOGRAM.count, HISTOGRAM.sum].map(
    (field) => histogram.floats(field, 8)[0],
  );
  const limits = histogram.floats(HISTOGRAM.limits, 8);
  // The last limit may be infinite, which is no fault of the model's.
  const buckets = histogram
    .floats(HISTOGRAM.buckets, 8)
    .map((size, index) => [Math.min(limits[index] ?? max, Number.MAX_VALUE), size]);
  return { min, mean: count > 0 ? sum / count : null, max, buckets: buckets.filter(([, size]) => size !== 0) };
}

/** The shortest decimal that is the same float32: 0.1, not 0.10000000149011612. */
function shortestFloat(value: number): number {
  const shortened = [6, 7, 8].map((digits) => Number(value.toPrecision(digits)));
  return shortened.find((short) => Math.fround(short) === value) ?? value;
}
