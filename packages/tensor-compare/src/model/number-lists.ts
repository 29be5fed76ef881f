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

export function sameNumbers(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}

export function withoutOnes(shape: readonly number[]): number[] {
  return shape.filter((size) => size !== 1);
}
