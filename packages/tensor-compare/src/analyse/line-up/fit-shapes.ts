// Brings two tensors without dims into one shape, where the shapes themselves say how.
import { DiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { isOverVocabulary, isParameter } from "../../model/names.ts";
import { indexes, sameNumbers, sumOf, withoutOnes } from "../../model/number-lists.ts";
import { mapPair, otherSide, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import type { Fit } from "../../model/pairing.ts";
import { extraLeadingOnes, formatShape, permute, sizeOf, slice, type View } from "../../model/view.ts";
import type { Bundle } from "../align/bundles.ts";
import { joinSteps, type StepPlan, unflatten } from "./join-steps.ts";
import { countsOf, type Mask, withoutPadding } from "./masks.ts";
import { withConv1dTransposed, withRotaryHalves } from "./weight-layouts.ts";

/** What holds for all tensors of two runs. */
export interface LineUp {
  readonly steps: StepPlan | undefined;
  masksAt(step: number): Pair<Mask> | undefined;
  /** The side whose images are NHWC, where the other's are NCHW. */
  channelsLast(): SideName | undefined;
  mixesConv1d(): boolean;
}

export interface Fitted {
  readonly views: Pair<View>;
  readonly fits: readonly Fit[];
  /** Where calls were joined: the tokens that are compared, and those beyond the other side's last. */
  readonly tokens?: { readonly kept: number; readonly dropped: Pair<number> } | undefined;
  /** Where padding was left out: how many tokens each sequence has. They lie end to end along the first dim. */
  readonly sequenceLengths?: readonly number[] | undefined;
  /** The part of a vocabulary that only one side has. */
  readonly rest?: { readonly side: SideName; readonly view: View; readonly from: number; readonly size: number };
}

const TO_NCHW = [0, 3, 1, 2];
const TABLE = /emb|wte|lm_head|(^|\.)(head|output|shared|decoder)\.(weight|bias)$/i;

export function fitShapes(bundle: Bundle, steps: Pair<readonly View[]>, lineUp: LineUp): Fitted {
  const parts = mapPair(steps, (views, side) => views.map((view) => partOf(view, bundle, side)));
  const joins = lineUp.steps && parts[lineUp.steps.side].length > 1 && !isParameter(bundle.name);
  const joined = lineUp.steps && joins ? joinSteps(parts, lineUp.steps, bundle.name.startsWith("grad__")) : undefined;
  let views = joined?.views ?? mapPair(parts, (list) => at(list, list.length - 1));
  const fits: Fit[] = joined ? ["steps"] : [];
  const apply = (fit: Fit, next: Pair<View> | undefined): void => {
    if (next) fits.push(fit);
    views = next ?? views;
  };
  const grown = withSharedVocabulary(views, bundle.name);
  apply("vocabulary", grown?.views);
  let sequenceLengths: number[] | undefined;
  if (isParameter(bundle.name)) {
    apply("rotary_rows", withRotaryHalves(views, bundle));
    apply("conv1d", withConv1dTransposed(views, bundle.name, lineUp.mixesConv1d));
  } else {
    const masks = lineUp.masksAt(at(bundle.target, 0).step);
    apply("mask", masks && masked(views, masks));
    if (masks && fits.includes("mask")) sequenceLengths = countsOf(masks.target);
    apply("flat_tokens", batched(views));
    apply("channels_last", channelsFirst(views, lineUp));
    apply("ones", bundle.pairing && squeezed(views));
  }
  const tokens = joined && { kept: sequenceLengths ? sumOf(sequenceLengths) : joined.kept, dropped: joined.dropped };
  return { views, fits, tokens, sequenceLengths, ...(grown && { rest: grown.rest }) };
}

function partOf(view: View, { part, name }: Bundle, side: SideName): View {
  if (part?.side !== side) return view;
  const axis = isParameter(name) ? 0 : view.shape.length - 1;
  if (view.shape[axis] === sumOf(part.sizes))
    return slice(view, axis, sumOf(part.sizes.slice(0, part.index)), at(part.sizes, part.index));
  throw new DiagError(
    "shape_mismatch",
    `the ${side}'s ${formatShape(view.shape)} is not ${part.sizes.join(" + ")} wide`,
  );
}

function masked(views: Pair<View>, masks: Pair<Mask>): Pair<View> | undefined {
  const { baseline, target } = mapPair(views, (view, side) => withoutPadding(view, masks[side]));
  const isCut = SIDES.some((side) => elementCount(views[side].shape) !== elementCount(baseline?.shape ?? []));
  return baseline && target && isCut && sameNumbers(baseline.shape, target.shape) ? { baseline, target } : undefined;
}

function batched(views: Pair<View>): Pair<View> | undefined {
  const flat = SIDES.find((side) => {
    const [own, [batch = 0, length = 0, ...rest]] = [views[side].shape, views[otherSide(side)].shape];
    const isLone = extraLeadingOnes(views[otherSide(side)].shape, own) > 0;
    return !isLone && batch * length > 0 && sameNumbers(own, [batch * length, ...rest]);
  });
  return flat && { ...views, [flat]: unflatten(views[flat], sizeOf(views[otherSide(flat)], 0)) };
}

/** A pooled image is [batch, channels, 1, 1] in one run, and [batch, channels] in the other. */
function squeezed(views: Pair<View>): Pair<View> | undefined {
  const { baseline: x, target: y } = mapPair(views, ({ shape }) => shape);
  const isSettled = sameNumbers(x, y) || extraLeadingOnes(x, y) + extraLeadingOnes(y, x) > 0;
  if (isSettled || !sameNumbers(withoutOnes(x), withoutOnes(y))) return undefined;
  return mapPair(views, (view) =>
    permute(
      view,
      indexes(view.shape.length).filter((axis) => view.shape[axis] !== 1),
    ),
  );
}

/** The side that is NHWC, if only that reading makes the shapes equal. */
export function sideWithChannelsLast(views: Pair<View>): SideName | undefined {
  if (sameNumbers(views.baseline.shape, views.target.shape)) return undefined;
  return SIDES.toReversed().find((side) => fitsAsChannelsLast(views, side));
}

function fitsAsChannelsLast(views: Pair<View>, side: SideName): boolean {
  return (
    views[side].shape.length === 4 && sameNumbers(permute(views[side], TO_NCHW).shape, views[otherSide(side)].shape)
  );
}

function channelsFirst(views: Pair<View>, lineUp: LineUp): Pair<View> | undefined {
  if (!SIDES.some((side) => fitsAsChannelsLast(views, side))) return undefined;
  // With as many channels as rows and columns, only the other tensors can tell.
  const side = sideWithChannelsLast(views) ?? lineUp.channelsLast();
  return side && { ...views, [side]: permute(views[side], TO_NCHW) };
}

function withSharedVocabulary(views: Pair<View>, name: string): Required<Pick<Fitted, "views" | "rest">> | undefined {
  const isTable = isParameter(name) && TABLE.test(name) && !/pos|patch|type|norm/i.test(name);
  if (!isTable && !isOverVocabulary(name)) return undefined;
  const axes = mapPair(views, ({ shape }) => (isTable ? 0 : shape.length - 1));
  const sizes = mapPair(views, (view, side) => sizeOf(view, axes[side]));
  const others = mapPair(views, ({ shape }, side) =>
    elementCount(indexes(shape.length).flatMap((axis) => (axis === axes[side] ? [] : at(shape, axis)))),
  );
  const side = sizes.target > sizes.baseline ? "target" : "baseline";
  const from = sizes[otherSide(side)];
  // A table of twice the size or more is rather a shard against the whole.
  if (others.baseline !== others.target || sizes[side] === from || sizes[side] >= 2 * from) return undefined;
  const size = sizes[side] - from;
  return {
    views: { ...views, [side]: slice(views[side], axes[side], 0, from) },
    rest: { side, view: slice(views[side], axes[side], from, size), from, size },
  };
}
