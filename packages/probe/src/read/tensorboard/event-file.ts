// An event file is a series of records: a u64 length, a u32 check of those 8 bytes, the payload, a u32 check of
// the payload, all little-endian. A check is a CRC-32C, rotated right by 15 bits, plus a constant.
import { type FileHandle, open } from "node:fs/promises";
import type { Warning } from "@diag/calls";
import { DiagError, fileError } from "@diag/calls";

const HEADER_BYTES = 12;
const CHECK_BYTES = 4;
const MAX_EVENT_BYTES = 2 ** 30;
const CASTAGNOLI = 0x82f63b78;
const CHECK_OFFSET = 0xa282ead8;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ CASTAGNOLI : crc >>> 1;
  return crc;
});

export function maskedCrc(bytes: Uint8Array): number {
  let crc = -1;
  for (let index = 0; index < bytes.length; index++)
    crc = (CRC_TABLE[(crc ^ (bytes[index] ?? 0)) & 0xff] ?? 0) ^ (crc >>> 8);
  crc = ~crc;
  return (((crc >>> 15) | (crc << 17)) + CHECK_OFFSET) >>> 0;
}

/** The payloads of an event file. A live file may end inside a record; that, and damage, are warnings. */
export async function* readEventFile(path: string, warn: (warning: Warning) => void): AsyncGenerator<Buffer> {
  const file = await open(path).catch((error: unknown) => Promise.reject(fileError(path, error)));
  try {
    const { size } = await file.stat();
    if (size === 0) throw new DiagError("empty_file", `${path}: the file is empty`);
    for (let offset = 0; offset < size; ) {
      const header = await readAt(file, offset, HEADER_BYTES);
      const isHeader = offset + HEADER_BYTES <= size && maskedCrc(header.subarray(0, 8)) === header.readUInt32LE(8);
      if (!isHeader && offset === 0) throw new DiagError("wrong_format", `${path}: not a TensorBoard event file`);
      const length = Number(header.readBigUInt64LE(0));
      if (!isHeader || offset + HEADER_BYTES + length + CHECK_BYTES > size) {
        return warn({
          code: "truncated",
          message: `${path}: is cut short or damaged at byte ${offset}; all before it was read.`,
        });
      }
      if (length > MAX_EVENT_BYTES)
        throw new DiagError("too_large", `${path}: has an event past the limit of ${MAX_EVENT_BYTES} bytes`);
      const record = await readAt(file, offset + HEADER_BYTES, length + CHECK_BYTES);
      if (maskedCrc(record.subarray(0, length)) === record.readUInt32LE(length)) yield record.subarray(0, length);
      else
        warn({ code: "damaged_event", message: `${path}: the event at byte ${offset} is damaged, and was left out.` });
      offset += HEADER_BYTES + record.length;
    }
  } finally {
    await file.close();
  }
}

async function readAt(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, offset)).buffer;
}
