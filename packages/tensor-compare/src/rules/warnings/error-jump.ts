import type { Warning } from "@diag/calls";
import { at } from "@diag/stats";
import { MOST_NOISE, NoiseHistory } from "../../analyse/faults/noise-floor.ts";
import { formatNumber } from "../../model/format-number.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import type { FinishedRun } from "../rule.ts";

// Over twice the most that clean bfloat16 runs show: 5 times the largest error before, and 20 roundings.
const JUMP = { drift: 12, roundings: 80 };
// Long float32 sums in another order differ by far more than one rounding.
const SMALLEST_JUMP = 1e-10;
// The error of a few values, such as a loss, swings too widely to mean anything.
const FEWEST_JUMP_ELEMENTS = 32;

/** The first leap in error among the tensors that pass before any fails. A part has too few neighbours to tell. */
export function errorJump({ tensors, label, isWhole, setup }: FinishedRun): Warning[] {
  // A quantised weight differs more than the norm before it, and has a limit of its own.
  const [first] = isWhole && !(setup.areCheckpoints && setup.weighsErrors) ? leapsIn(tensors) : [];
  if (!first) return [];
  const tensor = at(tensors, first.index);
  const found = Number(tensor.relDiff);
  const leap = `${label(tensor)} passes, but its rel_diff jumps to ${formatNumber(found)} from at most ${formatNumber(first.before)} before it`;
  const advice = `To diagnose it, add --diff-threshold ${(found / 2).toExponential(0)}.`;
  return [{ code: "error_jump", message: `${leap}, more than rounding explains. ${advice}` }];
}

/** Each with the largest error before it. */
export function leapsIn(
  tensors: readonly TensorResult[],
  roundings = JUMP.roundings,
): { index: number; before: number }[] {
  const [history, leaps] = [new NoiseHistory(), [] as { index: number; before: number }[]];
  for (const [index, tensor] of tensors.entries()) {
    if (tensor.status === "skipped") continue;
    if (tensor.withinThreshold === false || tensor.failingTokens || tensor.reason === "error_leaps") break;
    const before = history.largest;
    if (before !== undefined && isLeap(tensor, before, roundings * history.roundingOf(tensor)))
      leaps.push({ index, before });
    history.record(tensor);
  }
  return leaps;
}

function isLeap({ status, relDiff, numel = 0, noise = 0 }: TensorResult, before: number, rounding: number): boolean {
  if (status !== "passed" || typeof relDiff !== "number" || numel < FEWEST_JUMP_ELEMENTS) return false;
  const limit = Math.max(JUMP.drift * Math.max(before, noise), rounding, SMALLEST_JUMP);
  return relDiff > limit && relDiff < MOST_NOISE;
}
