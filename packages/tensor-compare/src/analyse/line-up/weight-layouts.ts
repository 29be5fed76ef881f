// Two conventions store the same weight in another arrangement. Each is undone by what the files say of themselves,
// and never because the values then fit, so a converter that forgot it is still found out.
import { rowMajorStrides } from "@diag/tensor-files";
import { sameNumbers } from "../../model/number-lists.ts";
import { mapPair, otherSide, type Pair, SIDES } from "../../model/pair.ts";
import { leafOf, merge, permute, type View } from "../../model/view.ts";
import type { Bundle } from "../align/bundles.ts";
import { firstView } from "./unit.ts";

const HUGGING_FACE_ROTATED = /\b[qk]_proj\.(weight|bias)$/;
// Source: https://github.com/huggingface/transformers/blob/main/src/transformers/pytorch_utils.py
const CONV1D = /\bc_(attn|fc|proj)\.weight$/;

/** A GGUF's q or k, whose rows are [head, pair, half], as Hugging Face's [head, half, pair]. */
export function withRotaryHalves(views: Pair<View>, bundle: Bundle): Pair<View> | undefined {
  const side = SIDES.find(
    (name) => HUGGING_FACE_ROTATED.test(bundle[otherSide(name)][0]?.name ?? "") && headsOf(views[name]),
  );
  const view = side && views[side];
  if (!side || view?.op !== "leaf") return undefined;
  const [heads, [rows = 0, ...columns]] = [headsOf(view), view.shape];
  if (rows % (2 * heads) !== 0) return undefined;
  const shape = [heads, rows / heads / 2, 2, ...columns];
  const split = leafOf({ ...view.tensor, shape, strides: rowMajorStrides(shape) }, view.origin);
  return { ...views, [side]: merge(permute(split, [0, 2, 1, ...columns.map((_, axis) => 3 + axis)]), 0, 3) };
}

function headsOf(view: View): number {
  return (view.op === "leaf" && view.tensor.interleavedHeads) || 0;
}

/** Whether one run has GPT-2's Conv1D where the other has Linear. Only a matrix that isn't square can show it. */
export function mixesConv1d(bundles: readonly Bundle[]): boolean {
  const fused = bundles.find(({ name }) => /\bc_attn\.weight$/.test(name));
  const shapes = fused && mapPair(fused, (_, side) => firstView(fused, side)?.shape ?? []);
  return (
    !!shapes && !sameNumbers(shapes.baseline, shapes.target) && sameNumbers(shapes.baseline, shapes.target.toReversed())
  );
}

export function withConv1dTransposed(views: Pair<View>, name: string, isMixed: () => boolean): Pair<View> | undefined {
  const applies = CONV1D.test(name) && views.target.shape.length === 2 && isMixed();
  return applies ? { ...views, target: permute(views.target, [1, 0]) } : undefined;
}
