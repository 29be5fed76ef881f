import { toJsonNumber, type Warning } from "@diag/calls";
import { elementCount } from "@diag/tensor-files";
import { count } from "@diag/terminal";
import type { Aligned } from "../analyse/align/align-bundle.ts";
import { checkReplicas } from "../analyse/align/check-replicas.ts";
import { metricsOf } from "../analyse/align/prepare-bundle.ts";
import {
  describeDifference,
  describeEntries,
  describeFiles,
  describeStatistics,
  userShape,
} from "../analyse/describe/describe.ts";
import { drawPictures } from "../analyse/describe/pictures.ts";
import { sampleOf } from "../analyse/describe/sample.ts";
import { compareDistributions } from "../analyse/numerics/distribution.ts";
import { downcastType, roundedToBfloat16 } from "../analyse/numerics/downcast.ts";
import { relativeErrorsAlong } from "../analyse/numerics/error-profile.ts";
import { findMismatches } from "../analyse/numerics/exact.ts";
import { isExactType, type Measurement, measure, type Statistics, safeScale } from "../analyse/numerics/measure.ts";
import { MAX_PROFILE_LENGTH } from "../analyse/numerics/workspace.ts";
import { axisNamed, tokenAxisOf } from "../model/dims.ts";
import type { Predicate } from "../model/options/predicate.ts";
import type { Settings } from "../model/options/settings.ts";
import { mapPair, type Pair, SIDES, type SideName } from "../model/pair.ts";
import type { SideResult, TensorResult, Verdict } from "../model/tensor-result.ts";
import { sizeOf } from "../model/view.ts";
import { settle, type Work } from "../model/work.ts";
import type { ComparedPair, Failure } from "./rule.ts";
import { CHECKS } from "./table.ts";

// SGLang's comparator prints samples from this difference on.
const SAMPLE_FROM = 1e-3;
const SMALLEST_VOCABULARY = 32;

export interface TensorJob {
  readonly aligned: Aligned;
  readonly dims: Pair<string | undefined>;
  readonly predicate: Predicate;
  /** The relative difference that most tokens must keep to, if they are judged. */
  readonly tokenLimit: number | undefined;
  readonly settings: Settings;
  readonly name: string;
  readonly logits: "logits" | "log_probabilities" | "perhaps" | undefined;
  readonly weighsErrors: boolean;
  readonly castError: number | undefined;
  /** How many tensors the whole comparison has, which sets the size of the pictures. */
  readonly tensorCount: number;
}

export function* compareTensors(job: TensorJob, measured: Measurement | undefined): Work<Verdict> {
  const { aligned, settings } = job;
  const { baseline: x, target: y } = aligned.views;

  const statistics = measured
    ? { baseline: measured.x, target: measured.y }
    : { baseline: (yield* measure(x, x)).x, target: (yield* measure(y, y)).x };
  const withSample = settings.details && measured !== undefined && !(measured.maxAbsDiff <= SAMPLE_FROM);
  const sides = mapPair(statistics, (own, side) => describeSide(job, side, own, withSample));
  const replicaChecks = yield* checkReplicas(aligned, settings.details);
  const fields = measured ? yield* describeValues(job, measured) : {};
  const { withinThreshold, mismatches } = fields;
  const isGuess = job.logits === "perhaps";
  const isPlausible = !isGuess || (y.shape.length <= 3 && sizeOf(y, y.shape.length - 1) >= SMALLEST_VOCABULARY);
  const found =
    measured && mismatches === undefined && job.logits && isPlausible
      ? yield* compareDistributions(aligned.views, job.logits === "log_probabilities")
      : undefined;
  const distribution = found && isGuess ? { ...found, isGuess } : found;
  const pair: ComparedPair = {
    ...job,
    distribution: isGuess ? undefined : distribution,
    sides,
    measured,
    mismatches,
    withinThreshold,
    replicaChecks,
  };
  let failure: Failure | undefined;
  for (const check of CHECKS) failure ??= yield* settle(check(pair));
  const warnings = [
    ...SIDES.flatMap((side) => aligned.unsharded[side].warnings),
    ...droppedTokens(aligned),
    ...unlistedTokens(job),
    ...(yield* restOfVocabulary(aligned)),
  ];
  const drawable = settings.pictures && measured && measured.count > 0;
  return {
    status: failure ? "failed" : "passed",
    ...fields,
    ...failure,
    ...sides,
    ...(distribution && { distribution }),
    ...(aligned.fitted?.fits[0] && { fits: [...aligned.fitted.fits] }),
    replicaChecks: replicaChecks.length > 0 ? replicaChecks : undefined,
    errors: aligned.conflict && [aligned.conflict],
    warnings: warnings.length > 0 ? warnings : undefined,
    axisPlan: settings.details ? aligned.axisPlan : undefined,
    pictures: drawable
      ? yield* drawPictures(
          aligned,
          measured,
          replicaChecks,
          failure || settings.pictures === "all" ? job.tensorCount : undefined,
        )
      : undefined,
  };
}

