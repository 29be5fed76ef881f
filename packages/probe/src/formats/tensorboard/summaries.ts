// Field numbers are those of TensorFlow's event.proto, summary.proto and tensor.proto.
// Source: https://github.com/tensorflow/tensorboard/blob/master/tensorboard/compat/proto/summary.proto

import { isDiagError } from "@diag/calls";
import type { ImportedEntry } from "../../model/imported.ts";
import { inputOf, type ProbeTree } from "../values.ts";
import { Message } from "./protobuf.ts";

const EVENT = { wallTime: 1, step: 2, summary: 5, sessionLog: 7 } as const;
const SUMMARY = { values: 1 } as const;
const VALUE = { tag: 1, simple: 2, image: 4, histogram: 5, audio: 6, tensor: 8, metadata: 9 } as const;
const SESSION = { status: 1, start: 1 } as const;
const AUDIO = { encoded: 4 } as const;
const IMAGE = { encoded: 4 } as const;
const HISTOGRAM = { min: 1, max: 2, count: 3, sum: 4, limits: 6, buckets: 7 } as const;
const TENSOR = { dtype: 1, content: 4, floats: 5, doubles: 6, strings: 8 } as const;
const DTYPE = { float: 1, double: 2, string: 7 } as const;
// These plug-ins hold a run's settings and the board's layout, and nothing that the model produced.
const SETTINGS_PLUGINS = new Set(["hparams", "custom_scalars"]);

/** `purges`: the writer starts over at this step. With `keysOnly`, the entries past step 0 have no content. */
export function parseEvent(
  payload: Uint8Array,
  plugins: Map<string, string>,
  keyPrefix: string,
  skipped: Set<string>,
  keysOnly = false,
): { step: number; writtenAtMs: number; purges: boolean; entries: ImportedEntry[] } | undefined {
  try {
    const event = new Message(payload);
    const step = event.integer(EVENT.step) ?? 0;
    const writtenAtMs = 1000 * (event.floats(EVENT.wallTime, 8)[0] ?? 0);
    const values = event.messages(EVENT.summary).flatMap((summary) => summary.messages(SUMMARY.values));
    const entries = values.flatMap((value) => {
      const tag = value.text(VALUE.tag) ?? "";
      const plugin = value.messages(VALUE.metadata)[0]?.messages(1)[0]?.text(1) ?? plugins.get(tag) ?? "";
      plugins.set(tag, plugin);
      const key = keyPrefix + tag.replace(/\/text_summary$/, "");
      const entry = keysOnly && step > 0 ? { facts: { key }, files: [] } : entryOf(key, value, plugin);
      if (!entry && !SETTINGS_PLUGINS.has(plugin)) skipped.add(tag);
      return entry ?? [];
    });
    const purges = event.messages(EVENT.sessionLog)[0]?.integer(SESSION.status) === SESSION.start;
    return step >= 0 && Number.isSafeInteger(step) && Number.isFinite(writtenAtMs)
      ? { step, writtenAtMs, purges, entries }
      : undefined;
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}

function entryOf(key: string, value: Message, plugin: string): ImportedEntry | undefined {
  const plain = (data: ProbeTree): ImportedEntry => ({ facts: inputOf(key, data).facts, files: [] });
  const files = (all: Uint8Array[]): ImportedEntry => ({
    facts: { key },
    files: all.map((content) => ({ path: [], name: key, content })),
  });
  const oneOrAll = <T>(all: T[]): T | T[] => (all.length === 1 && all[0] !== undefined ? all[0] : all);

  const [simple] = value.floats(VALUE.simple, 4);
  if (simple !== undefined) return plain(shortestFloat(simple));
  const [image] = value.messages(VALUE.image);
  if (image) return files(image.allBytes(IMAGE.encoded));
  const [audio] = value.messages(VALUE.audio);
  if (audio) return files(audio.allBytes(AUDIO.encoded));
  const [histogram] = value.messages(VALUE.histogram);
  if (histogram) return plain(histogramOf(histogram));

  const [tensor] = value.messages(VALUE.tensor);
  const dtype = tensor?.integer(TENSOR.dtype);
  if (!tensor || !["", "scalars", "text", "images", "audio", "histograms"].includes(plugin)) return undefined;
  // TensorFlow 2 writes a batch of images as the strings width, height, and then the pictures.
  if (dtype === DTYPE.string && plugin === "images") return files(tensor.allBytes(TENSOR.strings).slice(2));
  // Its sounds are pairs of a file and a label.
  if (dtype === DTYPE.string && plugin === "audio")
    return files(tensor.allBytes(TENSOR.strings).filter((_, index) => index % 2 === 0));
  if (dtype === DTYPE.string) return plain(oneOrAll(tensor.texts(TENSOR.strings)));
  if (dtype !== DTYPE.double && dtype !== DTYPE.float) return undefined;
  const numbers =
    dtype === DTYPE.double
      ? [...tensor.floats(TENSOR.content, 8), ...tensor.floats(TENSOR.doubles, 8)]
      : [...tensor.floats(TENSOR.content, 4), ...tensor.floats(TENSOR.floats, 4)].map(shortestFloat);
  return plain(plugin === "histograms" ? histogramOfRows(numbers) : oneOrAll(numbers));
}

/** TensorFlow 2's histogram is a row of left edge, right edge and count for each bucket. The mean is that of their middles. */
function histogramOfRows(numbers: readonly number[]): ProbeTree {
  const rows = Array.from({ length: Math.floor(numbers.length / 3) }, (_, row) => {
    const [left = 0, right = 0, size = 0] = numbers.slice(3 * row, 3 * row + 3);
    return { left, right, size };
  }).filter(({ size }) => size !== 0);
  const count = rows.reduce((total, { size }) => total + size, 0);
  const sum = rows.reduce((total, { left, right, size }) => total + (size * (left + right)) / 2, 0);
  const buckets = rows.map(({ right, size }) => [right, size]);
  return { min: rows[0]?.left ?? null, mean: count > 0 ? sum / count : null, max: rows.at(-1)?.right ?? null, buckets };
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
