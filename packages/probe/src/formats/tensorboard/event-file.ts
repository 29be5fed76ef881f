// An event file is a series of records: a u64 length, a u32 check of those 8 bytes, the payload, a u32 check of
// the payload, all little-endian. A check is a CRC-32C, rotated right by 15 bits, plus a constant.
// Source: https://github.com/tensorflow/tensorboard/blob/master/tensorboard/summary/writer/record_writer.py

import type { Warning } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { openSource, readRange, type Source } from "@diag/io";
import { crc32c } from "../crc.ts";

const HEADER_BYTES = 12;
const CHECK_BYTES = 4;
const MAX_EVENT_BYTES = 2 ** 30;
const CHECK_OFFSET = 0xa282ead8;

export function maskedCrc(bytes: Uint8Array): number {
  const crc = crc32c(bytes);
  return (((crc >>> 15) | (crc << 17)) + CHECK_OFFSET) >>> 0;
}

/** The payloads of an event file. A live file may end inside a record; that, and damage, are warnings. */
export function* readEventFile(source: Source, warn: (warning: Warning) => void): Generator<Uint8Array> {
  const [{ path }, file] = [source, openSource(source)];
  try {
    const { size } = file;
    if (size === 0) throw new DiagError("empty_file", `${path}: the file is empty`);
    for (let offset = 0; offset < size; ) {
      const header = readRange(file, offset, Math.min(HEADER_BYTES, size - offset), "a header");
      const isHeader = startsEvent(header);
      if (!isHeader && offset === 0) throw new DiagError("wrong_format", `${path}: not a TensorBoard event file`);
      const length = isHeader ? Number(new DataView(header.buffer).getBigUint64(0, true)) : 0;
      if (!isHeader || offset + HEADER_BYTES + length + CHECK_BYTES > size) {
        return warn({
          code: "truncated",
          message: `${path}: is cut short or damaged at byte ${offset}; all before it was read.`,
        });
      }
      if (length > MAX_EVENT_BYTES)
        throw new DiagError("too_large", `${path}: has an event past the limit of ${MAX_EVENT_BYTES} bytes`);
      const record = readRange(file, offset + HEADER_BYTES, length + CHECK_BYTES, "an event");
      if (passesCheck(record, length)) yield record.subarray(0, length);
      else
        warn({ code: "damaged_event", message: `${path}: the event at byte ${offset} is damaged, and was left out.` });
      offset += HEADER_BYTES + record.length;
    }
  } finally {
    file.close();
  }
}

export function startsEvent(bytes: Uint8Array): boolean {
  return bytes.length >= HEADER_BYTES && passesCheck(bytes, HEADER_BYTES - CHECK_BYTES);
}

/** Whether the first `length` bytes are followed by their check. */
function passesCheck(bytes: Uint8Array, length: number): boolean {
  return maskedCrc(bytes.subarray(0, length)) === new DataView(bytes.buffer, bytes.byteOffset).getUint32(length, true);
}
