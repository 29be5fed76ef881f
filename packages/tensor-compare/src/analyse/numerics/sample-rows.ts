import { indexes } from "../../model/number-lists.ts";
import { merge, regroup, sizeOf, type View } from "../../model/view.ts";
import { readNumbers } from "./read-view.ts";

/** A tensor as [tokens, channels], with its last dim as the channels. */
export function asRows(view: View): View {
  const last = view.shape.length - 1;
  return last < 0 ? merge(merge(view, 0, 0), 0, 0) : regroup(view, [indexes(last), [last]]);
}

/** Up to `most` indexes below `total`, spread evenly, and not in step with the length of a sequence. */
export function spreadOver(total: number, most: number): number[] {
  if (total <= most) return indexes(total);
  return indexes(most).map((index) => Math.floor(((index + ((index * 0.618034) % 1)) * total) / most));
}

export function readRow(rows: View, row: number, most = Infinity): Float64Array {
  return readNumbers(rows, row * sizeOf(rows, 1), Math.min(most, sizeOf(rows, 1)));
}