function describeSide(
  { aligned, dims, settings }: TensorJob,
  side: SideName,
  statistics: Statistics,
  withSample: boolean,
): SideResult {
  const { files, dtype, plans } = aligned.unsharded[side];
  const { ranks, steps } = describeEntries(files.map(({ entry }) => entry));
  return {
    ranks,
    steps,
    files: files.length,
    dtype,
    shape: userShape(aligned.shapes[side], dtype),
    dims: dims[side],
    droppedTokens: aligned.tokens[side]?.dropped,
    statistics: describeStatistics(statistics),
    sample: withSample ? sampleOf(aligned.views[side]) : undefined,
    bundle: settings.details ? describeFiles(files, dims[side]) : undefined,
    plans: settings.details ? plans : undefined,
  };
}

function* describeValues(
  { aligned, predicate, settings }: TensorJob,
  measured: Measurement,
): Work<Partial<TensorResult>> {
  const { baseline: x, target: y } = aligned.views;
  const dtypes = mapPair(aligned.unsharded, ({ dtype }) => dtype);
  const { nonFiniteCount, x: xTotals, y: yTotals } = measured.totals;
  const mismatches =
    isExactType(dtypes.baseline) || isExactType(dtypes.target) ? yield* findMismatches(x, y, measured) : undefined;
  // No predicate can pass a NaN, however it is phrased.
  const passes = (metrics: Measurement): boolean =>
    metrics.totals.nonFiniteCount === 0 && predicate.holds(metricsOf(metrics));
  const tokenAxis = tokenAxisOf(aligned.names);
  const batch = sizeOf(y, axisNamed(aligned.names, "b"));
  const { relDiff, maxAbsDiff, meanAbsDiff, maxAt } = describeDifference(mismatches ?? measured, y.shape);
  const fields: Partial<TensorResult> = {
    relDiff,
    maxAbsDiff,
    meanAbsDiff,
    maxAt,
    numel: elementCount(userShape(y.shape, dtypes.target)),
    tokens: tokenAxis >= 0 ? batch * sizeOf(y, tokenAxis) : aligned.tokens.target?.kept,
    predicate: predicate.text,
    withinThreshold: mismatches ? mismatches.count === 0 : passes(measured),
    mismatches: mismatches?.count,
    nonFinite: nonFiniteCount > 0 ? { count: nonFiniteCount, finiteRelDiff: measured.finiteRelDiff } : undefined,
  };
  if (downcastType(dtypes)) {
    const rounded = yield* measure(roundedToBfloat16(x), roundedToBfloat16(y), { equalNan: settings.equalNan });
    fields.downcast = { ...describeDifference(rounded, y.shape), withinThreshold: passes(rounded) };
  }
  if (settings.perToken && tokenAxis >= 0 && sizeOf(y, tokenAxis) <= MAX_PROFILE_LENGTH) {
    const scale = safeScale(Math.max(xTotals.largestMagnitude, yTotals.largestMagnitude));
    fields.perTokenRelDiff = Array.from(yield* relativeErrorsAlong(x, y, tokenAxis, scale), toJsonNumber);
  }
  return fields;
}

/** Rows that hold one value throughout are padding, and no part of the model. */
function* restOfVocabulary({ fitted }: Aligned): Work<Warning[]> {
  if (!fitted?.rest) return [];
  const { side, view, from, size } = fitted.rest;
  const { min, max } = (yield* measure(view, view)).x;
  const message = `the first ${from} words were compared; the ${side} has ${size} more`;
  return [
    min === max
      ? { code: "vocabulary_padded", message: `${message}, which are padding` }
      : { code: "vocabulary_differs", message },
  ];
}

function unlistedTokens({ aligned, settings }: TensorJob): Warning[] {
  if (!settings.perToken || sizeOf(aligned.views.target, tokenAxisOf(aligned.names)) <= MAX_PROFILE_LENGTH) return [];
  return [{ code: "tokens_not_listed", message: `it has over ${MAX_PROFILE_LENGTH} tokens, too many to list each` }];
}

function droppedTokens({ tokens: { baseline, target } }: Aligned): Warning[] {
  if (!baseline || !target || baseline.dropped + target.dropped === 0) return [];
  const message = `${count(target.kept, "token")} compared, leaving out ${baseline.dropped} of the baseline and ${target.dropped} of the target`;
  return [{ code: "tokens_dropped", message }];
}
