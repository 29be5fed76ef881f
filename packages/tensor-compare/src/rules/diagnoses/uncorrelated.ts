import type { Subject } from "../../analyse/faults/subject.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { formatNumber } from "../../model/format-number.ts";
import type { Work } from "../../model/work.ts";

// Tokens share much of their direction, so even unrelated projections of them correlate by some 0.1.
const MOST_CORRELATION = 0.2;
// With this many values, chance gives a correlation of 0.125.
const FEWEST_VALUES = 64;

/**
 * `uncorrelated`: a correlation below 0.2, as from a weight that was never loaded. It undoes nothing, and so comes
 * last.
 */
// biome-ignore lint/correctness/useYield: the sums have been taken already
export function* uncorrelated({ measured, isWeight }: Subject): Work<Candidate[]> {
  const { x, y, squaredDiff } = measured.totals;
  const covariance = (x.energy + y.energy - squaredDiff) / 2 - x.count * x.mean * y.mean;
  const correlation = covariance / Math.sqrt(x.spread * y.spread);
  if (x.count < FEWEST_VALUES || !(Math.abs(correlation) < MOST_CORRELATION)) return [];
  const description = `it has nothing in common with the baseline (correlation ${formatNumber(correlation)})`;
  const hint = isWeight
    ? "Usual causes: it was initialised anew and never loaded, or comes from another model."
    : "Usual causes: a weight that was never loaded, or was loaded transposed or from another layer; or other inputs.";
  const errors = { errorBefore: measured.relDiff, errorAfter: null };
  return [{ diagnosis: { kind: "uncorrelated", correlation, description, hint, ...errors }, certain: true }];
}
