import type { Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { count, formatTable, inert, type Palette } from "@diag/terminal";
import { isUnread, PATH_SKIPPED } from "../model/run.ts";
import type { Totals } from "../model/totals.ts";
import type { TextTable } from "./hotspot-tables.ts";

const SHOWN_PER_CODE = 3;
const MAX_RUN_LINES = 22;

/** Shows the first few warnings of each kind, and counts the rest. */
export function warningLines(warnings: readonly Warning[], paint: Palette, label = "warning"): string[] {
  return [...groupBy(warnings, ({ code }) => code).values()].flatMap((group) => {
    const messages = group.slice(0, SHOWN_PER_CODE).map(({ message }) => inert(message));
    const more = group.length - messages.length;
    if (more > 0) messages.push(`${count(more, "more such warning")}; --json lists all.`);
    return messages.map((message) => `${paint.doubt(`${label}:`)} ${message}`);
  });
}

/** Joins the sections that have lines, with a blank line between. */
export function joinSections(...sections: (readonly string[])[]): string {
  return `${sections.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;
}

/** The warnings of all runs, each under its run's name if there are several. */
export function runWarningLines(
  runs: readonly { name: string; warnings: readonly Warning[] }[],
  paint: Palette,
  label?: string,
): string[] {
  const named = runs.flatMap(({ name, warnings }) =>
    warnings.map(({ code, message }) => ({ code, message: runs.length > 1 ? `${name}: ${message}` : message })),
  );
  return warningLines(named, paint, label);
}

/** Cuts a list with a line for each run to one screen. */
export function limitRuns(lines: readonly string[]): string[] {
  const more = lines.length - MAX_RUN_LINES;
  return more > 0
    ? [...lines.slice(0, MAX_RUN_LINES), `and ${count(more, "more run")}; --json lists all.`]
    : [...lines];
}

/** A column that is empty throughout is left out. */
export function tableLines({ title, columns, rows }: TextTable, paint: Palette): string[] {
  if (rows.length === 0) return [];
  const isUsed = (_: unknown, column: number): boolean => rows.some((row) => row[column]);
  const [heading = "", ...body] = formatTable(
    columns.filter(isUsed),
    rows.map((row) => row.filter(isUsed)),
  );
  return [paint.strong(title), paint.faint(heading), ...body];
}

export function describeTotals({ waves, instructions }: Totals): string {
  return `${count(waves, "wave")} and ${count(instructions, "instruction")}`;
}

/** Opens an answer that does not cover its input. `warnings` has one for each run or path that was left out. */
export function unreadLines(warnings: readonly Warning[], paint: Palette): string[] {
  const paths = warnings.filter(({ code }) => code === PATH_SKIPPED).length;
  const runs = warnings.filter(isUnread).length - paths;
  const amounts = [...(runs > 0 ? [count(runs, "run")] : []), ...(paths > 0 ? [count(paths, "path")] : [])];
  return amounts.length > 0 ? [paint.doubt(`Incomplete: ${amounts.join(" and ")} could not be read.`)] : [];
}
