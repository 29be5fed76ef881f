/** Groups in order of first appearance. `Map.groupBy` needs Node 21. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function distinctAscending(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** 0, 1, ..., length - 1. */
export function indexes(length: number): number[] {
  const all: number[] = [];
  for (let index = 0; index < length; index++) all.push(index);
  return all;
}

export function sumOf(numbers: Iterable<number>): number {
  let sum = 0;
  for (const value of numbers) sum += value;
  return sum;
}

/** The first item with the lowest cost. */
export function minBy<T>(items: Iterable<T>, costOf: (item: T) => number): T | undefined {
  let best: { item: T; cost: number } | undefined;
  for (const item of items) {
    const cost = costOf(item);
    if (!best || cost < best.cost || Number.isNaN(best.cost)) best = { item, cost };
  }
  return best?.item;
}

export function sameNumbers(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}
