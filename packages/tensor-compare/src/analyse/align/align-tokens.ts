import { DiagError } from "@diag/calls";
import { formatRanges } from "@diag/terminal";
import { axisNamed, type DimNames, tokenAxisOf } from "../../model/dims.ts";
import { indexes, sumOf } from "../../model/number-lists.ts";
import { mapPair, otherSide, type Pair, type SideName } from "../../model/pair.ts";
import { concat, join, merge, regroup, type Segment, sizeOf, slice, type View } from "../../model/view.ts";
import type { Locator, TokenPlan } from "./match-sequences.ts";
import type { Unsharded } from "./unshard.ts";

/** One side as a single tensor. */
export interface Named {
  readonly view: View;
  readonly names: DimNames | undefined;
}

export interface TokenAligned extends Named {
  /** Absent without a token aligner. */
  readonly tokens?: { readonly kept: number; readonly dropped: number };
}

type Steps = Pick<Unsharded, "steps" | "names">;

/** Without an aligner, each side must be one step. */
export function singleSteps(sides: Pair<Steps>): Pair<TokenAligned> {
  return mapPair(sides, ({ steps: [first, ...later], names }, side) => {
    if (first && later.length === 0) return { view: first.view, names };
    const steps = formatRanges(sides[side].steps.map(({ step }) => step));
    throw new DiagError("token_layout", `the ${side} has it in steps ${steps}; join them with a token aligner`);
  });
}

/** Joins each side's steps along its own token dim, and cuts both to the shorter. */
export function concatSteps(sides: Pair<Steps>): Pair<TokenAligned> {
  const flat = mapPair(sides, (own, side) => {
    const { names } = sides[otherSide(side)];
    return tokenAxisOf(names) >= 0 && axisNamed(names, "b") < 0 ? flattenBatch(own) : own;
  });
  const joined = mapPair(flat, ({ steps, names }, side) => {
    const [first, ...later] = steps.map(({ view }) => (view.shape.length === 0 ? merge(view, 0, 0) : view));
    if (!first) throw new DiagError("token_layout", `the ${side} has no steps`);
    const twin = flat[otherSide(side)];
    const borrowed = !names && twin.names?.length === first.shape.length ? twin.names : undefined;
    const axis = Math.max(0, tokenAxisOf(names ?? borrowed));
    return { view: concat(axis, [first, ...later]), names, axis };
  });
  const kept = Math.min(
    sizeOf(joined.baseline.view, joined.baseline.axis),
    sizeOf(joined.target.view, joined.target.axis),
  );
  return mapPair(joined, ({ view, names, axis }) => ({
    view: slice(view, axis, 0, kept),
    names,
    tokens: { kept, dropped: sizeOf(view, axis) - kept },
  }));
}

/** Gathers the tokens that the plan pairs, as far as both sides dumped their steps. */
export function gatherTokens(sides: Pair<Steps>, plan: TokenPlan): Pair<TokenAligned> {
  const flat = mapPair(sides, (own, side) =>
    own.names || plan.layouts[side] === "t" ? flattenBatch(own) : flattenUnnamed(own, plan, side),
  );
  const views = mapPair(flat, ({ steps }) => new Map(steps.map(({ step, view }) => [step, view])));
  const tokens = plan.tokens.filter(
    ({ baseline, target }) => views.baseline.has(baseline.step) && views.target.has(target.step),
  );
  return mapPair(flat, ({ steps, names }, side) => {
    const axis = Math.max(0, tokenAxisOf(names));
    for (const { step, view } of steps) {
      const needed = plan.stepSizes[side].get(step) ?? 0;
      if (view.shape.length > 0 && sizeOf(view, axis) >= needed) continue;
      throw new DiagError(
        "token_layout",
        `step ${step} of the ${side} has ${needed} tokens, but this tensor has ${sizeOf(view, axis)}`,
      );
    }
    const like = steps[0]?.view;
    if (!like) throw new DiagError("token_layout", `the ${side} has no steps`);
    const view = join(
      axis,
      segmentsOf(
        tokens.map((token) => token[side]),
        views[side],
      ),
      like,
    );
    const total = sumOf(steps.map((step) => sizeOf(step.view, axis)));
    return { view, names, tokens: { kept: tokens.length, dropped: total - tokens.length } };
  });
}

function segmentsOf(locators: readonly Locator[], views: ReadonlyMap<number, View>): Segment[] {
  const segments: { source: View; start: number; length: number }[] = [];
  for (const { step, index } of locators) {
    const [source, open] = [views.get(step), segments.at(-1)];
    if (open && open.source === source && open.start + open.length === index) open.length++;
    else if (source) segments.push({ source, start: index, length: 1 });
  }
  return segments;
}

/** Makes one dim `t` of `b` and `s`, batch-major, where there are both. */
function flattenBatch({ steps, names }: Steps): Steps {
  const fused = names?.findIndex((group) => group.join() === "b,s") ?? -1;
  if (names && fused >= 0) return { steps, names: names.with(fused, ["t"]) };
  const [batch, sequence] = [axisNamed(names, "b"), axisNamed(names, "s")];
  if (!names || batch < 0 || sequence < 0) return { steps, names };
  const [first, second] = [Math.min(batch, sequence), Math.max(batch, sequence)];
  const groups = indexes(names.length).map((axis) => (axis === first ? [batch, sequence] : [axis]));
  return {
    steps: steps.map(({ step, view }) => ({ step, view: regroup(view, groups.toSpliced(second, 1)) })),
    names: names.with(first, ["t"]).toSpliced(second, 1),
  };
}

/** Without dims, a batched run's first two dims are taken as `b s` if their product is the step's token count. */
function flattenUnnamed({ steps }: Steps, plan: TokenPlan, side: SideName): Steps {
  const isBatched = (step: number, view: View): boolean =>
    view.shape.length >= 2 && sizeOf(view, 0) * sizeOf(view, 1) === plan.stepSizes[side].get(step);
  return {
    names: undefined,
    steps: steps.map(({ step, view }) => ({ step, view: isBatched(step, view) ? merge(view, 0, 2) : view })),
  };
}
