import { isArrayBuffer } from "@diag/calls";
import { type Glimpse, glimpseOf, memorySource, type Source, unknownFormat } from "@diag/io";
import type { Dump } from "../model/dump.ts";
import { DumpBuilder } from "./dump/dump-builder.ts";
import { isRecord, notADump } from "./dump/dump-fields.ts";
import type { DumpFormat } from "./dump/dump-format.ts";
import type { Interner } from "./dump/interner.ts";
import { DUMP_FORMATS } from "./table.ts";

/** By the first bytes, since names say nothing about it. */
export function dumpFormatOf(source: Source, glimpse: Glimpse = glimpseOf(source)): DumpFormat {
  const format = DUMP_FORMATS.find(({ mayBe }) => mayBe(glimpse));
  if (format) return format;
  throw unknownFormat(DUMP_FORMATS, source);
}

/** Reads a dump from its bytes, from its JSON text, or from the object that either holds. */
export function parseDump(data: unknown, subject: string, interner: Interner): Dump {
  const builder = new DumpBuilder(subject, interner);
  const bytes =
    typeof data === "string" ? new TextEncoder().encode(data) : isArrayBuffer(data) ? new Uint8Array(data) : data;
  if (bytes instanceof Uint8Array) {
    const source = memorySource(subject, bytes);
    return dumpFormatOf(source, glimpseOf(source, bytes)).read(bytes, builder);
  }
  if (!isRecord(data)) throw notADump(subject);
  for (const entry of Array.isArray(data.entries) ? data.entries : []) {
    if (!isRecord(entry)) throw notADump(subject);
    builder.addFields(entry);
  }
  return builder.finish(data, true);
}
