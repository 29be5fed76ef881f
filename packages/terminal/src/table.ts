import { inert, shorten } from "./safe-text.ts";

export interface Column {
  readonly title: string;
  readonly align?: "left" | "right";
  /** Longer cells are cut. */
  readonly maxWidth?: number;
}

/** Lines of aligned columns, the heading first. Cells are made inert here, so colour whole lines afterwards. */
export function formatTable(columns: readonly Column[], rows: readonly (readonly string[])[]): string[] {
  const cells = [columns.map((column) => column.title), ...rows].map((row) =>
    columns.map(({ maxWidth = Infinity }, index) => shorten(inert(row[index] ?? ""), maxWidth)),
  );
  const widths = columns.map((_, index) => cells.reduce((most, row) => Math.max(most, row[index]?.length ?? 0), 0));
  const pad = (cell: string, index: number): string =>
    columns[index]?.align === "right" ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return cells.map((row) => row.map(pad).join("  ").trimEnd());
}
