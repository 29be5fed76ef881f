import { toJsonNumber, type Warning } from "@diag/calls";
import { type DType, elementCount } from "@diag/tensor-files";
import { count } from "@diag/terminal";
import type { Aligned } from "../align/align-bundle.ts";
import { REPLICA_TOLERANCE } from "../align/unshard.ts";
import { axisNamed, tokenAxisOf } from "../model/dims.ts";
import { formatNumber } from "../model/format-number.ts";
import { sameNumbers } from "../model/number-lists.ts";
import { mapPair, type Pair, SIDES, type SideName } from "../model/pair.ts";
import type { Reason, ReplicaCheck, SideResult, TensorResult } from "../model/tensor-result.ts";
import { formatShape, sizeOf } from "../model/view.ts";
import type { Work } from "../model/work.ts";
import { roundedToBfloat16 } from "../numerics/downcast.ts";
import { MAX_PROFILE_LENGTH, relativeErrorsAlong } from "../numerics/error-profile.ts";
import { findMismatches } from "../numerics/exact.ts";
import { isExactType, type Measurement, measure, type Statistics, safeScale } from "../numerics/measure.ts";
import { MAX_PERCENTILE_ELEMENTS, percentilesOf } from "../numerics/percentiles.ts";
import type { Predicate } from "../options/predicate.ts";
import type { Settings } from "../options/settings.ts";
import { describeDifference, describeEntries, describeFiles, describeStatistics, userShape } from "./describe.ts";
import { findFailingTokens } from "./failing-tokens.ts";
import { drawPictures } from "./pictures.ts";
import { metricsOf } from "./prepare-bundle.ts";
import { sampleOf } from "./sample.ts";

// SGLang's comparator prints samples from this difference on.
const SAMPLE_FROM = 1e-3;

export type Verdict = Partial<TensorResult> & Pick<TensorResult, "status">;

export interface TensorJob {
  readonly aligned: Aligned;
  readonly dims: Pair<string | undefined>;
  readonly predicate: Predicate;
  /** The relative difference that most tokens must keep to, if they are judged. */
  readonly tokenLimit: number | undefined;
  readonly settings: Settings;
  /** How many tensors the whole comparison has, which sets the size of the pictures. */
  readonly tensorCount: number;
}

type Failure = { readonly reason: Reason; readonly message: string } | undefined;

/** The dtype to which two tensors can both be rounded for a second look, if they are float32 and bfloat16. */
export function downcastType({ baseline, target }: Pair<DType>): DType | undefined {
  return [baseline, target].sort().join() === "bfloat16,float32" ? "bfloat16" : undefined;
}

