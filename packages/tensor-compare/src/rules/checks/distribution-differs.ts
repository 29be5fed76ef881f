import { describeDistribution } from "../../model/tensor-result.ts";
import type { ComparedPair, Failure } from "../rule.ts";

// Two bfloat16 engines lie about 0.001 nats apart, and their logits about their means by a rel_diff below 0.001.
export const MOST_KL = 0.05;
const MOST_CENTRED = 0.02;
// Where most top tokens differ, only distributions this close are still a matter of ties.
const TIED_KL = 1e-3;
const FEWEST_TOKENS = 4;

/**
 * `distribution_differs`, by default: logits or log-probabilities are over 0.05 nats apart, have a `rel_diff` over 0.02
 * about their means, or mostly choose other top tokens.
 */
export function distributionDiffers({ distribution, weighsErrors }: ComparedPair): Failure | undefined {
  if (!distribution || !weighsErrors) return undefined;
  const { meanKl, centredRelDiff, top1, tokens } = distribution;
  const choosesOtherwise = top1 < 0.5 && tokens >= FEWEST_TOKENS && meanKl > TIED_KL;
  if (meanKl <= MOST_KL && centredRelDiff <= MOST_CENTRED && !choosesOtherwise) return undefined;
  return { reason: "distribution_differs", message: `it predicts other words: ${describeDistribution(distribution)}` };
}
