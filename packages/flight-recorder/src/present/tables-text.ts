import { count, formatTable, inert, palette, type TextOptions } from "@diag/terminal";
import { formatFrame } from "../model/frames.ts";
import type { EntryList, EntryRow, Tables } from "../model/tables-schema.ts";
import { nameTensors } from "../model/wording.ts";
import { tableCells } from "./table-cells.ts";

const MAX_TABLE_ROWS = 200_000;
const MAX_ENTRY_CELLS = 1_000_000;
const MAX_CELL_WIDTH = 160;

/** The options of `formatEntries`. */
export interface EntryTextOptions extends TextOptions {
  /** Follow the entries with the stack of each `stack_id`. Default: false. */
  readonly stacks?: boolean | undefined;
}

/**
 * The four tables as text. One of more than 200,000 rows is cut to those that fail the check and the last.
 *
 * @example
 * console.log(formatTables(await tabulateDumps("dumps/")));
 */
export function formatTables(tables: Tables, options: TextOptions = {}): string {
  const paint = palette(options);
  const sections = tableCells(tables, MAX_TABLE_ROWS).map(({ title, headings, rows, omitted }) => {
    const columns = headings.map((heading) => ({ title: heading, maxWidth: MAX_CELL_WIDTH }));
    const lines = formatTable(
      columns,
      rows.map(({ cells }) => cells),
    ).map((line, index) => (rows[index - 1]?.failed ? paint.bad(line) : line));
    return [
      paint.strong(`--- ${title} ---`),
      ...lines,
      ...(omitted > 0 ? [`${count(omitted, "more row")} in the JSON.`] : []),
    ].join("\n");
  });
  return `${sections.join("\n")}\n`;
}

/**
 * The entries as text, with a column for each rank. Past a million entries, each rank's oldest are left out.
 *
 * @example
 * console.log(formatEntries(await listEntries("dumps/", { ranks: [0, 1] }), { stacks: true }));
 */
export function formatEntries({ ranks, stacks, warnings }: EntryList, options: EntryTextOptions = {}): string {
  const paint = palette(options);
  const longest = ranks.reduce((most, { entries }) => Math.max(most, entries.length), 0);
  const rowCount = Math.min(longest, Math.ceil(MAX_ENTRY_CELLS / ranks.length));
  const shown = ranks.map(({ entries }) => entries.slice(-rowCount));
  const rows = Array.from({ length: rowCount }, (_, row) =>
    shown.map((entries) => {
      const entry = entries[row];
      return entry ? entryCell(entry, options.stacks === true) : "";
    }),
  );
  const lines = [
    ...formatTable(
      ranks.map(({ rank }) => ({ title: `Rank ${rank}`, maxWidth: MAX_CELL_WIDTH })),
      rows,
    ),
    ...(rowCount < longest ? [`Only the last ${rowCount} entries of each rank are shown; the JSON has all.`] : []),
    ...(options.stacks ? stacks : []).flatMap((frames, id) => [
      "",
      paint.strong(`stack_id=${id}`),
      ...(frames.length > 0
        ? frames.map((frame) => `  ${inert(formatFrame(frame))}`)
        : ["  (no frames were recorded)"]),
    ]),
    ...warnings.map(({ message }) => paint.doubt(`Warning: ${inert(message)}`)),
  ];
  return `${lines.join("\n")}\n`;
}

function entryCell(entry: EntryRow, withStack: boolean): string {
  const { profiling_name: name, input_sizes: inputs, output_sizes: outputs } = entry;
  const seq = entry.is_p2p ? `p2p ${entry.p2p_seq_id}` : `#${entry.collective_seq_id}`;
  const into =
    outputs.length > 0 && JSON.stringify(inputs) !== JSON.stringify(outputs) ? ` > ${nameTensors(outputs, [])}` : "";
  const state = entry.state === "scheduled" && entry.retired ? "retired" : entry.state;
  return `${name} ${seq} pg=${entry.process_group[0]} ${nameTensors(inputs, entry.input_dtypes)}${into} ${state}${withStack ? ` stack_id=${entry.stack_id}` : ""}`;
}
