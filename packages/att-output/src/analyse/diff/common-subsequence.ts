// A longest common subsequence, with one row of the usual table in each big integer: a bit is 0 where the length grows.
// Source: Crochemore, Iliopoulos, Pinzon and Reid (2001), https://doi.org/10.1016/S0020-0190(01)00182-X
import { at } from "@diag/stats";

// 256 MiB of rows, as for two listings of 46,000 instructions.
const MAX_BITS = 2 ** 31;

export interface Edit {
  readonly count: number;
  readonly added: boolean;
  readonly removed: boolean;
}

export function fitsInBits(oldLength: number, newLength: number): boolean {
  return oldLength * newLength <= MAX_BITS;
}

/** The fewest additions and removals. Lists that do not fit have all removed and all added. */
export function editsByBits(before: readonly string[], after: readonly string[]): Edit[] {
  const edits: Edit[] = [];
  let [oldAt, newAt] = [before.length, after.length];
  const rows = fitsInBits(oldAt, newAt) ? rowsOf(before, after) : undefined;
  while (rows && oldAt > 0 && newAt > 0) {
    const isSame = before[oldAt - 1] === after[newAt - 1];
    const added = !isSame && ((at(rows, oldAt) >> BigInt(newAt - 1)) & 1n) === 1n;
    const removed = !isSame && !added;
    edits.push({ count: 1, added, removed });
    if (!added) oldAt--;
    if (!removed) newAt--;
  }
  edits.push({ count: newAt, added: true, removed: false }, { count: oldAt, added: false, removed: true });
  return edits.reverse();
}

function rowsOf(before: readonly string[], after: readonly string[]): bigint[] {
  const places = new Map(before.map((key) => [key, 0n]));
  for (const [place, key] of after.entries()) {
    const known = places.get(key);
    if (known !== undefined) places.set(key, known | (1n << BigInt(place)));
  }
  let row = (1n << BigInt(after.length)) - 1n;
  const rows = [row];
  for (const key of before) {
    const matched = row & (places.get(key) ?? 0n);
    row = BigInt.asUintN(after.length, (row + matched) | (row - matched));
    rows.push(row);
  }
  return rows;
}
