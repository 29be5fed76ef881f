import { DiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import type { Item, Plain } from "../../model/record.ts";
import { inRows } from "../../model/slots.ts";

/**
 * Gives each item its label. Labels mirror the value: one text for all, a list for a list or a batch, a dict for
 * a dict. A row's list may also run over all of the row's files.
 */
export function withLabels(items: readonly Item[], labels: Plain | undefined, subject: string): Item[] {
  if (labels === undefined || labels === null) return [...items];
  const mismatch = (): DiagError =>
    new DiagError(
      "bad_labels",
      `${subject}: the labels do not match its ${items.length} items. Give one text, or one for each`,
    );
  const rows = inRows(items);
  const [firstStep] = items[0]?.path ?? [];
  if (typeof firstStep === "number" && Array.isArray(labels) && labels.length < rows.length) throw mismatch();

  return rows.flatMap((row) => {
    const rowLabels = follow(labels, row[0]?.path.slice(0, 1) ?? []);
    const ofBatch = (batch: readonly Item[]): readonly (Plain | undefined)[] => {
      const found = follow(rowLabels, batch[0]?.path.slice(1) ?? []);
      return isListOf(found, batch.length) ? found : batch.map(() => found);
    };
    const own = isListOf(rowLabels, row.length)
      ? rowLabels
      : [...groupBy(row, ({ path }) => path).values()].flatMap(ofBatch);
    return row.map((item, column) => {
      const label = own[column];
      if (label === undefined || (typeof label === "object" && label !== null)) throw mismatch();
      return label === null ? item : { ...item, label: String(label) };
    });
  });
}

function isListOf(value: Plain | undefined, length: number): value is readonly Plain[] {
  return Array.isArray(value) && value.length === length;
}

/** The label that `path` leads to. A text on the way holds for all below it. */
function follow(labels: Plain | undefined, path: Item["path"]): Plain | undefined {
  return path.reduce<Plain | undefined>((node, step) => {
    if (typeof node !== "object" || node === null) return node;
    return Object.hasOwn(node, step) ? Reflect.get(node, step) : undefined;
  }, labels);
}
