// The smaller files of a viewer directory: realtime samples, counters, other-SIMD records and shader data.
import { validate } from "@diag/calls";
import * as z from "zod";
import { toPlain } from "../../model/json-value.ts";
import { BATCH_ROWS, createTable, type Sink, type TableKind } from "../../model/records.ts";
import { Table } from "../../model/table.ts";
import { JsonScanner } from "../json/scanner.ts";

const metadataSchema = z.object({ frequency: z.int().min(0).default(0) });

export const OTHER_SIMD_COLUMNS = ["time", "duration", "category"];
const otherSimdSchema = z.object({
  wgp: z.int().default(0),
  instructions_schema: z
    .array(z.string())
    .max(16)
    .refine((names) => OTHER_SIMD_COLUMNS.every((name) => names.includes(name)), "lacks time, duration or category")
    .default(OTHER_SIMD_COLUMNS),
});

export interface RealtimeFile {
  readonly hertz: number;
  readonly samples: ReadonlyMap<number, Table>;
}

export function parseRealtime(bytes: Uint8Array, path: string): RealtimeFile {
  const scanner = new JsonScanner(bytes, path);
  const samples = new Map<number, Table>();
  let hertz = 0;
  scanner.object((key) => {
    if (/^SE\d{1,9}$/.test(key)) samples.set(Number(key.slice(2)), scanner.rows(createTable("realtime")));
    else if (key === "metadata") hertz = validate(metadataSchema, toPlain(scanner.value()), path).frequency;
    else scanner.skip();
  });
  scanner.expectEnd();
  return { hertz, samples };
}

/** Reads a file whose rows, under `key`, have just the columns of the record. */
export function readRowsFile(scanner: JsonScanner, key: string, of: TableKind, sink: Sink): void {
  const take = (table: Table): void => sink({ kind: "rows", of, table });
  scanner.fields({ [key]: () => take(scanner.rows(createTable(of), { batch: { rows: BATCH_ROWS, take } })) });
  scanner.expectEnd();
}

export function readOtherSimd(scanner: JsonScanner, path: string, sink: Sink): void {
  // rocprofv3 sorts its keys, which puts the rows before their schema.
  let rowsAt: number | undefined;
  const fields = scanner.fields({
    instructions() {
      rowsAt = scanner.position;
      scanner.skip();
    },
  });
  scanner.expectEnd();
  if (rowsAt === undefined) return;
  const { wgp, instructions_schema: names } = validate(otherSimdSchema, fields, path);
  const [time = 0, cycles = 0, category = 0] = OTHER_SIMD_COLUMNS.map((name) => names.indexOf(name));
  const table = createTable("other_simd");
  const take = (rows: Table): void => {
    table.reset();
    for (let row = 0; row < rows.length; row++) {
      table.push([rows.exact(row, time), rows.exact(row, cycles), wgp, rows.exact(row, category)]);
    }
    sink({ kind: "rows", of: "other_simd", table });
  };
  scanner.position = rowsAt;
  take(scanner.rows(new Table(names.length), { batch: { rows: BATCH_ROWS, take } }));
}
