import { DiagError, validate } from "@diag/calls";
import { bytesOf, decodeText, type Source } from "@diag/io";
import { parse } from "csv-parse/browser/esm/sync";
import * as z from "zod";

const MAX_CSV_BYTES = 2 ** 27;

export const numberCell = z.string().min(1).transform(Number).pipe(z.number());
export const countCell = numberCell.pipe(z.int().min(0));

/** The rows of a file whose first line names its columns. */
export function readCsv<Row>(file: Source, rowSchema: z.ZodType<Row>): Row[] {
  const text = decodeText(bytesOf(file, MAX_CSV_BYTES));
  let rows: unknown[];
  try {
    rows = parse(text, { columns: true, skip_empty_lines: true });
  } catch (cause) {
    throw new DiagError("wrong_format", `${file.path}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
  return rows.map((row, index) => validate(rowSchema, row, `${file.path}: row ${index + 1}`));
}
