import { type DiagError, isDiagError } from "@diag/calls";
import { sameNumbers } from "../../model/number-lists.ts";
import type { Settings } from "../../model/options/settings.ts";
import { mapPair, otherSide, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import { sum } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { type Measurement, measure } from "../numerics/measure.ts";
import { type AlignContext, type Aligned, alignSides, type TensorSide, unshardSide } from "./align-bundle.ts";
import type { Bundle } from "./bundles.ts";
import { type Inference, inferDims } from "./infer-dims.ts";
import { joinPlainRanks, lacksLayout } from "./join-plain-ranks.ts";
import { isTensorFile, type LoadedSide, loadSide } from "./load-side.ts";
import type { Unsharded } from "./unshard.ts";

/** A bundle with its headers read, sorted by what can be done with it. */
export type Prepared = { readonly loaded: Pair<LoadedSide> } & (
  | { readonly kind: "tensors"; readonly aligned: Aligned; readonly inference: Inference | undefined }
  | { readonly kind: "values" }
  /** A side has no readable file, or has a damaged one. */
  | { readonly kind: "lacking"; readonly side: SideName }
  | { readonly kind: "not_joined"; readonly side: SideName; readonly error: DiagError }
);

/** Throws a DiagError where the dims, the parallel info or the tokens contradict the files. */
export function* prepareBundle(bundle: Bundle, settings: Settings, context: AlignContext): Work<Prepared> {
  const loaded = mapPair(bundle, (entries, side) => loadSide(entries, settings.dimsFor(bundle.name, side)));
  const lacking =
    SIDES.find((side) => loaded[side].damage.length > 0) ?? SIDES.find((side) => loaded[side].files.length === 0);
  if (lacking) return { kind: "lacking", loaded, side: lacking };
  if (!SIDES.every((side) => loaded[side].files.every(isTensorFile))) return { kind: "values", loaded };

  const given = asLoneShards(mapPair(loaded, tensorSide));
  const agrees = (measured: Measurement): boolean => settings.predicateFor(bundle.name).holds(metricsOf(measured));
  let side: SideName = "baseline";
  try {
    const sides = { ...given };
    for (side of SIDES) {
      // SGLang's dumper records dims, and its comparator skips what has none.
      const isOpen = settings.inferDims || !(settings.asSglang || given[side].files[0]?.meta.framework);
      const isLeftToInference = settings.inferDims && given[side].files[0]?.value.shape.length !== 0;
      if (isOpen && !isLeftToInference && lacksLayout(given[side]))
        sides[side] = yield* joinPlainRanks(given[side], given[otherSide(side)]);
    }
    const inference = settings.inferDims ? yield* inferDims(sides, context, agrees) : undefined;
    const unsharded = mapPair(sides, (own, name) => {
      side = name;
      return unshardSide({ ...own, dims: inference?.dims[name] ?? own.dims }, name, context);
    });
    return {
      kind: "tensors",
      loaded,
      aligned: alignSides(withAddends(unsharded, bundle, context), context, bundle),
      inference,
    };
  } catch (error) {
    if (isDiagError(error) && error.code === "ranks_not_joined") return { kind: "not_joined", loaded, side, error };
    throw error;
  }
}

function withAddends(sides: Pair<Unsharded>, { addends }: Bundle, context: AlignContext): Pair<Unsharded> {
  if (!addends) return sides;
  const { side, entries } = addends;
  const others = entries.map((list) => {
    const loaded = loadSide(list, undefined);
    if (loaded.damage[0]) throw loaded.damage[0];
    return unshardSide(tensorSide(loaded), side, context).steps;
  });
  const steps = sides[side].steps.map(({ step, view }, index) => ({
    step,
    view: sum([view, ...others.flatMap((own) => own[index]?.view ?? [])]),
  }));
  return { ...sides, [side]: { ...sides[side], steps } };
}

/** Where each run has only the same one shard of a DTensor, as in two files of rank 0, those two are compared. */
function asLoneShards(sides: Pair<TensorSide>): Pair<TensorSide> {
  const shards = mapPair(sides, ({ files: [only, other] }) => (other ? undefined : only?.value.shard));
  if (!shards.baseline || JSON.stringify(shards.baseline) !== JSON.stringify(shards.target)) return sides;
  const axes = shards.baseline.axes.map((axis) => ({ ...axis, placement: { kind: "replicate" as const } }));
  const shard = { ...shards.baseline, axes };
  return mapPair(sides, (side) => ({
    ...side,
    files: side.files.map((file) => ({ ...file, value: { ...file.value, shard } })),
  }));
}

export function tensorSide({ files, dims }: LoadedSide): TensorSide {
  return { files: files.filter(isTensorFile), dims };
}

export function metricsOf({ relDiff, maxAbsDiff, meanAbsDiff }: Measurement) {
  return { rel: relDiff, max_abs: maxAbsDiff, mean_abs: meanAbsDiff };
}

/** `undefined` if the shapes differ. */
export function* measureAligned(
  { views: { baseline, target } }: Aligned,
  equalNan: boolean,
): Work<Measurement | undefined> {
  return sameNumbers(baseline.shape, target.shape) ? yield* measure(baseline, target, { equalNan }) : undefined;
}
