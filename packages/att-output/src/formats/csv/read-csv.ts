import { DiagError, messageOf, validate } from "@diag/calls";
import { bytesOf, decodeText, type Source } from "@diag/io";
import { parse } from "csv-parse/browser/esm/sync";
import * as z from "zod";

const MAX_CSV_BYTES = 2 ** 27;

export const numberCell = z.string().min(1).transform(Number).pipe(z.number("expected a number"));
export const countCell = numberCell.pipe(z.int().min(0));

/** Whether the first line has all of these names. */
export function namesColumns(text: string, names: readonly string[]): boolean {
  const words = text.toLowerCase().split("\n", 1).join().split(/\W+/);
  return !/^\s*[[{]/.test(text) && names.every((name) => words.includes(name.toLowerCase()));
}

/** The rows of a file whose first line names its columns. Their case is free: rocpd writes `Lds_Block_Size`. */
export function readCsv<Row>(
  file: Source,
  rowSchema: z.ZodType<Row> & { readonly shape: Record<string, z.ZodType> },
): Row[] {
  const text = decodeText(bytesOf(file, MAX_CSV_BYTES));
  const known = new Map(Object.keys(rowSchema.shape).map((name) => [name.toLowerCase(), name]));
  const columns = (names: string[]) => {
    const found = names.map((name) => known.get(name.trim().toLowerCase()) ?? false);
    const lacking = Object.entries(rowSchema.shape).find(
      ([name, cell]) => !found.includes(name) && !cell.safeParse(undefined).success,
    );
    if (lacking) throw new Error(`its first line names no column ${lacking[0]}`);
    return found;
  };
  let rows: unknown[];
  try {
    // Spreadsheets save with the separator of their locale.
    const delimiter = /[,;\t]/.exec(text)?.[0] ?? ",";
    rows = parse(text, {
      columns,
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    });
  } catch (cause) {
    throw new DiagError("wrong_format", `${file.path}: ${messageOf(cause)}`, { cause });
  }
  return rows.map((row, index) => validate(rowSchema, row, `${file.path}: row ${index + 1}`));
}
