// Padded positions hold whatever a kernel leaves there, and may lie on either end of a sequence.
import { isDiagError } from "@diag/calls";
import { at, getOrSet } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { indexes, sameNumbers, sumOf } from "../../model/number-lists.ts";
import { mapPair, type Pair } from "../../model/pair.ts";
import type { Entry } from "../../model/run.ts";
import { viewOf } from "../../model/tensor-view.ts";
import { concat, join, merge, type Segment, sizeOf, slice, type View } from "../../model/view.ts";
import { isTensorFile, loadSide } from "../align/load-side.ts";
import { readNumbers } from "../numerics/read-view.ts";

const MASK_NAME = /(^|\.)attention_mask$/;
const MAX_MASK_TOKENS = 2 ** 24;

/** For each sequence, the runs of positions that are no padding. */
export interface Mask {
  readonly length: number;
  readonly rows: readonly (readonly Omit<Segment, "source">[])[];
}

/** Gives both sides' masks at a step. A side without one borrows the other's. */
export function masksOf(
  entries: Pair<readonly Entry[]>,
  joinsSteps: boolean,
): (step: number) => Pair<Mask> | undefined {
  const dumped = mapPair(entries, (list) => list.filter(({ name }) => MASK_NAME.test(name)));
  const known = new Map<number, [Pair<Mask> | undefined]>();
  const find = (step: number): Pair<Mask> | undefined => {
    const own = mapPair(dumped, (list) => {
      const due = list.filter((entry) => entry.name === list[0]?.name && entry.rank === list[0].rank);
      // Several calls in one step leave it open which mask is whose.
      const [only, another] = joinsSteps ? due.slice(-1) : due.filter((entry) => entry.step === step);
      return only && !another ? readMask(only) : undefined;
    });
    const [baseline, target] = [own.baseline ?? own.target, own.target ?? own.baseline];
    if (!baseline || !target || !sameNumbers(countsOf(baseline), countsOf(target))) return undefined;
    const isPadded = [baseline, target].some((mask) => countsOf(mask).some((count) => count < mask.length));
    return isPadded ? { baseline, target } : undefined;
  };
  return (step) => getOrSet(known, step, (): [Pair<Mask> | undefined] => [find(step)])[0];
}

export function countsOf({ rows }: Mask): number[] {
  return rows.map((runs) => sumOf(runs.map(({ length }) => length)));
}

function readMask(entry: Entry): Mask | undefined {
  const [file] = loadSide([entry], undefined).files;
  if (!file || !isTensorFile(file)) return undefined;
  const [batch = 0, length = 0, more] = file.value.shape;
  if (more !== undefined || length === 0 || batch * length > MAX_MASK_TOKENS) return undefined;
  try {
    const values = readNumbers(viewOf(file.value));
    if (!values.includes(1) || values.some((value) => value !== 0 && value !== 1)) return undefined;
    return { length, rows: indexes(batch).map((row) => runsOfOnes(values.subarray(row * length, (row + 1) * length))) };
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}

function runsOfOnes(row: Float64Array): Omit<Segment, "source">[] {
  const runs = [];
  for (let start = row.indexOf(1); start >= 0; ) {
    const end = row.includes(0, start) ? row.indexOf(0, start) : row.length;
    runs.push({ start, length: end - start });
    start = row.indexOf(1, end);
  }
  return runs;
}

/** The real tokens as [tokens, ...], or `undefined` if the tensor's dims are not the mask's. */
export function withoutPadding(view: View, mask: Mask): View | undefined {
  const { rows, length } = mask;
  const [batch, ...rest] = view.shape;
  const keep = (source: View, axis: number, row: number): View =>
    join(
      axis,
      at(rows, row).map((run) => ({ ...run, source })),
      source,
    );
  if (batch === rows.length && rest.length === 3 && rest[1] === length && (rest[0] !== length || rest[2] === length)) {
    // Heads come before the tokens. In attention weights, the last dim is tokens too.
    const [first, ...later] = indexes(batch).map((row) => {
      const queries = keep(slice(view, 0, row, 1), 2, row);
      return merge(rest[2] === length ? keep(queries, 3, row) : queries, 0, 4);
    });
    return first && concat(0, [first, ...later]);
  }
  const source =
    batch === rows.length && rest[0] === length
      ? merge(view, 0, 2)
      : batch === 1 && rest.length > 1
        ? merge(view, 0, 2)
        : view;
  if (elementCount(view.shape) === 0 || view.shape.length === 0) return undefined;
  if (sizeOf(source, 0) === sumOf(countsOf(mask))) return source;
  if (sizeOf(source, 0) !== rows.length * length) return undefined;
  const segments = rows.flatMap((runs, row) =>
    runs.map((run) => ({ ...run, source, start: row * length + run.start })),
  );
  return join(0, segments, source);
}
