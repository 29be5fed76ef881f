// Two runs may dump at different points. But a checkpoint that lacks a weight of the other is another model,
// unless that weight is tied to one that both have: safetensors stores tied weights only once.
// Source: https://huggingface.co/docs/safetensors/torch_shared_tensors
import { isDiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { type AlignContext, unshardSide } from "../analyse/align/align-bundle.ts";
import type { Bundle } from "../analyse/align/bundles.ts";
import { isTensorFile, loadSide } from "../analyse/align/load-side.ts";
import type { MatchedRuns } from "../analyse/align/matched-runs.ts";
import { measure } from "../analyse/numerics/measure.ts";
import { readNumbers } from "../analyse/numerics/read-view.ts";
import { passOf } from "../model/names.ts";
import { sameNumbers } from "../model/number-lists.ts";
import { otherSide, type SideName } from "../model/pair.ts";
import type { Entry } from "../model/run.ts";
import type { Verdict } from "../model/tensor-result.ts";
import { viewOf } from "../model/tensor-view.ts";
import type { View } from "../model/view.ts";
import type { Work } from "../model/work.ts";

// What models tie is the embedding table, and the head that reads it backwards.
const TIEABLE = /emb|wte|(^|\.)shared\.|lm_head|predictions/i;
// Most tensors that differ do so within this many values, and the rest need not be read.
const HEAD_VALUES = 16;

/** The verdict on a value that only `side` has. */
export function* judgeLone(matched: MatchedRuns, bundle: Bundle, side: SideName): Work<Verdict> {
  const skipped = { status: "skipped", reason: `only_in_${side}`, message: `only the ${side} has it` } as const;
  const isRepeat = Number(bundle.tags.duplicate_index) > 0;
  const repeated =
    matched.context.lineUp && !matched.areCheckpoints ? yield* findRepeated(matched, bundle, side) : undefined;
  if (repeated !== undefined)
    return { ...skipped, tiedTo: repeated, message: `${skipped.message}, and it repeats ${repeated}` };
  if (!matched.areCheckpoints || isRepeat || !loadSide(bundle[side], undefined).files.some(isTensorFile))
    return skipped;
  const tiedTo = yield* findTie(matched, bundle, side);
  // Where other weights were renamed, this one may be there too, under a name that was not found.
  const mayBeRenamed = matched.bundles.some(({ pairing }) => pairing?.by === "values");
  return tiedTo === undefined
    ? { ...skipped, ...(!mayBeRenamed && { required: true }) }
    : { ...skipped, tiedTo, message: `${skipped.message}, tied to ${tiedTo}` };
}

/** A wrapper hands on what its module gave, and checkpointing computes a layer again. The other copy may be compared. */
function* findRepeated({ bundles }: MatchedRuns, lone: Bundle, side: SideName): Work<string | undefined> {
  if (lone.joinsSteps) return undefined;
  const place = bundles.indexOf(lone);
  const isPaired = (twin: Bundle): boolean => twin[otherSide(side)].length > 0;
  const wraps = ({ name }: Bundle): boolean => lone.name.endsWith(`.${name.slice(passOf(name).length)}`);
  const beside = [-1, 1, -2, 2]
    .flatMap((offset) => bundles[place + offset] ?? [])
    .filter((twin) =>
      twin.pairing ? twin.pairing.by !== "order" && !twin.pairing.join : isPaired(twin) && wraps(twin),
    );
  const isFirstCall = (twin: Bundle): boolean =>
    twin.name === lone.name && twin.tags.step === lone.tags.step && isPaired(twin);
  const first = Number(lone.tags.duplicate_index) > 0 ? bundles.find(isFirstCall) : undefined;
  for (const twin of first ? [first] : beside) if (yield* holdTheSame(lone[side], twin[side])) return twin.name;
  return undefined;
}

/** Rank by rank, which needs no layout. Values that are all alike may be equal by chance, but for a single one. */
function* holdTheSame(own: readonly Entry[], others: readonly Entry[]): Work<boolean> {
  const viewsOf = (entries: readonly Entry[]): View[] =>
    loadSide(entries, undefined)
      .files.filter(isTensorFile)
      .map(({ value }) => viewOf(value));
  const head = (view: View): number[] => [...readNumbers(view, 0, Math.min(HEAD_VALUES, elementCount(view.shape)))];
  const [views, twins] = [viewsOf(own), viewsOf(others)];
  if (views.length !== own.length || twins.length !== own.length) return false;
  for (const [index, view] of views.entries()) {
    const twin = at(twins, index);
    if (!sameNumbers(view.shape, twin.shape) || !sameNumbers(head(view), head(twin))) return false;
    const { maxAbsDiff, x, count } = yield* measure(view, twin, { equalNan: true });
    if (maxAbsDiff !== 0 || !(x.min < x.max || count === 1)) return false;
  }
  return true;
}

function* findTie({ bundles, context }: MatchedRuns, lone: Bundle, side: SideName): Work<string | undefined> {
  const view = wholeOf(lone[side], side, context);
  const isTieable = TIEABLE.test(lone.name);
  for (const twin of bundles) {
    if (twin[otherSide(side)].length === 0 || !(isTieable || TIEABLE.test(twin.name))) continue;
    const other = wholeOf(twin[side], side, context);
    if (!view || !other || !sameNumbers(view.shape, other.shape)) continue;
    const { maxAbsDiff, x } = yield* measure(view, other, { equalNan: true });
    // Fresh norms are all ones, and equal without being tied.
    if (maxAbsDiff === 0 && x.min < x.max) return twin.name;
  }
  return undefined;
}

/** `undefined` where it cannot be had, which its own bundle reports. */
function wholeOf(entries: readonly Entry[], side: SideName, context: AlignContext): View | undefined {
  const files = loadSide(entries, undefined).files.filter(isTensorFile);
  try {
    return unshardSide({ files, dims: undefined }, side, context).steps[0]?.view;
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
