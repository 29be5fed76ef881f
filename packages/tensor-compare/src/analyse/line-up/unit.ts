import { isDiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { indexesIn, isParameter, modulePathOf, passOf, templateOf, withoutFirstPlace } from "../../model/names.ts";
import { sameNumbers, sumOf, withoutOnes } from "../../model/number-lists.ts";
import { once } from "../../model/once.ts";
import type { Pair, SideName } from "../../model/pair.ts";
import type { Pairing } from "../../model/pairing.ts";
import type { Entry } from "../../model/run.ts";
import { viewOf } from "../../model/tensor-view.ts";
import { permute, type View } from "../../model/view.ts";
import type { Bundle } from "../align/bundles.ts";
import { isTensorFile, loadSide } from "../align/load-side.ts";
import { readNumbers } from "../numerics/read-view.ts";

// Unrelated runs of this many values have a relative difference of 1, give or take 0.18.
const SKETCH_VALUES = 32;
const FEWEST_VALUES = 8;
/** Unrelated sketches lie at 1. Below the first limit they are related, and below the second the same but for rounding. */
export const [RELATED, SAME] = [0.25, 0.02];
const TO_NHWC = [0, 2, 3, 1];

/** What one side has without a partner: a tensor, or several that the other side may hold as one. */
export interface Unit {
  readonly side: SideName;
  readonly members: readonly [Bundle, ...Bundle[]];
  readonly name: string;
  /** Whether the members are added up, and not laid side by side. */
  readonly isSum?: boolean;
  /** The names with their layer numbers blanked, and those numbers with the tags. */
  readonly template: string;
  readonly instance: string;
  /** `undefined` for what is no readable tensor. */
  sketch(): Sketch | undefined;
}

export interface Match extends Pair<Unit> {
  readonly by: Pairing["by"];
}

/** The first and last values of a tensor stay where they are when tokens are flattened or projections fused. */
interface Sketch {
  readonly shape: readonly number[];
  readonly head: Float64Array;
  /** Backwards. */
  readonly tail: Float64Array;
  /** Of four dims: the same, were they NCHW and written as NHWC. */
  readonly channelsLast?: () => Sketch | undefined;
}

// Each way of pairing makes the units anew.
const described = new WeakMap<Entry, Omit<Unit, "side" | "members">>();

export function unitOf(bundle: Bundle, side: SideName, release: () => void): Unit {
  const entry = at(bundle[side], 0);
  const known = described.get(entry) ?? describe(bundle, side, release);
  described.set(entry, known);
  return { side, members: [bundle], ...known };
}

function describe(bundle: Bundle, side: SideName, release: () => void): Omit<Unit, "side" | "members"> {
  const read = (arrange: (view: View) => View): Sketch | undefined => {
    const found = sketchOf(bundle, side, arrange);
    release();
    return found;
  };
  const sketch = once(() => {
    const plain = read((view) => view);
    return plain?.shape.length === 4
      ? { ...plain, channelsLast: once(() => read((view) => permute(view, TO_NHWC))) }
      : plain;
  });
  const { name } = at(bundle[side], 0);
  return {
    name,
    template: templateOf(withoutFirstPlace(name)),
    instance: `${indexesIn(name)}|${tagsOf(bundle)}`,
    sketch,
  };
}

export function tagsOf({ tags }: Bundle): string {
  const telling = Object.entries(tags).filter(
    ([key, value]) => !/^dump_index$|rank$/.test(key) && !(value === "0" && /^(step|duplicate_index)$/.test(key)),
  );
  return telling.sort().join();
}

/** The units side by side: along the rows of a parameter, and the channels of anything else. */
export function fuse(first: Unit, later: readonly Unit[]): Unit {
  const parts = [first, ...later];
  const sketch = (): Sketch | undefined => {
    const sketches = parts.flatMap((part) => part.sketch() ?? []);
    if (sketches.length < parts.length) return undefined;
    const { shape, head } = at(sketches, 0);
    const axis = isParameter(first.name) ? 0 : shape.length - 1;
    if (shape.length === 0 || sketches.some((other) => other.shape.length !== shape.length)) return undefined;
    const size = sumOf(sketches.map((other) => at(other.shape, axis)));
    return { shape: shape.with(axis, size), head, tail: at(sketches, parts.length - 1).tail };
  };
  const template = parts.map((part) => part.template).join("+");
  return { ...first, members: [first.members[0], ...later.flatMap(({ members }) => members)], template, sketch };
}

/** The first file's tensor, which is the whole unless ranks or steps divide it. */
export function firstView(bundle: Bundle, side: SideName): View | undefined {
  const [file] = loadSide(bundle[side].slice(0, 1), undefined).files;
  return file && isTensorFile(file) ? viewOf(file.value) : undefined;
}

function sketchOf(bundle: Bundle, side: SideName, arrange: (view: View) => View): Sketch | undefined {
  try {
    const stored = firstView(bundle, side);
    if (!stored) return undefined;
    const view = arrange(stored);
    const [total, width = 1] = [elementCount(view.shape), view.shape.at(-1)];
    const length = Math.min(SKETCH_VALUES, width < FEWEST_VALUES ? total : Math.min(width, total));
    const tail = readNumbers(view, total - length, length).reverse();
    return { shape: view.shape, head: readNumbers(view, 0, length), tail };
  } catch (error) {
    // Its own bundle reports a damaged file.
    if (isDiagError(error)) return undefined;
    throw error;
  }
}

/** Whether the shapes are equal but for the way tokens or channels are laid out. */
export function shapesFit(a: Unit, b: Unit): boolean {
  const [x, y] = [a.sketch()?.shape, b.sketch()?.shape];
  if (!x || !y || isParameter(a.name) || isParameter(b.name)) return x !== undefined && sameNumbers(x, y ?? [NaN]);
  const isJoinedLater = a.members[0].joinsSteps || b.members[0].joinsSteps;
  if (x.at(-1) === y.at(-1)) return isJoinedLater || elementCount(x) === elementCount(y);
  return (x.length === 4 && sameNumbers(x.toSorted(), y.toSorted())) || sameNumbers(withoutOnes(x), withoutOnes(y));
}

/** The relative difference at each end. Constant values, such as a fresh norm's, show nothing and count as 1. */
export function distances(a: Unit, b: Unit): [number, number] {
  const [x, y] = [a.sketch(), b.sketch()];
  const plain = atEnds(x, y);
  if (!x?.channelsLast || !y?.channelsLast || isParameter(a.name)) return plain;
  const turned = (first: Sketch, last: Sketch): [number, number] =>
    TO_NHWC.every((axis, place) => first.shape[axis] === last.shape[place])
      ? atEnds(first.channelsLast?.(), last)
      : [1, 1];
  return [turned(x, y), turned(y, x)].reduce((best, next) => (sumOf(next) < sumOf(best) ? next : best), plain);
}

function atEnds(x: Sketch | undefined, y: Sketch | undefined): [number, number] {
  return x && y ? [distance(x.head, y.head), distance(x.tail, y.tail)] : [1, 1];
}

export function areSame(a: Unit, b: Unit): boolean {
  return Math.max(...distances(a, b)) < SAME;
}

/** Whether two tensors of one run hold the same values. */
export function isRepeatOf(a: Unit, b: Unit): boolean {
  return shapesFit(a, b) && sumOf(distances(a, b)) === 0;
}

export function mayPair(x: Unit, y: Unit): boolean {
  const stepOf = ({ members }: Unit): string => members[0].tags.step ?? "0";
  if (stepOf(x) !== stepOf(y) || !shapesFit(x, y) || passOf(x.name) !== passOf(y.name)) return false;
  if (x.members.length > 1 && y.members.length > 1 && !(x.isSum && y.isSum)) return false;
  // Two layers of one pattern are two tensors, however alike.
  if (x.template === y.template) return false;
  return Boolean(modulePathOf(x.name)?.isInput) === Boolean(modulePathOf(y.name)?.isInput);
}

function distance(xs: Float64Array, ys: Float64Array): number {
  const length = Math.min(xs.length, ys.length);
  let [squaredDiff, sum, energy] = [0, 0, 0];
  for (let index = 0; index < length; index++) {
    const x = xs[index] ?? 0;
    const y = ys[index] ?? 0;
    squaredDiff += (x - y) * (x - y);
    sum += x + y;
    energy += x * x + y * y;
  }
  // Taken about the mean, since any two norms' weights lie near 1.
  const spread = energy - (sum * sum) / (2 * length);
  return length >= FEWEST_VALUES && spread > 1e-12 * energy ? Math.min(1, squaredDiff / spread) : 1;
}
