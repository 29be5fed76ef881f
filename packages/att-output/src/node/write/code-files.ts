// code.json and the statistics CSV: the code index with this run's counters.
import type { FileKind } from "@diag/io/node";
import { csvLine } from "@diag/terminal";
import type { RowCounters } from "../../analyse/capture/row-counters.ts";
import { Cell, CODE_HEADER, type CodeIndex, type CodeRow, NO_PC } from "../../model/code-index.ts";
import { compareInt64 } from "../../model/int64.ts";
import type { JsonValue } from "../../model/json-value.ts";
import type { LineNumbers } from "../../model/line-numbers.ts";
import type { Writable } from "./json-output.ts";

const CSV_HEADER = "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source";

/** rocprofv3 quotes the titles of its own. */
export const STATS_FILE: FileKind = { name: "a statistics CSV", start: new RegExp(`^${CSV_HEADER}\r\n`) };

export interface CountedCode {
  readonly code: CodeIndex;
  readonly counters: RowCounters;
  readonly lines: LineNumbers;
  /** PC samples have no waves to count them again from, so they are kept. */
  readonly keepsCounters: boolean;
}

export function codeDocument(counted: CountedCode): Writable {
  const { fields } = counted.code.document;
  const document = new Map<string, Writable>(fields);
  document.set(
    "code",
    countedRows(counted).map(({ cells }) => cells),
  );
  return fields.has("header") ? document : document.set("header", CODE_HEADER);
}

/** With `compat`, the bytes of AMD's Python writer; otherwise no cell can be taken for a formula. */
export function statsCsv(counted: CountedCode, compat: boolean): string {
  const rows = countedRows(counted);
  const added = rows
    .splice(counted.code.document.rows.length)
    .sort(({ pc: a }, { pc: b }) => compareInt64(a.codeObjectId, b.codeObjectId) || compareInt64(a.address, b.address));
  const lines = [...rows, ...added].flatMap(({ kind, pc, isa, source, cells }) => {
    if (kind === "short") return [];
    const counters = cells.slice(Cell.hits, Cell.afterIdle).map((cell) => (typeof cell === "number" ? cell : 0));
    const sourceText = source ?? (compat && kind !== "label" ? "None" : "");
    const fields = [pc.codeObjectId, pc.address, isa, ...counters, sourceText];
    return [compat ? fields.map(String).map(quoteField).join() : csvLine(fields)];
  });
  return [CSV_HEADER, ...lines, ""].join("\r\n");
}

function countedRows({ code, counters, lines, keepsCounters }: CountedCode): CodeRow[] {
  const countersOf = (row: number): JsonValue[] => {
    const { hits, latency, stall, idle } = counters.of(row);
    return [hits, latency, stall, idle];
  };
  const indexed = code.document.rows.map((entry, row) =>
    entry.kind === "short" || keepsCounters
      ? entry
      : { ...entry, cells: entry.cells.toSpliced(Cell.hits, Cell.afterIdle - Cell.hits, ...countersOf(row)) },
  );
  const added = lines.added.map((row): CodeRow => {
    const [pc, line] = [code.rows[row]?.pc ?? NO_PC, lines.of(row)];
    const cells = ["", 0, line, "", pc.codeObjectId, pc.address, ...countersOf(row)];
    return { kind: "unknown", isa: "", line, source: "", pc, cells };
  });
  return [...indexed, ...added];
}

function quoteField(field: string): string {
  return /[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}
