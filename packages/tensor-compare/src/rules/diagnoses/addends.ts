// In a partial sum every rank adds to every element, so a bad one shows only by what mends the sum.

import { at, minBy } from "@diag/stats";
import { placeOn, rankOn } from "../../analyse/align/parallel-plan.ts";
import {
  errorBetween,
  readSample,
  SAMPLE_GAIN,
  type Subject,
  sampleError,
  windowAround,
} from "../../analyse/faults/subject.ts";
import { measure } from "../../analyse/numerics/measure.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { formatNumber } from "../../model/format-number.ts";
import { indexes, sameNumbers } from "../../model/number-lists.ts";
import { type Leaf, leafOf, leavesOf, replaceLeaves, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { badShard } from "./shards.ts";

// A factor fitted to this many values is good to about 1% of the noise in one.
const SAMPLE_VALUES = 8192;

/** `bad_shard`: one of the target's addends is wrong. The baseline's own, or a multiple of it, mends the sum. */
export function* addendCandidates(subject: Subject): Work<Candidate[]> {
  const { aligned, x, y, measured } = subject;
  const { start, length } = windowAround(measured.maxAt?.index ?? 0, SAMPLE_VALUES, measured.count);
  const sample = (view: View): Float64Array => readSample(view, start, length);
  const sums = aligned.unsharded.target.shardedAxes.filter(({ partial }) => partial);
  if (sums.length === 0) return [];
  const [xs, ys] = [sample(x), sample(y)];
  const candidates: Candidate[] = [];
  for (const { axis, size } of sums) {
    const trials = indexes(size).flatMap((rank) => {
      const addend = sample(weighted(y, axis, (own) => Number(own === rank)));
      const along = addend.reduce((sum, value, index) => sum + value * (at(xs, index) - at(ys, index)), 0);
      const weight = 1 + along / addend.reduce((sum, value) => sum + value * value, 0);
      const whose = `the target's addend on ${axis} rank ${rank}`;
      const effect =
        Math.abs(weight) < 0.02
          ? { description: `${whose} does not belong in the sum` }
          : { factor: 1 / weight, description: `${whose} is ${formatNumber(1 / weight)} times what it should be` };
      const rescaled = Number.isFinite(weight)
        ? [{ rank, view: weighted(y, axis, (own) => (own === rank ? weight : 1)), fields: effect }]
        : [];
      const replaced = withBaselineAddend(subject, axis, rank);
      return [
        ...rescaled,
        ...(replaced
          ? [{ rank, view: replaced, fields: { description: `only ${whose} differs from the baseline's` } }]
          : []),
      ];
    });
    const errorOf = ({ view }: { view: View }): number => sampleError(xs, sample(view));
    const best = minBy(trials, errorOf);
    if (!best) continue;
    // Where the addends are alike, as when a whole tensor was added up once more, no one of them is to blame.
    const rivals = [{ view: y }, ...trials.filter(({ rank }) => rank !== best.rank)];
    if (rivals.some((rival) => errorOf(rival) <= SAMPLE_GAIN * errorOf(best))) continue;
    candidates.push(
      badShard(subject, "target", axis, best.rank, { ...best.fields, errorAfter: yield* errorBetween(x, best.view) }),
    );
  }
  return candidates;
}

/** An addend that is all zeros is suspect, but with nothing to put in its place, nothing can be proved. */
export function* emptyAddendHint({ aligned, y }: Subject): Work<string | undefined> {
  for (const { axis, size } of aligned.unsharded.target.shardedAxes.filter(({ partial }) => partial)) {
    for (const rank of indexes(size)) {
      const addend = weighted(y, axis, (own) => Number(own === rank));
      if (readSample(addend, 0, 1)[0] !== 0 || (yield* measure(addend, addend)).totals.x.largestMagnitude > 0) continue;
      return `The target's addend on ${axis} rank ${rank} is all zeros.`;
    }
  }
  return undefined;
}

function weighted(view: View, axis: string, weightOf: (rank: number) => number): View {
  return replaceLeaves(view, ({ tensor, origin, weight }) =>
    leafOf(tensor, origin, weight * weightOf(rankOn(axis, origin))),
  );
}

/** `undefined` unless the baseline is divided and laid out in the same way. */
function withBaselineAddend({ aligned, x, y }: Subject, axis: string, rank: number): View | undefined {
  const { baseline, target } = aligned.unsharded;
  if (aligned.axisPlan || JSON.stringify(baseline.shardedAxes) !== JSON.stringify(target.shardedAxes)) return undefined;
  const axes = target.shardedAxes.map((sharded) => sharded.axis);
  const keyOf = ({ origin }: Leaf): string => `${origin.step} ${placeOn(axes, origin)}`;
  const twins = new Map(leavesOf(x).map((leaf) => [keyOf(leaf), leaf]));
  return replaceLeaves(y, (leaf) => {
    const twin = rankOn(axis, leaf.origin) === rank ? twins.get(keyOf(leaf)) : undefined;
    return twin && sameNumbers(twin.shape, leaf.shape) ? twin : leaf;
  });
}
