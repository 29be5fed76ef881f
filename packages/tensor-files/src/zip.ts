// Zip and zip64 (PKWARE's APPNOTE, section 4.3). Only the central directory is trusted: PyTorch writes zero
// sizes into local headers, NumPy writes 0xFFFFFFFF, and either may leave the CRC out. The zip libraries
// read asynchronously or whole, and tensors need synchronous reads at any offset.
import { DiagError } from "@diag/calls";
import { type ByteSource, readRange, sliceOf } from "./bytes/byte-source.ts";
import type { Inflater } from "./bytes/inflater.ts";

const END_RECORD = Buffer.from("PK\x05\x06", "latin1");
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_END_RECORD = 0x06064b50;
const CENTRAL_HEADER = 0x02014b50;
const LOCAL_HEADER = 0x04034b50;
const OVERFLOWED = 0xffffffff;
const END_RECORD_BYTES = 22;
const LOCATOR_BYTES = 20;
const MAX_COMMENT_BYTES = 0xffff;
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
export type ZipEntries = ReadonlyMap<string, () => ByteSource>;

export function readZip(file: ByteSource, inflater: Inflater): ZipEntries {
  const { offset, size } = locateDirectory(file);
  if (size > MAX_DIRECTORY_BYTES) throw new DiagError("too_large", `${file.name}: the zip directory exceeds 128 MiB`);
  const directory = readRange(file, offset, size, "the zip directory");
  const entries = new Map<string, () => ByteSource>();
  for (let at = 0; at < directory.length; ) {
    if (at + 46 > directory.length || directory.readUInt32LE(at) !== CENTRAL_HEADER) throw damaged(file);
    const nameEnd = at + 46 + directory.readUInt16LE(at + 28);
    const extraEnd = nameEnd + directory.readUInt16LE(at + 30);
    if (extraEnd > directory.length) throw damaged(file);
    const entry = readEntry(file, directory, at, nameEnd, extraEnd);
    entries.set(entry.name, () => openEntry(file, entry, inflater));
    at = extraEnd + directory.readUInt16LE(at + 32);
  }
  return entries;
}

function locateDirectory(file: ByteSource): { offset: number; size: number } {
  for (const commentBytes of [0, MAX_COMMENT_BYTES]) {
    const length = Math.min(file.size, LOCATOR_BYTES + END_RECORD_BYTES + commentBytes);
    const tail = readRange(file, file.size - length, length, "the zip end record");
    const at = length < END_RECORD_BYTES ? -1 : tail.lastIndexOf(END_RECORD, length - END_RECORD_BYTES);
    if (at < 0) continue;
    if (at < LOCATOR_BYTES || tail.readUInt32LE(at - LOCATOR_BYTES) !== ZIP64_LOCATOR) {
      return { size: tail.readUInt32LE(at + 12), offset: tail.readUInt32LE(at + 16) };
    }
    const record = readRange(file, readLong(tail, at - LOCATOR_BYTES + 8), 56, "the zip64 end record");
    if (record.readUInt32LE(0) !== ZIP64_END_RECORD) throw damaged(file);
    return { size: readLong(record, 40), offset: readLong(record, 48) };
  }
  throw new DiagError("truncated", `${file.name}: the zip directory is missing. Was the file cut short?`);
}

function readEntry(file: ByteSource, directory: Buffer, at: number, nameEnd: number, extraEnd: number): Entry {
  // The zip64 extra field lists only the values that overflowed, in the order in which they are asked for here.
  let wideAt: number | undefined;
  const field = (fieldOffset: number): number => {
    const value = directory.readUInt32LE(at + fieldOffset);
    if (value !== OVERFLOWED) return value;
    wideAt = wideAt === undefined ? findZip64Field(directory, nameEnd, extraEnd) : wideAt + 8;
    if (wideAt + 8 > extraEnd) throw damaged(file);
    return readLong(directory, wideAt);
  };
  return {
    name: directory.toString("utf8", at + 46, nameEnd),
    method: directory.readUInt16LE(at + 10),
    encrypted: (directory.readUInt16LE(at + 8) & 1) === 1,
    size: field(24),
    packedSize: field(20),
    headerOffset: field(42),
  };
}

/** Where the zip64 extra field's values start, or `end` if there is none. */
function findZip64Field(directory: Buffer, start: number, end: number): number {
  for (let at = start; at + 4 <= end; at += 4 + directory.readUInt16LE(at + 2)) {
    if (directory.readUInt16LE(at) === 1) return at + 4;
  }
  return end;
}

function openEntry(file: ByteSource, entry: Entry, inflater: Inflater): ByteSource {
  const what = `the entry "${entry.name}"`;
  if (entry.encrypted || (entry.method !== STORED && entry.method !== DEFLATED)) {
    throw new DiagError("unsupported", `${file.name}: ${what} is encrypted, or compressed with other than deflate`);
  }
  const header = readRange(file, entry.headerOffset, 30, what);
  if (header.readUInt32LE(0) !== LOCAL_HEADER) throw damaged(file);
  const start = entry.headerOffset + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
  const packed = sliceOf(file, start, entry.packedSize, what);
  return entry.method === STORED ? packed : inflater.source(packed, entry.size);
}

function readLong(bytes: Buffer, at: number): number {
  return bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;
}

function damaged(file: ByteSource): DiagError {
  return new DiagError("wrong_format", `${file.name}: the zip directory is damaged`);
}
