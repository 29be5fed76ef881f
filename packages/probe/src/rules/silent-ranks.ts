import { getOrSet, groupBy, median } from "@diag/stats";
import type { StepDigest } from "../analyse/steps/digest.ts";
import type { Absence } from "../analyse/steps/gaps.ts";
import { type Fault, onRanks } from "../model/fault.ts";
import type { Rule } from "./rule.ts";

// A rank is only late until its step has been quiet for twice the usual wait between ranks, within these bounds.
const MIN_PATIENCE_MS = 5000;
const MAX_PATIENCE_MS = 120_000;

export const SILENT_RANK: Rule = {
  kind: "silent_rank",
  isTestable: (digests) => digests.some(({ ranksByKey }) => [...ranksByKey.values()].some((ranks) => ranks.length > 1)),
  inPhase: silenceFaults,
};

function silenceFaults(digests: readonly StepDigest[]): [step: number, fault: Fault][] {
  return absencesIn(digests)
    .filter(({ isLate }) => !isLate)
    .map(({ digest, ranks }) => [
      digest.step,
      { kind: "silent_rank", key: null, ranks, message: `${onRanks(ranks)} saved nothing` },
    ]);
}

/** The steps of any phase that were read too early to tell whether a rank is silent. */
export function lateRanks(digests: readonly StepDigest[]): Absence[] {
  return [...groupBy(digests, ({ phase }) => phase).values()].flatMap(absencesIn).filter(({ isLate }) => isLate);
}

/**
 * The steps of one phase at which a rank saved nothing, though others saved a key that is not just one rank's. A rank
 * is expected once it has been seen, or from the start if a writer stated the world size.
 */
function absencesIn(digests: readonly StepDigest[]): Absence[] {
  const staggers = digests.flatMap(({ ranks, staggerMs }) => (ranks.length > 1 ? staggerMs : []));
  const usualMs = staggers.length > 0 ? median(staggers) : 0;
  const patienceMs = Math.min(MAX_PATIENCE_MS, Math.max(MIN_PATIENCE_MS, 2 * usualMs));
  const writersByKey = new Map<string, Set<number>>();
  for (const [key, ranks] of digests.flatMap(({ ranksByKey }) => [...ranksByKey])) {
    const writers = getOrSet(writersByKey, key, () => new Set());
    for (const rank of ranks) writers.add(rank);
  }
  const seen = new Set<number>();
  return digests.flatMap((digest): Absence[] => {
    const { listedRanks: ranks, worldSize, ranksByKey, quietMs } = digest;
    for (const rank of ranks) seen.add(rank);
    const isShared = [...ranksByKey.keys()].some((key) => Number(writersByKey.get(key)?.size) > 1);
    // A job that resumes on fewer ranks says so by its world size.
    const expected = worldSize > 0 ? [...new Array(worldSize).keys()] : [...seen].sort((a, b) => a - b);
    const present = new Set(ranks);
    const silent = isShared ? expected.filter((rank) => !present.has(rank)) : [];
    return silent.length > 0 ? [{ digest, ranks: silent, isLate: quietMs < patienceMs }] : [];
  });
}
