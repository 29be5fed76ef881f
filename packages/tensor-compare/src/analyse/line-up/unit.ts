import { isDiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { indexesIn, isParameter, templateOf } from "../../model/names.ts";
import { sameNumbers, sumOf } from "../../model/number-lists.ts";
import type { SideName } from "../../model/pair.ts";
import { viewOf } from "../../model/tensor-view.ts";
import type { View } from "../../model/view.ts";
import type { Bundle } from "../align/bundles.ts";
import { isTensorFile, loadSide } from "../align/load-side.ts";
import { readNumbers } from "../numerics/read-view.ts";

// Unrelated runs of this many values have a relative difference of 1, give or take 0.18.
const SKETCH_VALUES = 32;
const FEWEST_VALUES = 8;

/** What one side has without a partner: a tensor, or several that the other side may hold as one. */
export interface Unit {
  readonly side: SideName;
  readonly members: readonly [Bundle, ...Bundle[]];
  readonly name: string;
  /** The names with their layer numbers blanked, and those numbers with the tags. */
  readonly template: string;
  readonly instance: string;
  /** `undefined` for what is no readable tensor. */
  sketch(): Sketch | undefined;
}

/** The first and last values of a tensor stay where they are when tokens are flattened or projections fused. */
export interface Sketch {
  readonly shape: readonly number[];
  readonly head: Float64Array;
  /** Backwards. */
  readonly tail: Float64Array;
}

export function unitOf(bundle: Bundle, side: SideName, release: () => void): Unit {
  let known: [Sketch | undefined] | undefined;
  const sketch = (): Sketch | undefined => {
    known ??= [sketchOf(bundle, side)];
    release();
    return known[0];
  };
  const { name } = bundle;
  const instance = `${indexesIn(name)}|${tagsOf(bundle)}`;
  return { side, members: [bundle], name, template: templateOf(name), instance, sketch };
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

function sketchOf(bundle: Bundle, side: SideName): Sketch | undefined {
  try {
    const view = firstView(bundle, side);
    if (!view) return undefined;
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
  return x.length === 4 && sameNumbers(x.toSorted(), y.toSorted());
}

/** The relative difference at each end. Constant values, such as a fresh norm's, show nothing and count as 1. */
export function distances(a: Unit, b: Unit): [number, number] {
  const [x, y] = [a.sketch(), b.sketch()];
  return x && y ? [distance(x.head, y.head), distance(x.tail, y.tail)] : [1, 1];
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
