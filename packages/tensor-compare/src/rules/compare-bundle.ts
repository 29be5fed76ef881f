import { type DiagError, isDiagError } from "@diag/calls";
import { type AlignContext, unshardSide } from "../analyse/align/align-bundle.ts";
import type { Bundle } from "../analyse/align/bundles.ts";
import { isTensorFile, type LoadedSide } from "../analyse/align/load-side.ts";
import type { MatchedRuns } from "../analyse/align/matched-runs.ts";
import { measureAligned, type Prepared, prepareBundle, tensorSide } from "../analyse/align/prepare-bundle.ts";
import { describeEntries, describeFiles, describeStatistics, userShape } from "../analyse/describe/describe.ts";
import { sampleOf } from "../analyse/describe/sample.ts";
import { sampleTokenErrors } from "../analyse/faults/error-texture.ts";
import { measure, roundingError } from "../analyse/numerics/measure.ts";
import { MAX_PERCENTILE_ELEMENTS, percentilesOf } from "../analyse/numerics/percentiles.ts";
import { encodeLevels, errorLevel } from "../model/levels.ts";
import { isOverVocabulary, isParameter, isRouter } from "../model/names.ts";
import { relAtMost } from "../model/options/settings.ts";
import { mapPair, otherSide, SIDES, type SideName } from "../model/pair.ts";
import type { SideResult, TensorResult, Verdict } from "../model/tensor-result.ts";
import { viewOf } from "../model/tensor-view.ts";
import type { Work } from "../model/work.ts";
import { findFailingTokens } from "./checks/most-tokens.ts";
import { MOST_CAST_ERROR } from "./checks/weight-changed.ts";
import { compareTensors, type TensorJob } from "./compare-tensors.ts";
import { compareValues } from "./compare-values.ts";
import { judgeLone } from "./lone-tensor.ts";
import { findNearTies } from "./weigh/near-tie.ts";
import { inferNearTies } from "./weigh/unseen-choice.ts";

// Relative differences are squared errors, so this allows a little over three times the error between two baselines.
const NOISE_MARGIN = 10;
// Real weights have heavier tails than the normal ones that a format's rounding is given for, and both sides may be rounded.
const CAST_MARGIN = 3;
// A rel_diff of 1 is that of unrelated tensors. From here on, a limit lets almost anything through.
const USELESS_LIMIT = 0.5;
// Raised by the readers, where a run left a file damaged or did not leave it at all.
const DAMAGE = ["truncated", "wrong_format", "empty_file", "not_found"];
// These say nothing about the runs: the fault is this machine's, or a limit of ours.
const OBSTACLES = ["permission_denied", "io_error", "no_scratch_space"];

