import type { Warning } from "@diag/calls";
import { Table } from "./table.ts";
import type { Wave } from "./wave.ts";

/** The columns of each kind of tabular record, in the order of a record stream. */
export const COLUMNS = {
  occupancy: numbered(
    "time",
    "cu",
    "simd",
    "slot",
    "start",
    "codeObjectId",
    "address",
    "me",
    "pipe",
    "isExtended",
    "workgroupId",
    "clusterId",
  ),
  perf: numbered("time", "event0", "event1", "event2", "event3", "cu", "bank"),
  shaderdata: numbered("time", "value", "cu", "simd", "slot", "flags"),
  realtime: numbered("shaderClock", "realtimeClock"),
  other_simd: numbered("time", "cycles", "wgp", "category"),
  event: numbered("time", "type", "me", "pipe", "flags", "payload", "byteOffset"),
  dispatch: numbered(
    "time",
    "me",
    "pipe",
    "userSgprs",
    "flags",
    "vgprs",
    "sgprs",
    "ldsSize",
    "threadsX",
    "threadsY",
    "threadsZ",
    "packetAddress",
    "byteOffset",
    "codeObjectId",
    "address",
  ),
};

export type TableKind = keyof typeof COLUMNS;

/** What every reader produces. All that follows an `engine` record belongs to that shader engine. */
export type Batch =
  | { kind: "engine"; se: number }
  | { kind: "gfxip"; gfxip: number }
  | { kind: "frequency"; hertz: number }
  | { kind: "warning"; warning: Warning }
  | { kind: "wave"; wave: Wave }
  | { kind: "rows"; of: TableKind; table: Table };

/** Takes batches in order. Readers reuse their waves and tables, so a sink copies what it keeps. */
export type Sink = (batch: Batch) => void;

/** Readers hand a table over once it has this many rows. */
export const BATCH_ROWS = 16_384;

export function isTableKind(name: string): name is TableKind {
  return Object.hasOwn(COLUMNS, name);
}

export function createTable(kind: TableKind): Table {
  return new Table(Object.keys(COLUMNS[kind]).length);
}

export function warningBatch(code: string, message: string): Batch {
  return { kind: "warning", warning: { code, message } };
}

function numbered<const Name extends string>(...names: Name[]): Readonly<Record<Name, number>> {
  return Object.fromEntries(names.map((name, column) => [name, column])) as Record<Name, number>;
}
