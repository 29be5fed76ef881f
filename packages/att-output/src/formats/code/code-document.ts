// code.json is {"code": rows, "kernels": [{address, codeobj, name, demangled}], ...}, where a row is
// [isa, 0, line, source, code object id, address, hits, latency, stall, idle, ...].
// In spring 2025, rocprofv3 ended every row after the latency.
// Source: https://github.com/ROCm/rocm-systems/blob/03574dc255c1a5ad38ebf55c464c12ed9e147f46/projects/rocprofiler-sdk/source/lib/att-tool/code.cpp
import { DiagError, validate } from "@diag/calls";
import type { Source } from "@diag/io";
import * as z from "zod";
import { Cell, CODE_HEADER, type CodeDocument, type CodeRow, NO_PC } from "../../model/code-index.ts";
import { type Int64, toInt64 } from "../../model/int64.ts";
import { isJsonArray, isJsonObject, type JsonValue, toPlain } from "../../model/json-value.ts";
import { readLossless } from "../json/scanner.ts";

const OLD_ROW_CELLS = 8;

const digits = z.string().regex(/^-?\d{1,20}$/);
export const int64Schema: z.ZodType<Int64> = z.union(
  [z.int(), z.bigint().transform(toInt64), digits.transform((text) => toInt64(BigInt(text)))],
  { error: "expected an integer" },
);

const rowSchema = z.tuple(
  [z.string(), z.unknown(), z.int(), z.string().nullable(), int64Schema, int64Schema],
  z.unknown(),
);

const kernelsSchema = z
  .array(
    z.object({
      address: int64Schema.default(-1),
      codeobj: int64Schema.default(-1),
      name: z.string().nullish(),
      demangled: z.string().nullish(),
    }),
  )
  .nullish();

export function readCodeDocument(file: Source): CodeDocument {
  return toCodeDocument(readLossless(file), file.path);
}

export function toCodeDocument(fields: JsonValue, subject: string): CodeDocument {
  const rows = isJsonObject(fields) ? fields.get("code") : undefined;
  if (!isJsonObject(fields) || !(rows === null || isJsonArray(rows))) {
    throw new DiagError("wrong_format", `${subject}: not a code index, which is an object with a "code" array`);
  }
  const kernels = validate(kernelsSchema, toPlain(fields.get("kernels")), `${subject}: kernels`) ?? [];
  const isOld = hasOldRows(rows);
  return {
    fields: isOld ? new Map(fields).set("header", CODE_HEADER) : fields,
    rows: (rows ?? []).map((row, index) => toCodeRow(row, isOld, `${subject}: code row ${index}`)),
    kernels: kernels.map(({ address, codeobj, name, demangled }) => ({
      pc: { codeObjectId: codeobj, address },
      name: name || demangled || "",
    })),
  };
}

export function hasOldRows(rows: unknown): boolean {
  return Array.isArray(rows) && rows.length > 0 && rows.every((row) => row?.length === OLD_ROW_CELLS);
}

function toCodeRow(cells: JsonValue, isOld: boolean, subject: string): CodeRow {
  if (!isJsonArray(cells)) throw new DiagError("wrong_format", `${subject}: expected an array`);
  if (!isOld && cells.length < Cell.afterIdle) {
    const line = cells[Cell.line];
    return { kind: "short", isa: "", line: typeof line === "number" ? line : 0, source: "", pc: NO_PC, cells };
  }
  const [isa, , line, source, codeObjectId, address] = validate(rowSchema, cells, subject);
  const kind = isa.startsWith(";") || isa.startsWith("label") ? "label" : "instruction";
  return { kind, isa, line, source, pc: { codeObjectId, address }, cells };
}
