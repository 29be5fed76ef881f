// A spike is one or two results that stand apart from those on both sides. A running median keeps a step, and drops it:
//
//   values    1.0  1.0  1.4  1.0  1.0  1.2  1.2  1.2
//   median    1.0  1.0  1.0  1.0  1.0  1.2  1.2  1.2       only 1.4 is far from its median
import { at, median } from "@diag/stats";
import { levelsAround } from "./change-points.ts";

// Noise alone seldom goes this far.
const SPIKE_DEVIATIONS = 4;
// From this length on, a first result that stands alone is more likely a spike than a level.
const MIN_LENGTH_TO_DOUBT_FIRST = 8;
const MAX_SPIKE_LENGTH = 2;
const USUAL_REACH = 5;

/** The indices of the spikes, ascending. The newest result is never one, since nothing shows yet that it came back. */
export function spikesOf(values: readonly number[], deviation: number, logMargin: number): number[] {
  const limit = Math.max(logMargin, SPIKE_DEVIATIONS * deviation);
  let kept = [...values.keys()];
  for (;;) {
    const rest = kept.map((index) => at(values, index));
    const offsets = rest.map((value, index) => Math.abs(value - usualAt(rest, index)));
    // Of neighbours, the further goes first: it may be all that made the other look odd.
    const next = kept.filter(
      (_, index) =>
        !(
          at(offsets, index) > limit &&
          offsets.slice(Math.max(0, index - 1), index + 2).every((one) => one <= at(offsets, index))
        ),
    );
    if (next.length === kept.length) break;
    kept = next;
  }
  const isKept = new Set(kept);
  return [...values.keys()].filter((index) => !isKept.has(index));
}

/**
 * The indices in levels that are as short as a spike, and come back. Many spikes widen the noise by which `spikesOf`
 * goes, so the smaller ones show only as pairs of cuts.
 */
export function briefLevels(values: readonly number[], cuts: readonly number[]): number[] {
  const steps = levelsAround(values, cuts);
  const offsets = cuts.slice(0, -1).map((start, nth) => {
    const end = at(cuts, nth + 1);
    if (end - start > MAX_SPIKE_LENGTH || at(steps, nth).step * at(steps, nth + 1).step > 0) return -1;
    return Math.abs(at(values, start) - median(values.slice(Math.max(0, start - USUAL_REACH), end + USUAL_REACH)));
  });
  // The usual level between two spikes looks like one too, so of neighbours the further goes first.
  return offsets.flatMap((offset, nth) =>
    offset >= Math.max(0, offsets[nth - 1] ?? 0, offsets[nth + 1] ?? 0)
      ? Array.from({ length: at(cuts, nth + 1) - at(cuts, nth) }, (_, index) => at(cuts, nth) + index)
      : [],
  );
}

function usualAt(values: readonly number[], index: number): number {
  if (index === 0 && values.length >= MIN_LENGTH_TO_DOUBT_FIRST) return median(values.slice(0, 3));
  const reach = Math.min(2, index, values.length - 1 - index);
  return median(values.slice(index - reach, index + reach + 1));
}