/** Bad input is this bundle's verdict, and never stops the run. */
export function* compareBundle(matched: MatchedRuns, bundle: Bundle): Work<TensorResult> {
  let verdict: Verdict;
  try {
    verdict = yield* judge(matched, bundle, yield* prepareBundle(bundle, matched.settings, matched.context));
  } catch (error) {
    if (!isDiagError(error)) throw error;
    // Attention weights, for one, have no single shape across decode steps.
    const isApart = bundle.joinsSteps && (error.code === "token_layout" || error.code === "shards_differ");
    verdict = isApart
      ? { status: "skipped", reason: "not_alike", message: error.message }
      : [...DAMAGE, ...OBSTACLES].includes(error.code)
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
  Object.assign(result, verdict, bundle.pairing && { pairing: bundle.pairing });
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
    const { weighsErrors } = matched;
    const stored = Math.max(rounding, ...SIDES.map((side) => aligned.unsharded[side].files[0]?.value.rounding ?? 0));
    const isWeight = weighsErrors && matched.areCheckpoints && isParameter(bundle.name);
    const isCastable = isWeight || (weighsErrors && stored > rounding);
    const castError = isCastable ? Math.max(MOST_CAST_ERROR, CAST_MARGIN * stored) : undefined;
    const coarse =
      castError !== undefined && castError > (settings.tokenLimit ?? 0) ? Number(castError.toPrecision(2)) : undefined;
    const limit = noise ? Number((NOISE_MARGIN * Math.max(noise.relDiff, rounding)).toPrecision(2)) : coarse;
    const predicate = limit === undefined ? settings.predicateFor(bundle.name) : relAtMost(limit);
    const tokenLimit =
      settings.tokenLimit && Math.max(settings.tokenLimit, limit ?? 0, NOISE_MARGIN * (noise?.tokenRelDiff ?? 0));
    const dims = mapPair(loaded, (own, side) => inference?.dims[side] ?? own.dims);
    const measured = yield* measureAligned(aligned, settings.equalNan);
    const verdict = yield* compareTensors(
      {
        name: bundle.name,
        logits: logitsIn(matched, bundle),
        weighsErrors,
        castError,
        aligned,
        dims,
        predicate,
        tokenLimit,
        settings,
        tensorCount: matched.bundles.length,
      },
      measured,
    );
    if (measured && verdict.status === "failed") matched.measuredFailures.set(bundle, measured);
    if (weighsErrors && !matched.areCheckpoints && verdict.reason === "threshold") {
      const { tokenCount, errors } = sampleTokenErrors(aligned.views);
      verdict.tokenErrors = { tokenCount, levels: encodeLevels(Uint8Array.from(errors, errorLevel)) };
    }
    if (weighsErrors && verdict.reason === "integers_differ")
      verdict.nearTies = yield* findNearTies(matched, bundle, aligned);
    else if (weighsErrors && !matched.areCheckpoints && measured && measured.relDiff > 0 && isRouter(bundle.name))
      verdict.nearTies = yield* inferNearTies(matched, bundle, aligned);
    if (matched.noise && noise === undefined) {
      const message = "the noise run has nothing to compare it with, so the threshold decided";
      verdict.warnings = [...(verdict.warnings ?? []), { code: "noise_missing", message }];
    }
    if (limit !== undefined && limit >= USELESS_LIMIT && verdict.status === "passed" && verdict.relDiff !== 0) {
      const message = `the noise run differs so much that a rel_diff of ${limit} would pass`;
      verdict.warnings = [...(verdict.warnings ?? []), { code: "noise_too_large", message }];
    }
    if (noise) verdict.noise = noise.relDiff;
    if (inference) verdict.inferred = { ...inference.dims, fit: inference.fit };
    return verdict;
  }
  const present = otherSide(prepared.side);
  const available = settings.details ? { [present]: yield* describeAlone(loaded[present], present, context) } : {};
  const damage = SIDES.flatMap((side) => loaded[side].damage);
  if (damage.length > 0) return { ...unreadable(damage), faultySide: prepared.side, ...available };
  if (prepared.kind === "lacking") return { ...(yield* judgeLone(matched, bundle, present)), ...available };
  const advice = settings.inferDims ? ", and no layout fits the other side's shape" : "";
  return {
    status: "skipped",
    reason: "ranks_not_joined",
    message: prepared.error.message + advice,
    faultySide: prepared.side,
    ...available,
  };
}

/** Either run's name may say that a tensor is over a vocabulary. Two bare files often are, whatever they are called. */
function logitsIn({ settings, areBareTensors }: MatchedRuns, { name, baseline, target }: Bundle): TensorJob["logits"] {
  if (settings.asSglang) return undefined;
  const others = areBareTensors ? [baseline[0]?.stem] : [baseline[0]?.name, target[0]?.name];
  const named = [name, ...others.filter((other) => other !== name)].find((one) => one && isOverVocabulary(one));
  if (named) return /logits|head|unembed/i.test(named) ? "logits" : "log_probabilities";
  return areBareTensors && !isParameter(name) ? "perhaps" : undefined;
}

function unreadable(damage: readonly DiagError[]): Verdict {
  const errors = damage.map(({ message }) => ({ code: "load_failed", message }));
  const status = damage.some(({ code }) => DAMAGE.includes(code)) ? "failed" : "errored";
  return { status, reason: "unreadable", message: damage[0]?.message, errors };
}

/** The relative difference of this tensor between the baseline and the noise run, and of its typical token. */
function* measureNoise(
  { noise, settings }: MatchedRuns,
  bundle: Bundle,
): Work<{ relDiff: number; tokenRelDiff: number } | undefined> {
  const twin = noise?.twinOf(bundle);
  if (!noise || !twin) return undefined;
  try {
    const prepared = yield* prepareBundle(twin, noise.settings, noise.context);
    if (prepared.kind !== "tensors" || prepared.aligned.conflict) return undefined;
    const measured = yield* measureAligned(prepared.aligned, true);
    if (!measured) return undefined;
    const { tokenLimit } = settings;
    const noisy = tokenLimit
      ? yield* findFailingTokens(prepared.aligned, measured, tokenLimit / NOISE_MARGIN)
      : undefined;
    return { relDiff: measured.finiteRelDiff, tokenRelDiff: noisy?.medianRelDiff ?? 0 };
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
