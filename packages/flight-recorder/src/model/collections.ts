// What Node 20 lacks of `Map.groupBy` and `getOrInsertComputed`, and the orderings that results are given in.

export function getOrSet<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrSet(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** Each number once, in ascending order. */
export function ascending(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** The first of the items with the lowest score. */
export function minBy<T>(items: Iterable<T>, score: (item: T) => number): T | undefined {
  let best: { item: T; score: number } | undefined;
  for (const item of items) {
    const value = score(item);
    if (!best || value < best.score) best = { item, score: value };
  }
  return best?.item;
}

/** Orders names so that "9" comes before "10". */
export function compareNames(a: string, b: string): number {
  return a.length - b.length || Number(a > b) - Number(a < b);
}
