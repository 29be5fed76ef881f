/**
 * Numbers stored as their distance from the smallest, in the narrowest array that holds them exactly.
 * This is what lets 20 million entries fit in a few hundred megabytes.
 */
export interface Column {
  readonly base: number;
  /** Empty when all values are equal. */
  readonly offsets: Uint8Array | Uint16Array | Uint32Array | Float64Array;
}

const NO_OFFSETS = new Uint8Array(0);

export function packColumn(values: Float64Array): Column {
  let least = values[0] ?? 0;
  let most = least;
  let whole = true;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? 0;
    if (value < least) least = value;
    if (value > most) most = value;
    if (value !== Math.floor(value)) whole = false;
  }
  const span = most - least;
  if (span === 0) return { base: least, offsets: NO_OFFSETS };
  if (!whole || span >= 2 ** 32) return { base: 0, offsets: values.slice() };
  const offsets = new (span < 2 ** 8 ? Uint8Array : span < 2 ** 16 ? Uint16Array : Uint32Array)(values.length);
  for (let index = 0; index < values.length; index++) offsets[index] = (values[index] ?? 0) - least;
  return { base: least, offsets };
}

export function areEqual(a: Column, b: Column): boolean {
  if (a.base !== b.base || a.offsets.length !== b.offsets.length) return false;
  for (let index = 0; index < a.offsets.length; index++) {
    if (a.offsets[index] !== b.offsets[index]) return false;
  }
  return true;
}

export function valueAt({ base, offsets }: Column, index: number): number {
  return offsets.length === 0 ? base : base + (offsets[index] ?? 0);
}
