/**
 * One line of CSV, without its line break. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe; `null` and `undefined` are empty cells.
 */
export function csvLine(cells: readonly (string | number | bigint | null | undefined)[]): string {
  return cells.map((cell) => (typeof cell === "string" ? csvText(cell) : String(cell ?? ""))).join(",");
}

function csvText(text: string): string {
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(text) && !/^[+-]?\d+(\.\d+)?$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
