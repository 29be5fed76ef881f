import { at } from "@diag/stats";
import type { Subject } from "../../analyse/faults/subject.ts";
import { readRow, spreadOver } from "../../analyse/numerics/sample-rows.ts";
import { sumOf } from "../../model/number-lists.ts";
import { sizeOf } from "../../model/view.ts";

// A submatrix has at most the rank of the whole. This many rows and columns show the ranks that adapters have.
const SAMPLED = 192;
// What may be left of the squared difference: this share at least, and rounding up to that share.
const [LEAST_LEFT, MOST_LEFT] = [1e-4, 0.1];

/** Takes the largest row out of the others (Gram-Schmidt with pivoting), until only rounding is left. */
export function lowRankHint({ x, y, isWeight, measured, floor }: Subject): string | undefined {
  if (!isWeight || x.shape.length !== 2) return undefined;
  const rows = spreadOver(sizeOf(x, 0), SAMPLED).map((row) => {
    const before = readRow(x, row, SAMPLED);
    return readRow(y, row, SAMPLED).map((value, column) => value - at(before, column));
  });
  const dot = (a: Float64Array, b: Float64Array): number => a.reduce((sum, value, i) => sum + value * at(b, i), 0);
  let energies = rows.map((row) => dot(row, row));
  const changed = energies.filter((energy) => energy > 0).length;
  const allowed = sumOf(energies) * Math.min(MOST_LEFT, Math.max(LEAST_LEFT, floor / measured.relDiff));
  for (let rank = 1; 3 * rank <= Math.min(changed, sizeOf(x, 1), SAMPLED); rank++) {
    const largest = Math.max(...energies);
    const pivot = at(rows, energies.indexOf(largest)).slice();
    for (const row of rows) {
      const share = dot(row, pivot) / largest;
      row.set(row.map((value, column) => value - share * at(pivot, column)));
    }
    energies = rows.map((row) => dot(row, row));
    if (sumOf(energies) > allowed) continue;
    const where = Math.max(...x.shape) > SAMPLED ? ", in a sample of its rows and columns" : "";
    return `The difference has a rank of about ${rank}${where}. Usual cause: a LoRA that is merged into one side only, twice, or with another alpha / r.`;
  }
  return undefined;
}
