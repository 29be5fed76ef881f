// One run may take in several calls what the other takes in one: a prefill and decode steps, or micro-batches.
import { DiagError } from "@diag/calls";
import { at, groupBy } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { isParameter } from "../../model/names.ts";
import { indexes, sameNumbers, sumOf } from "../../model/number-lists.ts";
import { mapPair, otherSide, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import type { Entry } from "../../model/run.ts";
import { concat, join, leafOf, merge, replaceLeaves, sizeOf, slice, sum, type View } from "../../model/view.ts";
import type { Bundle } from "../align/bundles.ts";
import { isTensorFile, loadSide } from "../align/load-side.ts";

export interface StepPlan {
  /** The side that took several calls. */
  readonly side: SideName;
  /** 0 where they divide the batch, 1 where they divide the sequence. */
  readonly axis: number;
  readonly batch: number;
  /** Where each call ends along that axis. */
  readonly ends: readonly number[];
}

// The first activation is among a run's first few dumps, behind ids and masks.
const LEADING_NAMES = 8;

export function planSteps(entries: Pair<readonly Entry[]>): StepPlan | undefined {
  const calls = mapPair(entries, callsOfFirstActivation);
  const side = SIDES.find((name) => calls[name].length > 1 && calls[otherSide(name)].length === 1);
  if (!side) return undefined;
  const shapes = mapPair(calls, (list) => list.map(shapeOf));
  const [whole = [], first = []] = [shapes[otherSide(side)][0], shapes[side][0]];
  if (whole.at(-1) !== first.at(-1) || elementCount(first) >= elementCount(whole)) return undefined;
  const batch = [whole, first].find((shape) => shape.length >= 3)?.[0] ?? 1;
  const axis = whole.length >= 3 && first.length >= 3 && first[0] !== whole[0] ? 0 : 1;
  const sizes = shapes[side].map((shape) => (shape?.length === 2 ? at(shape, 0) / batch : (shape?.[axis] ?? NaN)));
  // Decoding adds a token at a time. Any other calls must make up the whole, or they are simply further steps.
  const total = whole.length === 2 ? at(whole, 0) / batch : whole[axis];
  const decodes = axis === 1 && sizes.slice(1).every((size) => size === 1);
  if (!sizes.every(Number.isInteger) || !(decodes || sumOf(sizes) === total)) return undefined;
  let end = 0;
  return { side, axis, batch, ends: sizes.map((size) => (end += size)) };
}

function shapeOf(entry: Entry): readonly number[] | undefined {
  const [file] = loadSide([entry], undefined).files;
  return file && isTensorFile(file) && /float/.test(file.value.dtype) ? file.value.shape : undefined;
}

function callsOfFirstActivation(entries: readonly Entry[]): Entry[] {
  const first = entries
    .slice(0, LEADING_NAMES)
    .find((entry) => !isParameter(entry.name) && !/mask/.test(entry.name) && Number(shapeOf(entry)?.length) >= 2);
  return entries.filter((entry) => first && entry.rank === first.rank && callKey(entry) === callKey(first));
}

function callKey({ name, tags }: Entry): string {
  return `${name} ${[...tags].filter(([key]) => !/^(step|dump_index|duplicate_index)$|rank$/.test(key))}`;
}

/** One bundle for all the calls of each tensor, numbered as steps. */
export function mergeCalls(bundles: readonly Bundle[]): Bundle[] {
  const groups = groupBy(bundles, ({ baseline, target }) => callKey(target[0] ?? at(baseline, 0)));
  return [...groups.values()].map((group) => {
    const sides = mapPair(group[0], (_, side) =>
      [
        ...groupBy(
          group.flatMap((bundle) => bundle[side]),
          ({ rank }) => rank,
        ).values(),
      ].flatMap((own) =>
        own.sort((a, b) => a.step - b.step || a.index - b.index).map((entry, step) => ({ ...entry, step })),
      ),
    );
    const { step: _, duplicate_index: __, ...tags } = group[0].tags;
    return { name: group[0].name, tags, ...sides, joinsSteps: true };
  });
}

/** Flat tokens as [batch, sequence, ...]. */
export function unflatten(view: View, batch: number): View {
  const length = sizeOf(view, 0) / batch;
  const row = (index: number): View => merge(slice(view, 0, index * length, length), 0, 0);
  return concat(0, [row(0), ...indexes(batch).slice(1).map(row)]);
}

/** The calls side by side, and the same places of the whole. A call may keep only its last tokens, as logits do. */
export function joinSteps(
  steps: Pair<readonly View[]>,
  plan: StepPlan,
  isGradient: boolean,
): { views: Pair<View>; kept: number; dropped: Pair<number> } {
  const { side, axis, batch, ends } = plan;
  const ordered = <T>(own: T, other: T): Pair<T> =>
    side === "target" ? { baseline: other, target: own } : { baseline: own, target: other };
  const [given, first] = [at(steps[otherSide(side)], 0), at(steps[side], 0)];
  const none = { kept: 0, dropped: ordered(0, 0) };
  if (given.shape.length === 0) {
    const total = sum([first, ...steps[side].slice(1)]);
    const mean = replaceLeaves(total, ({ tensor, origin, weight }) => leafOf(tensor, origin, weight / ends.length));
    // Each micro-batch has a loss of its own, and its share of the gradient.
    return { views: ordered(isGradient ? total : mean, given), ...none };
  }
  if (axis === 0 && steps[side].every(({ shape }) => sameNumbers(shape, given.shape))) {
    const copies = steps[side].slice(1);
    const views = ordered(concat(0, [first, ...copies]), concat(0, [given, ...copies.map(() => given)]));
    return { views, ...none };
  }
  if (axis === 0) {
    const kept = given.shape.length === 3 ? sizeOf(given, 0) * sizeOf(given, 1) : 0;
    return { views: ordered(concat(0, [first, ...steps[side].slice(1)]), given), ...none, kept };
  }
  const isFlat = (view: View, rows: number): boolean => view.shape.length <= 2 && sizeOf(view, 0) === batch * rows;
  const areCallsFlat = isFlat(first, at(ends, 0)) || first.shape.length < given.shape.length;
  const calls = steps[side].map((view) => (areCallsFlat ? unflatten(view, batch) : view));
  const isWholeFlat = given.shape.length < at(calls, 0).shape.length && sizeOf(given, 0) % batch === 0;
  const whole = isWholeFlat ? unflatten(given, batch) : given;
  const along =
    whole.shape.length === 4 && sizeOf(at(calls, 0), 2) === ends[0] && sizeOf(at(calls, 0), 1) !== ends[0] ? 2 : 1;
  const fits = ({ shape }: View): boolean =>
    shape.length > along &&
    shape.length === whole.shape.length &&
    sameNumbers(shape.with(along, 0), whole.shape.with(along, 0));
  if (calls.length !== ends.length || !calls.every(fits))
    throw new DiagError("token_layout", `the ${side}'s ${calls.length} calls don't make up the other run's one`);
  // A mask or a cache grows with each call, and the last one holds it all.
  const grows = calls.every((call, index) => sizeOf(call, along) === ends[index]);
  const places = calls
    .map((source, call) => {
      const start = at(ends, call) - sizeOf(source, along);
      return { source, start, length: Math.max(0, Math.min(at(ends, call), sizeOf(whole, along)) - start) };
    })
    .slice(grows ? -1 : 0);
  const views = ordered(
    join(
      along,
      places.map((place) => ({ ...place, start: 0 })),
      at(calls, 0),
    ),
    join(
      along,
      places.map((place) => ({ ...place, source: whole })),
      whole,
    ),
  );
  const excess = at(ends, ends.length - 1) - sizeOf(whole, along);
  const dropped = ordered(batch * Math.max(0, excess), batch * Math.max(0, -excess));
  return { views, kept: batch * sizeOf(views.target, along), dropped };
}
