import { type Bytes, type Format, type Glimpse, hasMagic } from "@diag/io";
import { utf8 } from "../bytes/views.ts";
import type { ZipEntries } from "../bytes/zip.ts";
import type { SavedValue } from "../model/saved-value.ts";

/** A file that is being opened. */
interface Container {
  readonly bytes: Bytes;
  /** Empty unless the file is a zip. */
  readonly entries: ZipEntries;
}

/** A row of the table. */
export interface FileFormat<Id extends string> extends Format {
  /** As results name it. */
  readonly id: Id;
  /** The files of a folder that are taken for it. One that is named itself may be called anything. */
  readonly fileNames: RegExp;
  /** For a zip, this decides in the place of `recognise`, which sees only the first entry. */
  ownsZip?(entries: ZipEntries): boolean;
  /** Reads the headers, and none of the data. */
  read(file: Container): SavedValue;
}

export function isZip(head: Uint8Array): boolean {
  return hasMagic(head, "PK\x03\x04") || hasMagic(head, "PK\x05\x06");
}

/** The name in a zip's first local header, or "" for any other file. */
export function firstZipEntry({ bytes }: Glimpse): string {
  const [low = 0, high = 0] = bytes.subarray(26, 28);
  return isZip(bytes) ? utf8(bytes.subarray(30, 30 + low + 256 * high)) : "";
}
