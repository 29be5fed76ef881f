// A log is the line "diag.probe.log 1", and then frames that are only ever appended. All is little-endian.
//
//   frame    u32 length, u32 that length with its bits flipped, the payload, u32 CRC-32 of the payload
//   payload  "L" and JSON: a layout, which names the numbers of later rows in the same file
//            "R", u32 layout, f64 step, f64 time in ms, u32 dropped, an f64 for each number, JSON of other entries if any
//            "N" and JSON: a note
import { concatBytes } from "@diag/io";
import * as z from "zod";
import { countSchema, entrySchema, MAX_NESTING } from "../../model/record.ts";
import { crc32 } from "../crc.ts";

export const LOG_START = new TextEncoder().encode("diag.probe.log 1\n");
export const FRAME = { layout: 0x4c, row: 0x52, note: 0x4e } as const;
/** Where a row's fields lie in its payload. */
export const ROW = { layout: 1, step: 5, writtenAtMs: 13, dropped: 21, numbers: 25 } as const;

const HEAD_BYTES = 8;
const CHECK_BYTES = 4;

export const layoutSchema = z.object({
  id: countSchema,
  worldSize: countSchema.optional(),
  unscheduled: z.boolean().optional(),
  /** Each number's key, and then its path in that key's dict. */
  numbers: z.array(z.tuple([z.string()], z.string()).refine((path) => path.length <= MAX_NESTING)),
  /** The keys of the other entries. */
  others: z.array(z.string()),
});
export type LoggedLayout = z.infer<typeof layoutSchema>;

export const otherEntriesSchema = z.array(entrySchema.omit({ items: true, problem: true }));

export const noteSchema = z.object({
  step: countSchema,
  writtenAtMs: z.number(),
  /** Training goes on from this step, for these keys or for all. */
  resumes: z.union([z.array(z.string()), z.literal("all")]).optional(),
  /** What an import could not take from its source. */
  leftOut: z.array(z.string()).optional(),
});
export type Note = z.infer<typeof noteSchema>;

/** Whether these bytes are a log, however early its writer was killed. */
export function startsLog(bytes: Uint8Array): boolean {
  return bytes.subarray(0, LOG_START.length).every((byte, index) => byte === LOG_START[index]);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function frameOf(payload: Uint8Array): Uint8Array {
  const frame = concatBytes([new Uint8Array(HEAD_BYTES), payload, new Uint8Array(CHECK_BYTES)]);
  const view = viewOf(frame);
  view.setUint32(0, payload.length, true);
  view.setUint32(4, ~payload.length, true);
  view.setUint32(HEAD_BYTES + payload.length, crc32(payload), true);
  return frame;
}

export interface Frames {
  readonly payloads: { readonly start: number; readonly end: number }[];
  /** Where bytes that are no frame begin, with whole frames after them. */
  readonly damagedAt: number[];
  /** Where the bytes after the last whole frame begin, if there are any. */
  readonly tornAt: number | undefined;
}

/** Finds a log's whole frames. Past damage, it seeks the next one. */
export function findFrames(bytes: Uint8Array): Frames {
  const view = viewOf(bytes);
  const found = { payloads: [] as Frames["payloads"], damagedAt: [] as number[] };
  let wholeUpTo = LOG_START.length;
  for (let offset = wholeUpTo; offset + HEAD_BYTES <= bytes.length; offset++) {
    const length = view.getUint32(offset, true);
    const [start, end] = [offset + HEAD_BYTES, offset + HEAD_BYTES + length];
    if (view.getInt32(offset + 4, true) !== ~length || end + CHECK_BYTES > bytes.length) continue;
    if (crc32(bytes.subarray(start, end)) === view.getUint32(end, true)) {
      if (offset > wholeUpTo) found.damagedAt.push(wholeUpTo);
      found.payloads.push({ start, end });
      wholeUpTo = end + CHECK_BYTES;
    }
    offset = end + CHECK_BYTES - 1;
  }
  return { ...found, tornAt: wholeUpTo < bytes.length ? wholeUpTo : undefined };
}
