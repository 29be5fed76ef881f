import { DiagError, isDiagError, toJsonNumber, validate } from "@diag/calls";
import { decodeText, parseJson } from "@diag/io";
import { at, groupBy } from "@diag/stats";
import type * as z from "zod";
import type { LayoutBook } from "../../model/layout-book.ts";
import type { Entry, Plain } from "../../model/record.ts";
import type { LogName } from "../../model/run-layout.ts";
import { type Layout, numberColumn, type Save } from "../../model/save.ts";
import {
  FRAME,
  findFrames,
  type LoggedLayout,
  layoutSchema,
  type Note,
  noteSchema,
  otherEntriesSchema,
  ROW,
  startsLog,
  viewOf,
} from "./frames.ts";

/** What the rows of one layout in one file share. */
interface RowForm extends LoggedLayout {
  readonly file: LogFile;
  readonly layout: Layout;
}

/** A save in a log. Its values stay in the file until they are needed. */
export interface LogRow extends Save {
  readonly form: RowForm;
  readonly start: number;
  readonly end: number;
  /** When it came, by this machine's clock. */
  arrivedAtMs: number;
}

/** When a save that was there before we looked came. A time far ahead is another machine's clock, and must not keep it young for ever. */
export function arrivalOf(savedAtMs: number): number {
  const nowMs = Date.now();
  return nowMs - Math.abs(nowMs - savedAtMs);
}

/** All that is kept of a log file. */
export interface LogFile extends LogName {
  /** Inside the run. */
  readonly path: string;
  /** For messages. */
  readonly location: string;
  readonly size: number;
  readonly rows: LogRow[];
  readonly notes: Note[];
  readonly drops: { step: number; writtenAtMs: number; dropped: number }[];
  /** What is wrong with it, if anything is. */
  damage?: string;
  tornAt?: number | undefined;
}

const namesByLayout = new WeakMap<Layout, LoggedLayout["numbers"]>();

/** Finds the rows and notes of a file. Damage is noted, and the rest is still read. */
export function indexLog(
  name: Pick<LogFile, keyof LogName | "path" | "location">,
  bytes: Uint8Array,
  book: LayoutBook,
): LogFile {
  const file: LogFile = { ...name, size: bytes.length, rows: [], notes: [], drops: [] };
  if (!startsLog(bytes)) return { ...file, damage: `${file.location}: not a log that this diag can read` };
  const { payloads, damagedAt, tornAt } = findFrames(bytes);
  const forms = new Map<number, RowForm>();
  const view = viewOf(bytes);

  const addLayout = (logged: LoggedLayout): void => {
    const keys = [...new Set([...logged.numbers.map(([key]) => key), ...logged.others])];
    const columns = logged.numbers.map(([key, ...path]) => numberColumn(key, path));
    const layout = book.layoutOf(keys, columns);
    // A long run has each layout in hundreds of files, and keeps its names once.
    const numbers = namesByLayout.get(layout) ?? logged.numbers;
    namesByLayout.set(layout, numbers);
    forms.set(logged.id, { ...logged, numbers, file, layout });
  };
  const addRow = (start: number, end: number): void => {
    const form = end - start >= ROW.numbers ? forms.get(view.getUint32(start + ROW.layout, true)) : undefined;
    if (!form || start + ROW.numbers + 8 * form.numbers.length > end) throw badFrame();
    const step = view.getFloat64(start + ROW.step, true);
    const writtenAtMs = view.getFloat64(start + ROW.writtenAtMs, true);
    if (!Number.isSafeInteger(step) || step < 0 || !Number.isFinite(writtenAtMs)) throw badFrame();
    const [{ phase, rank, writer }, { layout, unscheduled }] = [file, form];
    file.rows.push({
      phase,
      step,
      rank,
      writtenAtMs,
      layout,
      writer,
      unscheduled,
      form,
      start,
      end,
      arrivedAtMs: arrivalOf(writtenAtMs),
    });
    const dropped = view.getUint32(start + ROW.dropped, true);
    if (dropped > 0) file.drops.push({ step, writtenAtMs, dropped });
  };

  for (const { start, end } of payloads) {
    try {
      if (bytes[start] === FRAME.row) addRow(start, end);
      else if (bytes[start] === FRAME.layout) addLayout(jsonIn(bytes.subarray(start + 1, end), layoutSchema, file));
      else if (bytes[start] === FRAME.note) file.notes.push(jsonIn(bytes.subarray(start + 1, end), noteSchema, file));
      else throw badFrame();
    } catch (error) {
      if (!isDiagError(error)) throw error;
      damagedAt.push(start);
    }
  }
  if (damagedAt.length > 0) file.damage = `${file.location}: is damaged at byte ${damagedAt[0]}, and the rest was read`;
  file.tornAt = tornAt;
  return file;
}

/** `bytes` are those of the row's file. */
export function readNumbers({ form, start }: LogRow, bytes: Uint8Array, into: Float64Array): void {
  const view = viewOf(bytes);
  for (let index = 0; index < form.numbers.length; index++)
    into[index] = view.getFloat64(start + ROW.numbers + 8 * index, true);
}

/** The entries that are more than numbers, such as texts, lists and categories. */
export function otherEntriesOfRow({ form, start, end }: LogRow, bytes: Uint8Array): Entry[] {
  if (form.others.length === 0) return [];
  const json = bytes.subarray(start + ROW.numbers + 8 * form.numbers.length, end);
  return jsonIn(json, otherEntriesSchema, form.file).map((facts) => ({ ...facts, items: [] }));
}

/** A row's numbers as a record would hold them. */
export function numberEntriesOfRow(row: LogRow, bytes: Uint8Array): Entry[] {
  const values = new Float64Array(row.form.numbers.length);
  readNumbers(row, bytes, values);
  const numbers = row.form.numbers.map((path, index) => ({ path, value: at(values, index) }));
  const nest = (some: typeof numbers, depth: number): Plain => {
    const [first] = some;
    if (first?.path.length === depth) return toJsonNumber(first.value);
    const children = groupBy(some, ({ path }) => path[depth]);
    return Object.fromEntries(
      [...children].flatMap(([name, own]) => (name === undefined ? [] : [[name, nest(own, depth + 1)]])),
    );
  };
  return [...groupBy(numbers, ({ path }) => path[0])].map(([key, own]) => {
    const nonFinite = own.filter(({ value }) => !Number.isFinite(value)).length;
    return { key, value: nest(own, 1), ...(nonFinite > 0 && { nonFinite }), items: [] };
  });
}

function jsonIn<T>(bytes: Uint8Array, schema: z.ZodType<T>, { location }: LogFile): T {
  return validate(schema, parseJson(decodeText(bytes), location), location);
}

function badFrame(): DiagError {
  return new DiagError("wrong_format", "a frame is not valid");
}