/** `undefined` if the shapes differ. */
export function* measureAligned(
  { views: { baseline, target } }: Aligned,
  equalNan: boolean,
): Work<Measurement | undefined> {
  return sameNumbers(baseline.shape, target.shape) ? yield* measure(baseline, target, { equalNan }) : undefined;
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
  const values = measured && (yield* judgeValues(job, measured));
  const failure =
    (aligned.conflict && { reason: "dims_differ" as const, message: aligned.conflict.message }) ??
    emptyAlignment(aligned) ??
    (values
      ? values.failure?.reason === "non_finite"
        ? values.failure
        : (differingReplica(replicaChecks) ?? values.failure)
      : shapeMismatch(sides));
  const warnings = [
    ...SIDES.flatMap((side) => aligned.unsharded[side].warnings),
    ...droppedTokens(aligned),
    ...unlistedTokens(job),
  ];
  const drawable = settings.pictures && measured && measured.count > 0;
  return {
    status: failure ? "failed" : "passed",
    ...values?.fields,
    ...failure,
    ...sides,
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

function* judgeValues(
  { aligned, predicate, tokenLimit, settings }: TensorJob,
  measured: Measurement,
): Work<{ fields: Partial<TensorResult>; failure: Failure }> {
  const { baseline: x, target: y } = aligned.views;
  const dtypes = mapPair(aligned.unsharded, ({ dtype }) => dtype);
  const { nonFiniteCount, x: xTotals, y: yTotals } = measured.totals;
  const mismatches =
    isExactType(dtypes.baseline) || isExactType(dtypes.target) ? yield* findMismatches(x, y, measured) : undefined;
  // No predicate can pass a NaN, however it is phrased.
  const passes = (metrics: Measurement): boolean =>
    metrics.totals.nonFiniteCount === 0 && predicate.holds(metricsOf(metrics));
  const withinThreshold = mismatches ? mismatches.count === 0 : passes(measured);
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
    withinThreshold,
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
  if (withinThreshold) {
    const failingTokens =
      tokenLimit === undefined ? undefined : yield* findFailingTokens(aligned, measured, tokenLimit);
    if (!failingTokens) return { fields, failure: undefined };
    const most = `${failingTokens.count} of ${count(failingTokens.of, "token")} fail on their own`;
    const hidden = `which a few large values hide in the whole (${formatNumber(measured.relDiff)})`;
    const message = `${most}, with a median rel_diff of ${formatNumber(failingTokens.medianRelDiff)}, ${hidden}`;
    return { fields: { ...fields, failingTokens }, failure: { reason: "threshold", message } };
  }
  if (nonFiniteCount > 0) return { fields, failure: { reason: "non_finite", message: describeNonFinite(measured) } };
  if (mismatches)
    return {
      fields,
      failure: {
        reason: "integers_differ",
        message: `${mismatches.count} of ${count(measured.count, "integer")} differ`,
      },
    };
  return {
    fields,
    failure: {
      reason: "threshold",
      message: `rel_diff is ${formatNumber(measured.relDiff)}, and ${predicate.text} does not hold`,
    },
  };
}

function describeNonFinite({ x, y }: Measurement): string {
  const counts = ({ nanCount, infCount }: Statistics): string => `${nanCount} NaN and ${infCount} Inf`;
  const advice = x.nanCount > 0 && x.nanCount === y.nanCount ? "; --equal-nan lets NaNs in the same places agree" : "";
  return `the baseline has ${counts(x)}, the target ${counts(y)}${advice}`;
}

function* checkReplicas({ unsharded }: Aligned, details: boolean): Work<ReplicaCheck[]> {
  const checks: ReplicaCheck[] = [];
  for (const side of SIDES) {
    for (const { kept, copy, ...place } of unsharded[side].replicas) {
      if (!sameNumbers(kept.shape, copy.shape)) {
        checks.push({ side, ...place, passed: false });
        continue;
      }
      // A NaN in every copy is the tensor's fault, and not the copies'.
      const measured = yield* measure(kept, copy, { equalNan: true });
      const exact = isExactType(kept.dtype) ? yield* findMismatches(kept, copy, measured) : measured;
      const difference = describeDifference(exact, kept.shape);
      if (details && measured.count < MAX_PERCENTILE_ELEMENTS) {
        difference.absDiffPercentiles =
          measured.maxAbsDiff === 0 ? { 1: 0, 5: 0, 50: 0, 95: 0, 99: 0 } : (yield* percentilesOf(kept, copy)).absDiff;
      }
      checks.push({
        side,
        ...place,
        passed: exact.maxAbsDiff <= REPLICA_TOLERANCE,
        nonFiniteCount: measured.totals.nonFiniteCount || undefined,
        difference,
      });
    }
  }
  return checks;
}

function differingReplica(checks: readonly ReplicaCheck[]): Failure {
  const check = checks.find(({ passed }) => !passed);
  if (!check) return undefined;
  const how = check.difference ? `by up to ${formatNumber(check.difference.maxAbsDiff)}` : "in shape";
  return {
    reason: "replica_differs",
    message: `the ${check.side}'s copy on ${check.axis} rank ${check.axisRank} differs from the first ${how}`,
  };
}

function emptyAlignment({ tokens: { baseline, target } }: Aligned): Failure {
  if (!baseline || !target || target.kept > 0 || baseline.dropped + target.dropped === 0) return undefined;
  return {
    reason: "no_tokens",
    message: `no token could be paired, of ${baseline.dropped} in the baseline and ${target.dropped} in the target`,
  };
}

function shapeMismatch({ baseline, target }: Pair<SideResult>): Failure {
  const describe = ({ dtype, shape = [] }: SideResult): string => `${dtype} ${formatShape(shape)}`;
  return {
    reason: "shape_mismatch",
    message: `the baseline is ${describe(baseline)}, but the target ${describe(target)}`,
  };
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
