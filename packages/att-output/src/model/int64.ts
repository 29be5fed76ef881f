/** A 64-bit integer: a number wherever that is exact, so that equal values are `===`. */
export type Int64 = number | bigint;

export function toInt64(value: bigint): Int64 {
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) ? rounded : value;
}

export function addInt64(a: Int64, b: Int64): Int64 {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(BigInt(a) + BigInt(b));
}

export function compareInt64(a: Int64, b: Int64): number {
  return a < b ? -1 : Number(a > b);
}
