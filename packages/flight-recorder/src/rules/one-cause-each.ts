import { at } from "@diag/stats";
import type { Blame } from "../analyse/verdict/verdict.ts";
import { culpritsOf, type Rule } from "./rule.ts";

/**
 * Each culprit keeps one cause. A receive that only a stack shows outranks `not_issued`, since that is what decides the
 * case.
 */
export const ONE_CAUSE_EACH: Rule = {
  explanations: {},
  check: (inquiry) => ({ ...inquiry, blames: oneCauseEach(inquiry.blames) }),
};

/** Leaves each culprit in its first blame only. Among its mismatches, that is the one it made first. */
function oneCauseEach(blames: readonly Blame[]): Blame[] {
  const order = ({ mismatch, entries, culprits }: Blame): number =>
    mismatch ? (entries?.get(at(culprits, 0))?.index ?? 0) : Number.MAX_SAFE_INTEGER;
  const holdsUp = new Set(culpritsOf(blames.filter(({ blocks }) => blocks)));
  const taken = new Set<number>();
  return blames
    .toSorted((a, b) => order(a) - order(b))
    .flatMap((blame) => {
      const culprits = blame.culprits.filter((rank) => !taken.has(rank));
      for (const rank of culprits) taken.add(rank);
      return culprits.length > 0 ? [{ ...blame, culprits, blocks: culprits.some((rank) => holdsUp.has(rank)) }] : [];
    });
}
