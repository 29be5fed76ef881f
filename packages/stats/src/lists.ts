/** Each number once, in ascending order. */
export function distinctAscending(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** The first item with the lowest cost. A cost of NaN loses to any other. */
export function minBy<T>(items: Iterable<T>, costOf: (item: T) => number): T | undefined {
  let best: { item: T; cost: number } | undefined;
  for (const item of items) {
    const cost = costOf(item);
    if (!best || cost < best.cost || Number.isNaN(best.cost)) best = { item, cost };
  }
  return best?.item;
}
