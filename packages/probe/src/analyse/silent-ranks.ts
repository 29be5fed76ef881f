import { getOrSet } from "@diag/collections";
import type { StepDigest } from "./digest.ts";
import { type Fault, onRanks } from "./step-faults.ts";

/**
 * The steps at which a rank saved nothing, though others saved a key that is not just one rank's. A rank is expected
 * once it has been seen, or from the start if a writer stated the world size.
 */
export function silenceFaults(digests: readonly StepDigest[]): [step: number, fault: Fault][] {
  const writersByKey = new Map<string, Set<number>>();
  for (const [key, ranks] of digests.flatMap(({ ranksByKey }) => [...ranksByKey])) {
    const writers = getOrSet(writersByKey, key, () => new Set());
    for (const rank of ranks) writers.add(rank);
  }
  const seen = new Set<number>();
  return digests.flatMap(({ step, ranks, worldSize, ranksByKey }): [number, Fault][] => {
    for (const rank of ranks) seen.add(rank);
    const isShared = [...ranksByKey.keys()].some((key) => Number(writersByKey.get(key)?.size) > 1);
    // A job that resumes on fewer ranks says so by its world size.
    const expected = worldSize > 0 ? [...new Array(worldSize).keys()] : [...seen].sort((a, b) => a - b);
    const present = new Set(ranks);
    const silent = isShared ? expected.filter((rank) => !present.has(rank)) : [];
    return silent.length > 0
      ? [[step, { kind: "silent_rank", key: null, ranks: silent, message: `${onRanks(silent)} saved nothing` }]]
      : [];
  });
}
