import { type CodeRow, isFunctionLabel } from "./code-index.ts";

/**
 * The instructions of the functions in which something ran, without the padding at their ends.
 * A function runs from one `; name` label to the next.
 */
export function rowsOfActiveFunctions(rows: readonly CodeRow[], ran: (row: number) => boolean): number[] {
  const functions: number[][] = [[]];
  for (const [row, entry] of rows.entries()) {
    const { kind, isa } = entry;
    if (isFunctionLabel(entry)) functions.push([]);
    if (kind === "instruction" && isa !== "") functions.at(-1)?.push(row);
  }
  const isBody = (row: number): boolean => ran(row) || !/^s_(nop|code_end)/.test(rows[row]?.isa ?? "");
  return functions.filter((body) => body.some(ran)).flatMap((body) => body.slice(0, body.findLastIndex(isBody) + 1));
}
