import type { ComparedPair, Failure } from "../rule.ts";

/** `no_tokens`: the aligner paired no token, and two empty tensors would agree. */
export function noTokens({ aligned }: ComparedPair): Failure | undefined {
  const { baseline, target } = aligned.tokens;
  if (!baseline || !target || target.kept > 0 || baseline.dropped + target.dropped === 0) return undefined;
  return {
    reason: "no_tokens",
    message: `no token could be paired, of ${baseline.dropped} in the baseline and ${target.dropped} in the target`,
  };
}
