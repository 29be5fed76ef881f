// Serving engines fuse each addition into the next norm, and so hand on two tensors where the reference has their sum:
//
//   x, residual = norm(x, residual)          norm.input.0 + norm.input.1     is the reference's  norm.input.0
//   return mlp(x), residual                  layer.output.0 + layer.output.1 is the reference's  layer.output
//
// Two tensors are taken for such a pair if their sum turns up, in the first layers of either run. The next norm hands
// it on, so a port shows this by itself, wherever its fault lies.
// Source: https://github.com/vllm-project/vllm/blob/main/vllm/model_executor/models/llama.py
import { groupBy } from "@diag/stats";
import { modulePathOf } from "../../model/names.ts";
import { sameNumbers, sumOf } from "../../model/number-lists.ts";
import { once } from "../../model/once.ts";
import { otherSide, type Pair, type SideName } from "../../model/pair.ts";
import { distances, fuse, RELATED, shapesFit, tagsOf, type Unit } from "./unit.ts";

const VOTING_LAYERS = 3;
// The next layer's norm comes within this many dumps, its inputs and the layer's included.
const FOLLOWERS = 8;
// A tuple with more is a cache, or every layer's state.
const MOST_ITEMS = 6;
// The sum must fit this much better than either of its parts.
const CONTRAST = 4;

/** The sums in one run, which `units` has in order. Where the other run has both parts by name, they stay apart. */
export function findResiduals(units: Pair<readonly Unit[]>, side: SideName): Unit[] {
  const own = units[side];
  const calls = groupBy(
    own.filter(({ name }) => /\b(in|out)put\.\w+$/.test(name) && modulePathOf(name)),
    ({ name, members }) => `${name.replace(/\w+$/, "")} ${tagsOf(members[0])}`,
  );
  const isLone = ({ members }: Unit): boolean => members[0][otherSide(side)].length === 0;
  const candidates = [...calls.values()].flatMap((items) =>
    items.length > MOST_ITEMS
      ? []
      : items.flatMap((first, place) =>
          items.slice(place + 1).flatMap((second) => (isLone(second) ? { first, second } : [])),
        ),
  );
  if (candidates.length === 0) return [];
  const theirs = groupBy(units[otherSide(side)], ({ instance }) => instance);
  const turnsUp = ({ first, second }: (typeof candidates)[number]): boolean => {
    const [total, after] = [added(first, second), own.indexOf(second) + 1];
    if (!total.sketch()) return false;
    return [...own.slice(after, after + FOLLOWERS), ...(theirs.get(first.instance) ?? [])].some((whole) => {
      const errorOf = (unit: Unit): number => sumOf(distances(unit, whole));
      const error = shapesFit(total, whole) ? errorOf(total) : Infinity;
      return error < RELATED && CONTRAST * error < Math.min(errorOf(first), errorOf(second));
    });
  };
  const patterns = groupBy(candidates, ({ first, second }) => `${first.template} ${second.template}`);
  return [...patterns.values()]
    .filter((list) => list.slice(0, VOTING_LAYERS).some(turnsUp))
    .flatMap((list) => list.map(({ first, second }) => added(first, second)));
}

function added(first: Unit, second: Unit): Unit {
  const add = (xs: Float64Array, ys: Float64Array): Float64Array => xs.map((x, index) => x + Number(ys[index]));
  const sketch: Unit["sketch"] = () => {
    const [x, y] = [first.sketch(), second.sketch()];
    if (!x || !y || !sameNumbers(x.shape, y.shape)) return undefined;
    return { shape: x.shape, head: add(x.head, y.head), tail: add(x.tail, y.tail) };
  };
  return { ...fuse(first, [second]), isSum: true, sketch: once(sketch) };
}
