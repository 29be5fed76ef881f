import { getOrSet } from "@diag/stats";
import type { Appearance } from "../model/record.ts";
import { type Rule, slotFault } from "./rule.ts";
import { excuseUntrained } from "./untrained.ts";

/**
 * `identical_ranks`: two ranks have an item with the very same pixels, as from a shared seed or a shared shard of the
 * data.
 */
export const IDENTICAL_RANKS: Rule = {
  kind: "identical_ranks",
  isTestable: ({ compared }) => compared.acrossRanks,
  excuse: excuseUntrained,
  inSlot(slot) {
    const ranksByHash = new Map<string, Set<number>>();
    for (const [rank, own] of slot.byRank) {
      for (const { hash } of own.filter((one) => !one.blank)) getOrSet(ranksByHash, hash, () => new Set()).add(rank);
    }
    const isShared = ({ hash }: Appearance): boolean => Number(ranksByHash.get(hash)?.size) > 1;
    return [slotFault(slot, "identical_ranks", "has identical samples on", (own) => own.some(isShared))];
  },
};
