import { aboveThreshold } from "./checks/above-threshold.ts";
import { copiesDiffer } from "./checks/copies-differ.ts";
import { dimsDiffer } from "./checks/dims-differ.ts";
import { distributionDiffers } from "./checks/distribution-differs.ts";
import { integersDiffer } from "./checks/integers-differ.ts";
import { mostTokensFail } from "./checks/most-tokens.ts";
import { noTokens } from "./checks/no-tokens.ts";
import { nonFiniteValues } from "./checks/non-finite-values.ts";
import { shapeMismatch } from "./checks/shape-mismatch.ts";
import { weightChanged } from "./checks/weight-changed.ts";
import { addendCandidates } from "./diagnoses/addends.ts";
import { affineCandidates } from "./diagnoses/affine.ts";
import { badTokens } from "./diagnoses/bad-tokens.ts";
import { biasedTokenScale } from "./diagnoses/biased-token-scale.ts";
import { permutedChannels, permutedRows, permutedTokens } from "./diagnoses/channels.ts";
import { latePositions } from "./diagnoses/late-positions.ts";
import { firstNonFinite } from "./diagnoses/non-finite.ts";
import { otherTensor } from "./diagnoses/other-tensor.ts";
import { perChannel } from "./diagnoses/per-channel.ts";
import { replicaFault } from "./diagnoses/replica-differs.ts";
import { partOfBaselineShard, wholeShards } from "./diagnoses/shards.ts";
import { tokenShift } from "./diagnoses/token-shift.ts";
import { transposedDims, transposedShape } from "./diagnoses/transposed.ts";
import { uncorrelated } from "./diagnoses/uncorrelated.ts";
import { cancelledRegion, zeroedRegion } from "./diagnoses/zeroed.ts";
import type { Check, Doubt, Fact, Search } from "./rule.ts";
import { errorJump } from "./warnings/error-jump.ts";
import { excusedErrors } from "./warnings/excused.ts";
import { guessedOrder } from "./warnings/guessed-order.ts";
import { inferredDims } from "./warnings/inferred-dims.ts";
import { leftOut } from "./warnings/left-out.ts";
import { pairedByValues } from "./warnings/paired-by-values.ts";
import { unusedMapLines } from "./warnings/unused-map-lines.ts";

/** Why two tensors don't agree. The first that applies is the reason given, and a tensor that none fails passes. */
export const CHECKS: readonly Check[] = [
  dimsDiffer,
  noTokens,
  shapeMismatch,
  nonFiniteValues,
  copiesDiffer,
  integersDiffer,
  aboveThreshold,
  mostTokensFail,
  distributionDiffers,
  weightChanged,
];

/** What happened to the first tensor that failed. The first of these to say anything is the answer. */
export const FACTS: readonly Fact[] = [firstNonFinite, replicaFault, transposedShape];

/** Failing those, these are tried in order of precedence, until one leaves only rounding. */
export const SEARCHES: readonly Search[] = [
  wholeShards,
  addendCandidates,
  zeroedRegion,
  affineCandidates,
  // After scale, since a tiny factor also leaves values near 0.
  cancelledRegion,
  transposedDims,
  tokenShift,
  permutedChannels,
  permutedRows,
  otherTensor,
  latePositions,
  badTokens,
  perChannel,
  biasedTokenScale,
  partOfBaselineShard,
  permutedTokens,
  uncorrelated,
];

/** The warnings of a comparison, in the order in which they are shown. */
export const DOUBTS: readonly Doubt[] = [
  errorJump,
  excusedErrors,
  leftOut,
  inferredDims,
  pairedByValues,
  unusedMapLines,
  guessedOrder,
];
