// Rounding error grows from tensor to tensor, and in a deep model crosses any fixed threshold. A bug makes it leap:
//
//   2e-4   6e-4   1.1e-3   1.4e-3   0.3        two tensors are above 0.001, but only the last is a fault
//
// A token whose router flipped a near tie is far off from then on, so the others are judged without it.

import { median } from "@diag/stats";
import { SAMPLED_TOKENS } from "../../analyse/faults/error-texture.ts";
import { spreadOver } from "../../analyse/numerics/sample-rows.ts";
import { decodeLevels, errorAtLevel } from "../../model/levels.ts";
import { indexesIn } from "../../model/names.ts";
import { sumOf } from "../../model/number-lists.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { MOST_KL } from "../checks/distribution-differs.ts";

// In a bfloat16 transformer, one tensor's error is up to 5 times the largest before it.
const GROWTH = 5;
// Rounding noise differs between tokens by less than this.
const UNEVEN = 30;
const THRESHOLD = 1e-3;
// A key's bias cancels in the softmax, so its gradient is 0 but for rounding.
const KEY_BIAS_GRADIENT = /^grad__.*\b(k_proj|key|wk|k)\.bias$/;
export const INSIDE_EXPERTS = /experts\.(?!output|input)/;
const KEEPS_TOKENS_APART = /^(?!grad__).*(norm|[qkv]_proj|mlp|moe|ffn|expert)/i;
// The median of fewer says little.
const FEWEST_TOKENS = 4;
const VANISHING = 0.05;

export type Excuse = NonNullable<TensorResult["excused"]>;

/** The failures that rounding explains, by their index, up to the first that it does not. */
export function findExcuses(tensors: readonly TensorResult[]): {
  excuses: Map<number, Excuse>;
  fault: number | undefined;
} {
  const excuses = new Map<number, Excuse>();
  const flipped = new Set<string>();
  let flippedIn = "";
  const largest = { whole: 0, typical: 0, mean: 0 };
  let previous = 0;
  for (const [index, tensor] of tensors.entries()) {
    // A router's scores are judged like any tensor, and their flips count from the next one on.
    const router = tensors[index - 1];
    if (router?.nearTies) {
      for (const token of router.nearTies.tokens)
        flipped.add(`${router.tags.step} ${router.nearTies.tokenCount} ${token}`);
      flippedIn = `${router.tags.step} ${indexesIn(router.name).split(",")[0]}`;
    }
    const { status, nearTies, tokenErrors, failingTokens, reason } = tensor;
    const whole = Math.max(Number(tensor.relDiff), failingTokens?.medianRelDiff ?? 0);
    if (status === "passed" && tensor.mismatches === undefined && whole <= THRESHOLD) {
      largest.whole = Math.max(largest.whole, whole);
      if (flipped.size === 0) largest.typical = largest.mean = largest.whole;
      previous = whole;
    }
    if (status !== "failed") continue;
    if (nearTies && reason === "integers_differ") {
      excuses.set(index, "near_tie");
      continue;
    }
    // Inside the experts, tokens are sorted by expert, so one flip moves them all. What the experts give is judged.
    if (
      flippedIn === `${tensor.tags.step} ${indexesIn(tensor.name).split(",")[0]}` &&
      INSIDE_EXPERTS.test(tensor.name) &&
      reason !== "non_finite" &&
      reason !== "unreadable"
    ) {
      excuses.set(index, "near_tie");
      continue;
    }
    if (reason === "threshold" && isVanishing(tensor, tensors)) {
      excuses.set(index, "vanishing");
      continue;
    }
    if (reason !== "threshold" || !tokenErrors) return { excuses, fault: index };
    const tokens = spreadOver(tokenErrors.tokenCount, SAMPLED_TOKENS);
    const errors = Array.from(decodeLevels(tokenErrors.levels), errorAtLevel);
    const kept = errors.filter(
      (_, slot) => !tokensAt(tensor, Number(tokens[slot])).some((token) => flipped.has(token)),
    );
    const [typical, mean] = kept.length > 0 ? [median(kept), sumOf(kept) / kept.length] : [0, whole];
    // Attention hands a flipped token's error on to the others, at about the size that it has in the whole.
    const allowed = Math.max(THRESHOLD, KEEPS_TOKENS_APART.test(tensor.name) ? 0 : previous);
    const isSmooth =
      flipped.size > 0 && kept.length >= FEWEST_TOKENS
        ? typical <= Math.max(GROWTH * largest.typical, allowed) && mean <= GROWTH * Math.max(largest.mean, allowed)
        : flipped.size > 0
          ? whole <= GROWTH * largest.whole
          : whole <= GROWTH * largest.whole &&
            (Math.max(...errors) <= UNEVEN * typical || tensor.name.startsWith("grad__")) &&
            (tensor.distribution?.meanKl ?? 0) <= MOST_KL;
    if (!isSmooth) return { excuses, fault: index };
    excuses.set(index, flipped.size > 0 ? "near_tie" : "drift");
    largest.whole = Math.max(largest.whole, whole);
    largest.typical = Math.max(largest.typical, typical);
    largest.mean = Math.max(largest.mean, mean);
    previous = whole;
  }
  return { excuses, fault: undefined };
}

/** The tokens that a row may belong to, as `flipped` has them. Heads may come behind the sequence, or before it. */
function tokensAt({ tags, tokenErrors, target }: TensorResult, row: number): string[] {
  const key = (count: number, token: number): string => `${tags.step} ${count} ${token}`;
  const [batch = 0, second = 0, third = 0] = target?.shape ?? [];
  const rows = tokenErrors?.tokenCount ?? 0;
  if (rows === batch * second && target?.shape?.length === 3)
    return [key(rows, row), key(batch, Math.floor(row / second))];
  if (rows !== batch * second * third) return [key(rows, row)];
  return [
    key(batch * second, Math.floor(row / third)),
    key(batch * third, Math.floor(row / (second * third)) * third + (row % third)),
  ];
}

function isVanishing(tensor: TensorResult, tensors: readonly TensorResult[]): boolean {
  if (!KEY_BIAS_GRADIENT.test(tensor.name)) return false;
  const weight = tensors.find(
    ({ name, tags }) => name === tensor.name.replace(/bias$/, "weight") && tags.step === tensor.tags.step,
  );
  const limit = VANISHING * Number(weight?.baseline?.statistics?.absMean);
  return [tensor.baseline, tensor.target].every((side) => Number(side?.statistics?.absMean) < limit);
}
