// Zip and zip64 (PKWARE's APPNOTE, section 4.3). Only the central directory is trusted: PyTorch writes zero
// sizes into local headers, NumPy writes 0xFFFFFFFF, and either may leave the CRC out. The zip libraries
// read asynchronously or whole, and tensors need synchronous reads at any offset.
// Source: https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT
import { DiagError } from "@diag/calls";
import { type Bytes, sliceOf } from "@diag/io";
import type { Inflater } from "./inflater.ts";
import { readFields, utf8 } from "./views.ts";

const END_RECORD = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_END_RECORD = 0x06064b50;
const CENTRAL_HEADER = 0x02014b50;
const LOCAL_HEADER = 0x04034b50;
const OVERFLOWED = 0xffffffff;
const END_RECORD_BYTES = 22;
const LOCATOR_BYTES = 20;
const MAX_COMMENT_BYTES = 0xffff;
// It is read whole. This is room for over a million tensors.
const MAX_DIRECTORY_BYTES = 2 ** 27;
const [STORED, DEFLATED] = [0, 8];

interface Entry {
  readonly name: string;
  readonly method: number;
  readonly encrypted: boolean;
  readonly size: number;
  readonly packedSize: number;
  readonly headerOffset: number;
}

/** Each entry's name, in the archive's order, with a function that opens its bytes. */
export type ZipEntries = ReadonlyMap<string, () => Bytes>;

export function readZip(file: Bytes, inflater: Inflater): ZipEntries {
  const { offset, size } = locateDirectory(file);
  if (size > MAX_DIRECTORY_BYTES) throw new DiagError("too_large", `${file.name}: the zip directory exceeds 128 MiB`);
  const directory = readFields(file, offset, size, "the zip directory");
  const entries = new Map<string, () => Bytes>();
  for (let at = 0; at < directory.byteLength; ) {
    if (at + 46 > directory.byteLength || directory.getUint32(at, true) !== CENTRAL_HEADER) throw damaged(file);
    const nameEnd = at + 46 + directory.getUint16(at + 28, true);
    const extraEnd = nameEnd + directory.getUint16(at + 30, true);
    if (extraEnd > directory.byteLength) throw damaged(file);
    const entry = readEntry(file, directory, at, nameEnd, extraEnd);
    entries.set(entry.name, () => openEntry(file, entry, inflater));
    at = extraEnd + directory.getUint16(at + 32, true);
  }
  return entries;
}

function locateDirectory(file: Bytes): { offset: number; size: number } {
  for (const commentBytes of [0, MAX_COMMENT_BYTES]) {
    const length = Math.min(file.size, LOCATOR_BYTES + END_RECORD_BYTES + commentBytes);
    const tail = readFields(file, file.size - length, length, "the zip end record");
    let at = length - END_RECORD_BYTES;
    while (at >= 0 && tail.getUint32(at, true) !== END_RECORD) at--;
    if (at < 0) continue;
    if (at < LOCATOR_BYTES || tail.getUint32(at - LOCATOR_BYTES, true) !== ZIP64_LOCATOR) {
      return { size: tail.getUint32(at + 12, true), offset: tail.getUint32(at + 16, true) };
    }
    const record = readFields(file, readLong(tail, at - LOCATOR_BYTES + 8), 56, "the zip64 end record");
    if (record.getUint32(0, true) !== ZIP64_END_RECORD) throw damaged(file);
    return { size: readLong(record, 40), offset: readLong(record, 48) };
  }
  throw new DiagError("truncated", `${file.name}: the zip directory is missing. Was the file cut short?`);
}

function readEntry(file: Bytes, directory: DataView, at: number, nameEnd: number, extraEnd: number): Entry {
  // The zip64 extra field lists only the values that overflowed, in the order in which they are asked for here.
  let wideAt: number | undefined;
  const field = (fieldOffset: number): number => {
    const value = directory.getUint32(at + fieldOffset, true);
    if (value !== OVERFLOWED) return value;
    wideAt = wideAt === undefined ? findZip64Field(directory, nameEnd, extraEnd) : wideAt + 8;
    if (wideAt + 8 > extraEnd) throw damaged(file);
    return readLong(directory, wideAt);
  };
  return {
    name: utf8(new Uint8Array(directory.buffer, at + 46, nameEnd - at - 46)),
    method: directory.getUint16(at + 10, true),
    encrypted: (directory.getUint16(at + 8, true) & 1) === 1,
    size: field(24),
    packedSize: field(20),
    headerOffset: field(42),
  };
}

/** Where the zip64 extra field's values start, or `end` if there is none. */
function findZip64Field(directory: DataView, start: number, end: number): number {
  for (let at = start; at + 4 <= end; at += 4 + directory.getUint16(at + 2, true)) {
    if (directory.getUint16(at, true) === 1) return at + 4;
  }
  return end;
}

function openEntry(file: Bytes, entry: Entry, inflater: Inflater): Bytes {
  const what = `the entry "${entry.name}"`;
  if (entry.encrypted || (entry.method !== STORED && entry.method !== DEFLATED)) {
    throw new DiagError("unsupported", `${file.name}: ${what} is encrypted, or compressed with other than deflate`);
  }
  const header = readFields(file, entry.headerOffset, 30, what);
  if (header.getUint32(0, true) !== LOCAL_HEADER) throw damaged(file);
  const start = entry.headerOffset + 30 + header.getUint16(26, true) + header.getUint16(28, true);
  const packed = sliceOf(file, start, entry.packedSize, what);
  return entry.method === STORED ? packed : inflater.source(packed, entry.size);
}

function readLong(bytes: DataView, at: number): number {
  return bytes.getUint32(at, true) + bytes.getUint32(at + 4, true) * 2 ** 32;
}

function damaged(file: Bytes): DiagError {
  return new DiagError("wrong_format", `${file.name}: the zip directory is damaged`);
}
