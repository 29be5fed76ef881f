import { type DiagError, isDiagError } from "@diag/calls";
import { type AlignContext, unshardSide } from "../align/align-bundle.ts";
import type { Bundle } from "../align/bundles.ts";
import { isTensorFile, type LoadedSide } from "../align/load-side.ts";

import { mapPair, otherSide, SIDES, type SideName } from "../model/pair.ts";
import type { SideResult, TensorResult } from "../model/tensor-result.ts";
import { viewOf } from "../model/tensor-view.ts";
import type { Work } from "../model/work.ts";
import { measure, roundingError } from "../numerics/measure.ts";
import { MAX_PERCENTILE_ELEMENTS, percentilesOf } from "../numerics/percentiles.ts";
import { relAtMost } from "../options/settings.ts";
import { compareTensors, measureAligned, type Verdict } from "./compare-tensors.ts";
import { compareValues } from "./compare-values.ts";
import { describeEntries, describeFiles, describeStatistics, userShape } from "./describe.ts";
import type { MatchedRuns } from "./matched-runs.ts";
import { type Prepared, prepareBundle, tensorSide } from "./prepare-bundle.ts";
import { sampleOf } from "./sample.ts";

// Relative differences are squared errors, so this allows a little over three times the error between two baselines.
const NOISE_MARGIN = 10;
// Raised by the readers, once the data behind a sound header turns out to be damaged or gone.
const FILE_FAULTS = ["truncated", "wrong_format", "not_found", "permission_denied", "io_error"];

/** Bad input is this bundle's verdict, and never stops the run. */
export function* compareBundle(matched: MatchedRuns, bundle: Bundle): Work<TensorResult> {
  let verdict: Verdict;
  try {
    verdict = yield* judge(matched, bundle, yield* prepareBundle(bundle, matched.settings, matched.context));
  } catch (error) {
    if (!isDiagError(error)) throw error;
    verdict = FILE_FAULTS.includes(error.code)
      ? unreadable([error])
      : {
          status: "errored",
          reason: "error",
          message: error.message,
          errors: [{ code: error.code, message: error.message }],
        };
  }
  const result: TensorResult = {
    name: bundle.name,
    tags: { ...bundle.tags },
    status: verdict.status,
    relDiff: null,
    maxAbsDiff: null,
    meanAbsDiff: null,
  };
  Object.assign(result, verdict);
  for (const side of SIDES) if (bundle[side].length > 0) result[side] ??= describeEntries(bundle[side]);
  return result;
}

function* judge(matched: MatchedRuns, bundle: Bundle, prepared: Prepared): Work<Verdict> {
  const { settings, context } = matched;
  const { loaded } = prepared;
  if (prepared.kind === "values") return yield* compareValues(loaded, settings.equalNan);
  if (prepared.kind === "tensors") {
    const { aligned, inference } = prepared;
    const noise = yield* measureNoise(matched, bundle);
    const rounding = Math.max(...SIDES.map((side) => roundingError(aligned.unsharded[side].dtype)));
    const predicate =
      noise === undefined
        ? settings.predicateFor(bundle.name)
        : relAtMost(Number((NOISE_MARGIN * Math.max(noise, rounding)).toPrecision(2)));
    const dims = mapPair(loaded, (own, side) => inference?.dims[side] ?? own.dims);
    const measured = yield* measureAligned(aligned, settings.equalNan);
    const verdict = yield* compareTensors(
      { aligned, dims, predicate, settings, tensorCount: matched.bundles.length },
      measured,
    );
    if (measured && verdict.status === "failed") matched.measuredFailures.set(bundle, measured);
    if (matched.noise && noise === undefined) {
      const message = "the noise run has nothing to compare it with, so the threshold decided";
      verdict.warnings = [...(verdict.warnings ?? []), { code: "noise_missing", message }];
    }
    if (noise !== undefined) verdict.noise = noise;
    if (inference) verdict.inferred = { ...inference.dims, fit: inference.fit };
    return verdict;
  }
  const present = otherSide(prepared.side);
  const available = settings.details ? { [present]: yield* describeAlone(loaded[present], present, context) } : {};
  const damage = SIDES.flatMap((side) => loaded[side].damage);
  if (damage.length > 0) return { ...unreadable(damage), faultySide: prepared.side, ...available };
  if (prepared.kind === "lacking")
    return { status: "skipped", reason: `only_in_${present}`, message: `only the ${present} has it`, ...available };
  const advice = settings.inferDims ? ", and no layout fits the other side's shape" : "";
  return {
    status: "skipped",
    reason: "ranks_not_joined",
    message: prepared.error.message + advice,
    faultySide: prepared.side,
    ...available,
  };
}

function unreadable(damage: readonly DiagError[]): Verdict {
  const errors = damage.map(({ message }) => ({ code: "load_failed", message }));
  return { status: "failed", reason: "unreadable", message: damage[0]?.message, errors };
}

/** The relative difference of this tensor between the baseline and the noise run. */
function* measureNoise({ noise }: MatchedRuns, bundle: Bundle): Work<number | undefined> {
  const twin = noise?.twinOf(bundle);
  if (!noise || !twin) return undefined;
  try {
    const prepared = yield* prepareBundle(twin, noise.settings, noise.context);
    if (prepared.kind !== "tensors" || prepared.aligned.conflict) return undefined;
    return (yield* measureAligned(prepared.aligned, true))?.finiteRelDiff;
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}

/** A side that has nothing to be compared with: its first step, or its first file if the ranks cannot be joined. */
function* describeAlone(loaded: LoadedSide, side: SideName, context: AlignContext): Work<SideResult | undefined> {
  const { files, dims } = tensorSide(loaded);
  const [first] = loaded.files;
  if (!first || !isTensorFile(first)) return undefined;
  let view = viewOf(first.value);
  try {
    view = unshardSide({ files, dims }, side, context).steps[0]?.view ?? view;
  } catch (error) {
    if (!isDiagError(error)) throw error;
  }
  const measured = yield* measure(view, view);
  const percentiles = measured.count < MAX_PERCENTILE_ELEMENTS ? (yield* percentilesOf(view, view)).x : undefined;
  return {
    ...describeEntries(files.map(({ entry }) => entry)),
    dtype: first.value.dtype,
    shape: userShape(view.shape, first.value.dtype),
    dims,
    statistics: { ...describeStatistics(measured.x), percentiles },
    sample: sampleOf(view),
    bundle: describeFiles(files, dims),
  };
}
