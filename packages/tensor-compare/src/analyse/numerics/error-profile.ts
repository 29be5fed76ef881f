import { at } from "@diag/stats";
import type { View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { relativeError } from "./measure.ts";
import { scanValues } from "./scan.ts";
import { workspace } from "./workspace.ts";

/** Sums for each row of a matrix. A NaN, or an infinity without its equal, makes its row's sums NaN. */
export interface RowErrors {
  readonly squaredDiff: Float64Array;
  readonly energy: Float64Array;
}

/** Called with the part of `row` that lies in a block: offsets `from` to `to`, the first of them in `column`. */
export type RowVisitor = (
  xs: Float64Array,
  ys: Float64Array,
  from: number,
  to: number,
  row: number,
  column: number,
) => void;

/** Streams two views as matrices of `width` columns. */
export function scanRows(x: View, y: View, width: number, visit: RowVisitor): Work<void> {
  return scanValues(x, y, (xs, ys, start) => visitRows(xs, ys, start, width, visit));
}

function visitRows(xs: Float64Array, ys: Float64Array, start: number, width: number, visit: RowVisitor): void {
  for (let from = 0; from < xs.length; ) {
    const column = (start + from) % width;
    const to = Math.min(xs.length, from + width - column);
    visit(xs, ys, from, to, (start + from - column) / width, column);
    from = to;
  }
}

export interface RowLayout {
  readonly width: number;
  readonly slots: number;
  /** Where a row's sums go. Default: its index. */
  readonly slotOf?: (row: number) => number;
  /** Also gets each column's sum of squared differences, for at most `MAX_PROFILE_LENGTH` columns. */
  readonly columns?: Float64Array | undefined;
  /** Every value is multiplied by this first. */
  readonly scale?: number;
}

export function* errorsByRow(
  x: View,
  y: View,
  { width, slots, slotOf, columns, scale = 1 }: RowLayout,
): Work<RowErrors> {
  const errors = { squaredDiff: new Float64Array(slots), energy: new Float64Array(slots) };
  const { kernels, results, columns: sums } = workspace();
  const addRow: RowVisitor = (xs, ys, from, to, row, column) => {
    const sumsAt = sums.byteOffset + (columns ? 8 * column : 0);
    kernels.rowFloat64(xs.byteOffset + 8 * from, ys.byteOffset + 8 * from, to - from, scale, sumsAt, 0);
    const slot = slotOf ? slotOf(row) : row;
    errors.squaredDiff[slot] = (errors.squaredDiff[slot] ?? 0) + (results[0] ?? NaN);
    errors.energy[slot] = (errors.energy[slot] ?? 0) + (results[1] ?? NaN);
  };
  yield* scanValues(x, y, (xs, ys, start) => {
    // Another comparison may use the workspace between blocks, so the columns of a block move in and out with it.
    const first = start % width;
    const [from, to] = first + xs.length <= width ? [first, first + xs.length] : [0, width];
    if (columns) sums.set(columns.subarray(from, to), from);
    visitRows(xs, ys, start, width, addRow);
    columns?.set(sums.subarray(from, to), from);
  });
  return errors;
}

export function relativeErrors({ squaredDiff, energy }: RowErrors): Float64Array {
  return squaredDiff.map((value, row) => relativeError(value, at(energy, row)));
}

/** The relative difference at each index of `axis`, over all other dims. */
export function* relativeErrorsAlong(x: View, y: View, axis: number, scale = 1): Work<Float64Array> {
  const slots = x.shape[axis] ?? 1;
  const width = x.shape.slice(axis + 1).reduce((product, size) => product * size, 1);
  return relativeErrors(yield* errorsByRow(x, y, { width, slots, slotOf: (row) => row % slots, scale }));
}
