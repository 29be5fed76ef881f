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

/** The item at an index that cannot miss. If it does, that is a bug, which a default would hide. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`no item at index ${index} of ${items.length}`);
  return item;
}
