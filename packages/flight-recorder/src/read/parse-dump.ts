import { DiagError } from "@diag/calls";
import { decodeText } from "@diag/io/node";
import type { Dump } from "../model/dump.ts";
import { DumpBuilder } from "./dump-builder.ts";
import { isRecord, notADump } from "./dump-fields.ts";
import type { Interner } from "./interner.ts";
import { readJsonDump } from "./json-dump.ts";
import { readPickleDump } from "./pickle-dump.ts";

const PICKLE_START = 0x80;

/** Tells the encoding from a file's first bytes, since names say nothing about it. */
export function sniffEncoding(head: Uint8Array): "pickle" | "json" | undefined {
  if (head[0] === PICKLE_START) return "pickle";
  return decodeText(head.subarray(0, 256)).trimStart().startsWith("{") ? "json" : undefined;
}

/** Reads a dump from its bytes, from its JSON text, or from the object that either holds. */
export function parseDump(data: unknown, subject: string, interner: Interner): Dump {
  const builder = new DumpBuilder(subject, interner);
  if (typeof data === "string") return parseBytes(Buffer.from(data), builder);
  if (data instanceof Uint8Array) return parseBytes(data, builder);
  if (data instanceof ArrayBuffer) return parseBytes(new Uint8Array(data), builder);
  if (!isRecord(data)) throw notADump(subject);
  for (const entry of Array.isArray(data.entries) ? data.entries : []) {
    if (!isRecord(entry)) throw notADump(subject);
    builder.addFields(entry);
  }
  return builder.finish(data, true);
}

function parseBytes(bytes: Uint8Array, builder: DumpBuilder): Dump {
  const { subject } = builder;
  if (bytes.length === 0) throw new DiagError("empty_file", `${subject}: the file is empty`);
  const encoding = sniffEncoding(bytes);
  if (encoding === undefined) throw notADump(subject);
  if (encoding === "pickle") return readPickleDump(bytes, builder);
  const hasByteOrderMark = (bytes[0] ?? 0) > 0x7f;
  return readJsonDump(hasByteOrderMark ? Buffer.from(decodeText(bytes)) : bytes, builder);
}
