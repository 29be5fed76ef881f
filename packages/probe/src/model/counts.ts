import type { Counts } from "./record.ts";

/** Adds up the counts of equal categories, and puts the most frequent first. */
export function addCounts(counts: Readonly<Counts>): Counts {
  const sums = new Map<string, number>();
  for (const [category, count] of counts) sums.set(category, (sums.get(category) ?? 0) + count);
  return [...sums].sort(([nameA, a], [nameB, b]) => b - a || (nameA < nameB ? -1 : 1));
}

export function totalOf(counts: Readonly<Counts>): number {
  return counts.reduce((total, [, count]) => total + count, 0);
}
